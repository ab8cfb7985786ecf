// FPGRARS never encodes an instruction, so its immediates and offsets may be any 32-bit value, or a
// label. Here such a value is first loaded into a register. If the instruction has none to spare,
// gp or a neighbour is borrowed, and meanwhile kept in mscratch, which FPGRARS does not have.
//
//         addi a0, a1, 5000       li a0, 5000              sw a0, map(a1)      csrw mscratch, gp
//                                 add a0, a1, a0                               li gp, map
//                                                                              add gp, a1, gp
//                                                                              sw a0, 0(gp)
//                                                                              csrr gp, mscratch
#include "apps/asm/dialects/standard/standard.h"

enum { MSCRATCH = 0x340, REGISTER_FORM = 0x20 };

bool needs_widening(const Code *code) {
    return code->fix == FIX_IMMEDIATE && isa_decode(code->words[0]).op != OP_JALR &&
           (!value_is_known(&code->value) || (uint32_t)code->value.number + 2048 >= 4096);
}

static bool emit_word(Assembler *as, uint32_t word) {
    return statement_emit(as, &(Code){.words = {word}, .count = 1});
}

static unsigned unused_register(const Insn *insn) {
    unsigned reg = REG_GP;
    while (reg == insn->rd || reg == insn->rs1 || reg == insn->rs2)
        reg++;
    return reg;
}

// `spare` holds the value.
static bool emit_operation(Assembler *as, uint32_t word, const Insn *insn, unsigned spare) {
    if (insn->kind == CLASS_ALU)
        return emit_word(as, word | REGISTER_FORM | spare << AT_RS2);
    return emit_word(as, isa_encode(OP_ADD, spare, insn->rs1, spare, 0)) &&
           emit_word(as, word ^ (insn->rs1 ^ spare) << AT_RS1);
}

bool emit_widened(Assembler *as, const Code *code) {
    Insn insn = isa_decode(code->words[0]);
    bool borrows = (insn.kind != CLASS_ALU && insn.kind != CLASS_LOAD) || insn.rd == insn.rs1 ||
                   insn.rd == REG_ZERO;
    unsigned spare = borrows ? unused_register(&insn) : insn.rd;
    Code load = {
        .value = code->value,
        .where = code->where,
        .words = {isa_encode(OP_LUI, spare, 0, 0, 0), isa_encode(OP_ADDI, spare, spare, 0, 0)},
        .count = 2,
        .fix = FIX_PAIR};
    return (!borrows || emit_word(as, isa_encode(OP_CSRRW, REG_ZERO, spare, 0, MSCRATCH))) &&
           statement_emit(as, &load) && emit_operation(as, code->words[0], &insn, spare) &&
           (!borrows || emit_word(as, isa_encode(OP_CSRRS, spare, REG_ZERO, 0, MSCRATCH)));
}
