// An interpreter with no cache: it takes each instruction apart in registers as it comes. It runs
// the code that the block cache has no room for, and the last few instructions of some fuel.
#include "apps/vm/engine.h"
#include "apps/vm/windows.h"
#include "kernel/facts.h"

#define ISA_MATCH(id, mnemonic, match, ...) MATCH_##id = (int32_t)(match),
enum { ISA_TABLE(ISA_MATCH) };

// The fields that tell instructions apart. They apply to a word, and to a MATCH_ of the table.
#define OPCODE(word) ((uint32_t)(word)&0x7f)
#define FUNCT3(word) ((uint32_t)(word) >> 12 & 7)
#define FUNCT7(word) ((uint32_t)(word) >> 25)
#define FUNCTIONS(word) (FUNCT7(word) << 3 | FUNCT3(word))

// The loop's state, which the compiler keeps in registers.
typedef struct Direct {
    Guest *guest;
    Windows windows;
    uint32_t pc, next_pc, word;
} Direct;

// A register by the position of its field. Shifting by two less gives its offset in bytes.
INLINE uint32_t *field_register(const Direct *direct, unsigned position) {
    return (uint32_t *)((char *)direct->guest->x + (direct->word >> (position - 2) & 31 * 4));
}

// clang-format off
#define RD field_register(direct, 7)
#define RS1 field_register(direct, 15)
#define RS2 field_register(direct, 20)

#define REGISTER_CASE(op, result) case FUNCTIONS(MATCH_##op): *RD = (result); return true;
#define REGISTER_FORM(op, immediate_op, result) REGISTER_CASE(op, result)
// In a shift, the top of the immediate is a funct7. Shifts to the right share a funct3.
#define IS_SHIFT(op) (FUNCT3(MATCH_##op) % 4 == 1)
#define IMMEDIATE_KEY(op) (IS_SHIFT(op) ? FUNCTIONS(MATCH_##op) : FUNCT3(MATCH_##op))
#define IMMEDIATE_FORM(op, immediate_op, result) case IMMEDIATE_KEY(immediate_op): *RD = (result); return true;
#define BRANCH_CASE(op, condition) case FUNCT3(MATCH_##op): taken = (condition); break;
#define LOAD_CASE(op, type, extended) case FUNCT3(MATCH_##op): *RD = LOADED(type, extended, bytes); return true;
// clang-format on

// Each of these is false, with nothing done, for an instruction that it leaves to step.c.

INLINE bool with_registers(Direct *direct) {
    uint32_t a = *RS1, b = *RS2;
    switch (FUNCTIONS(direct->word)) {
        PAIRED_OPS(REGISTER_FORM)
        REGISTER_OPS(REGISTER_CASE)
    default: return false;
    }
}

INLINE bool with_immediate(Direct *direct) {
    uint32_t a = *RS1, b = (uint32_t)isa_immediate('I', direct->word), key = FUNCT3(direct->word);
    if (LIKELY(key == FUNCT3(MATCH_ADDI))) {
        *RD = a + b;
        return true;
    }
    switch (key % 4 == 1 ? FUNCTIONS(direct->word) : key) {
        PAIRED_OPS(IMMEDIATE_FORM)
    default: return false;
    }
}

// The low two bits of funct3 give the size of an access.
INLINE bool locate(Direct *direct, char format, uint8_t **bytes) {
    uint32_t address = *RS1 + (uint32_t)isa_immediate(format, direct->word);
    return !(address & ((1u << FUNCT3(direct->word) % 4) - 1)) &&
           windows_find(direct->guest, &direct->windows, address, false, format == 'S', bytes);
}

INLINE bool load(Direct *direct) {
    uint8_t *bytes;
    if (!locate(direct, 'I', &bytes))
        return false;
    switch (FUNCT3(direct->word)) {
        LOAD_OPS(LOAD_CASE)
    default: return false;
    }
}

INLINE bool store(Direct *direct) {
    uint8_t *bytes;
    if (FUNCT3(direct->word) > FUNCT3(MATCH_SW) || !locate(direct, 'S', &bytes))
        return false;
    store_to(1u << FUNCT3(direct->word), bytes, *RS2);
    return true;
}

