// The RV32 code for each of WISC's instructions. Every result is cut to 16 bits.
#include "apps/asm/dialects/wisc/lower.h"

enum { SCRATCH = 31, LINK = 7 };
enum { SERVICE_PRINT_INT = 1, SERVICE_EXIT = 10, SERVICE_WRITE = 64 };

static bool put(Assembler *as, Op op, int rd, int rs1, int rs2, int32_t imm) {
    return emit_code(as, &(Code){.words = {isa_encode(op, rd, rs1, rs2, imm)}, .count = 1}, true);
}

static bool put_small(Assembler *as, int rd, int32_t number) {
    return put(as, OP_ADDI, rd, REG_ZERO, 0, number);
}

static bool put_fixed(Assembler *as, FixKind fix, const WiscTarget *target, uint32_t first,
                      uint32_t second) {
    Code code = {target->value, target->name, {first, second}, second ? 2 : 1, .fix = fix};
    return emit_code(as, &code, true);
}

static bool put_constant(Assembler *as, int rd, const WiscTarget *constant) {
    return put_fixed(as, FIX_PAIR, constant, isa_encode(OP_LUI, rd, 0, 0, 0),
                     isa_encode(OP_ADDI, rd, rd, 0, 0));
}

static bool put_jump(Assembler *as, int link, const WiscTarget *target) {
    return put_fixed(as, FIX_JUMP, target, isa_encode(OP_JAL, link, 0, 0, 0), 0);
}

// Keeps the low 16 bits, shifted left by `shift`.
static bool put_wrap(Assembler *as, int reg, int shift) {
    return put(as, OP_SLLI, reg, reg, 0, 16) && put(as, OP_SRLI, reg, reg, 0, 16 - shift);
}

// Jumps over the unused words of a slot, up to that many from its end.
static bool skip_to_end(Assembler *as, uint32_t words_kept) {
    int32_t left = (int32_t)((-as->section.pc - 4 * words_kept) % WISC_SLOT_BYTES);
    for (; left > 0; left -= 4)
        if (!put(as, OP_JAL, REG_ZERO, 0, 0, left))
            return false;
    return true;
}

static bool end_slot(Assembler *as) {
    return skip_to_end(as, 0);
}

// No line of source made this one.
bool lower_halt(Assembler *as) {
    uint32_t words[WISC_SLOT_BYTES / 4] = {isa_encode(OP_ADDI, REG_A7, REG_ZERO, 0, SERVICE_EXIT),
                                           isa_ops[OP_ECALL].match};
    return section_put(as, words, sizeof words);
}

bool lower_arithmetic(Assembler *as, Op op, int rd, int rs, WiscSource source) {
    return (source.reg >= 0 || put_small(as, SCRATCH, source.number)) &&
           put(as, op, rd, rs, source.reg >= 0 ? source.reg : SCRATCH, 0) && put_wrap(as, rd, 0) &&
           end_slot(as);
}

static bool mask(Assembler *as, WiscTarget *constant, uint32_t bits) {
    return value_combine(&as->parser, CALC_AND, &constant->value, &(Value){.number = bits});
}

bool lower_load_high(Assembler *as, int rd, const WiscTarget *constant) {
    WiscTarget high = *constant;
    return mask(as, &high, 0xff00) && put_constant(as, rd, &high) && end_slot(as);
}

bool lower_load_constant(Assembler *as, int rd, const WiscTarget *constant) {
    WiscTarget low = *constant;
    return lower_load_high(as, rd, constant) && mask(as, &low, 0xff) &&
           put_fixed(as, FIX_LO, &low, isa_encode(OP_ORI, rd, rd, 0, 0), 0) && end_slot(as);
}

bool lower_memory(Assembler *as, Op op, int data, int base, WiscSource offset, bool increments) {
    return put(as, offset.reg >= 0 ? OP_ADD : OP_ADDI, SCRATCH, base, offset.reg, offset.number) &&
           put_wrap(as, SCRATCH, 1) &&
           (!increments || (put(as, OP_ADDI, base, base, 0, 1) && put_wrap(as, base, 0))) &&
           put(as, op, data, SCRATCH, data, 0) && end_slot(as);
}

// An RV32 branch reaches only 128 slots, so it steps over a jump when the condition fails.
bool lower_branch(Assembler *as, When when, int rs, const WiscTarget *target) {
    static const struct {
        uint8_t op, rs1, rs2;
    } unless[] = {[IF_ZERO] = {OP_BNE, SCRATCH, REG_ZERO},
                  [IF_NOT_ZERO] = {OP_BEQ, SCRATCH, REG_ZERO},
                  [IF_NEGATIVE] = {OP_BGE, SCRATCH, REG_ZERO},
                  [IF_NOT_POSITIVE] = {OP_BLT, REG_ZERO, SCRATCH},
                  [IF_LEFT_AFTER_DECREMENT] = {OP_BEQ, SCRATCH, REG_ZERO}};
    if (when == IF_LEFT_AFTER_DECREMENT &&
        !(put(as, OP_ADDI, rs, rs, 0, -1) && put_wrap(as, rs, 0)))
        return false;
    return put(as, OP_SLLI, SCRATCH, rs, 0, 16) &&
           put(as, unless[when].op, 0, unless[when].rs1, unless[when].rs2, 8) &&
           lower_jump(as, target);
}

bool lower_jump(Assembler *as, const WiscTarget *target) {
    return put_jump(as, REG_ZERO, target) && end_slot(as);
}

// Calls and returns also go through RV32's ra, which is how the debugger follows them.
bool lower_call(Assembler *as, const WiscTarget *target) {
    WiscTarget next = {.value = {.number = wisc_address(as->section.pc) + 1}};
    return put_constant(as, wisc_registers[LINK], &next) && skip_to_end(as, 1) &&
           put_jump(as, REG_RA, target);
}

bool lower_return(Assembler *as) {
    return put(as, OP_SLLI, SCRATCH, wisc_registers[LINK], 0, WISC_SLOT_SHIFT) &&
           put(as, OP_LUI, REG_RA, 0, 0, WISC_TEXT) &&
           put(as, OP_ADD, REG_RA, REG_RA, SCRATCH, 0) &&
           put(as, OP_JALR, REG_ZERO, REG_RA, 0, 0) && end_slot(as);
}

static bool put_service(Assembler *as, int32_t number) {
    return put_small(as, REG_A7, number) && put(as, OP_ECALL, 0, 0, 0, 0) && end_slot(as);
}

bool lower_print_number(Assembler *as, int rs) {
    return put(as, OP_SLLI, REG_A0, rs, 0, 16) && put(as, OP_SRAI, REG_A0, REG_A0, 0, 16) &&
           put_service(as, SERVICE_PRINT_INT);
}

// The service that prints a character would encode the bytes of UTF-8 text a second time.
bool lower_print_byte(Assembler *as, int rs) {
    return put(as, OP_LUI, REG_A1, 0, 0, WISC_PRINT_BUFFER) && put(as, OP_SB, 0, REG_A1, rs, 0) &&
           put_small(as, REG_A0, 1) && put_small(as, REG_A2, 1) && put_service(as, SERVICE_WRITE);
}