INLINE bool go_to(Direct *direct, uint32_t target) {
    direct->next_pc = target;
    return target != direct->pc && !(target & pc_alignment_mask(direct->guest));
}

INLINE bool branch(Direct *direct) {
    uint32_t a = *RS1, b = *RS2;
    bool taken;
    switch (FUNCT3(direct->word)) {
        BRANCH_OPS(BRANCH_CASE)
    default: return false;
    }
    return !taken || go_to(direct, direct->pc + (uint32_t)isa_immediate('B', direct->word));
}

INLINE bool jump(Direct *direct, uint32_t target) {
    uint32_t link = direct->next_pc;
    if (!go_to(direct, target))
        return false;
    direct->guest->jump_from = direct->pc;
    direct->guest->jump_to = target;
    *RD = link;
    return true;
}

INLINE bool execute(Direct *direct) {
    uint32_t word = direct->word, opcode = OPCODE(word);
    if (opcode == OPCODE(MATCH_ADDI))
        return with_immediate(direct);
    if (opcode == OPCODE(MATCH_ADD))
        return with_registers(direct);
    switch (opcode) {
    case OPCODE(MATCH_LW): return load(direct);
    case OPCODE(MATCH_SW): return store(direct);
    case OPCODE(MATCH_BEQ): return branch(direct);
    case OPCODE(MATCH_LUI): *RD = (uint32_t)isa_immediate('U', word); return true;
    case OPCODE(MATCH_AUIPC): *RD = direct->pc + (uint32_t)isa_immediate('U', word); return true;
    case OPCODE(MATCH_JAL): return jump(direct, direct->pc + (uint32_t)isa_immediate('J', word));
    case OPCODE(MATCH_JALR):
        return FUNCT3(word) == 0 && jump(direct, (*RS1 + (uint32_t)isa_immediate('I', word)) & ~1u);
    default: return false;
    }
}

// The code around pc that may be run from here. Empty if each instruction must be stepped.
static Window code_window(const Guest *guest) {
    if (guest->breaks || guest->tallies || guest->calls.top || protection_applies(guest))
        return (Window){0};
    Window code = memory_window(guest, guest->pc, false);
    bool runs = memory_is_text_in_place(guest, guest->pc) ||
                memory_allows(guest, memory_region(guest, guest->pc), REGION_EXECUTE);
    if (!runs || !code.size || guest->pc & pc_alignment_mask(guest))
        return (Window){0};
    code.size -= 2; // so that all four bytes of the last instruction lie in it
    return code;
}

INLINE void fetch(Direct *direct, const uint8_t *bytes, bool compressed) {
    direct->next_pc = direct->pc + 4;
    if (!compressed) {
        direct->word = *(const Word *)bytes;
    } else if (bytes[0] % 4 == 3) {
        direct->word = ((const Half *)bytes)[0] | (uint32_t)((const Half *)bytes)[1] << 16;
    } else {
        direct->word = isa_expand(*(const Half *)bytes);
        direct->next_pc -= 2;
    }
}

// Gives the fuel that is left: some, if it has come to an instruction that it cannot run.
__attribute__((noinline, aligned(BOARD_CODE_PAGE_BYTES))) static uint32_t run(Guest *guest,
                                                                              uint32_t fuel) {
    const Window code = code_window(guest);
    const bool compressed = guest->program->compressed;
    Direct direct = {.guest = guest, .pc = guest->pc};
    guest->instructions += fuel;
    for (; fuel && window_holds(code, direct.pc); fuel--, direct.pc = direct.next_pc) {
        fetch(&direct, code.bytes + (direct.pc - code.low), compressed);
        if (!execute(&direct))
            break;
        guest->x[REG_ZERO] = 0;
    }
    guest->pc = direct.pc;
    guest->instructions -= fuel;
    return fuel;
}

bool interpret_directly(Guest *guest, uint32_t fuel) {
    for (; fuel && (fuel = run(guest, fuel)) != 0; fuel--)
        if (!step_once(guest))
            return false;
    return true;
}
