// Every kind of operand, once. The forms of instructions and pseudo-instructions are strings of
// these letters; the decoder, the disassembler, the assembler and its messages all read this table.
#include "apps/isa/isa.h"

#include "kernel/facts.h"

#include <string.h>

#define ROW(letter, takes, at, also_at, name, expected)                                            \
    [(letter) - 'A'] = {name, expected, TAKES_##takes, at, also_at}

// clang-format off
const OperandInfo isa_operands['z' - 'A' + 1] = {
    ROW('d', REGISTER,       AT_RD,      0,      "rd",          "an integer register"),
    ROW('s', REGISTER,       AT_RS1,     0,      "rs1",         "an integer register"),
    ROW('t', REGISTER,       AT_RS2,     0,      "rs2",         "an integer register"),
    ROW('D', FLOAT_REGISTER, AT_RD,      0,      "rd",          "a float register"),
    ROW('S', FLOAT_REGISTER, AT_RS1,     0,      "rs1",         "a float register"),
    ROW('T', FLOAT_REGISTER, AT_RS2,     0,      "rs2",         "a float register"),
    ROW('R', FLOAT_REGISTER, AT_RS3,     0,      "rs3",         "a float register"),
    ROW('l', MEMORY,         AT_RS1,     0,      "offset(rs1)", "offset(register)"), // of a load
    ROW('w', MEMORY,         AT_RS1,     0,      "offset(rs1)", "offset(register)"), // of a store
    ROW('a', BASE,           AT_RS1,     0,      "(rs1)",       "(register)"),
    ROW('i', IMMEDIATE,      0,          0,      "imm",         "a number"),
    ROW('h', SHIFT,          0,          0,      "shamt",       "a number"),
    ROW('u', UPPER,          0,          0,      "imm",         "a number"),
    ROW('b', BRANCH,         0,          0,      "label",       "a label"),
    ROW('j', JUMP,           0,          0,      "label",       "a label"),
    ROW('c', CSR,            AT_IMM,     0,      "csr",         "a CSR"),
    ROW('z', FIVE_BITS,      AT_RS1,     0,      "imm",         "a number"),
    ROW('m', ROUNDING,       AT_FUNCT3,  0,      "[rounding]",  "a rounding mode"),
    ROW('f', FENCE_SET,      0,          0,      "before, after", "some of iorw"), // p, then q
    ROW('p', FENCE_SET,      AT_IMM + 4, 0,      "before",      "some of iorw"),
    ROW('q', FENCE_SET,      AT_IMM,     0,      "after",       "some of iorw"),
    // Only pseudo-instructions have these.
    ROW('e', REGISTER,       AT_RD,      AT_RS1, "rd",          "an integer register"),
    ROW('B', FLOAT_REGISTER, AT_RS1,     AT_RS2, "rs1",         "a float register"),
    ROW('x', REGISTER,       0,          0,      "unused",      "an integer register"),
    ROW('v', VALUE,          0,          0,      "value",       "a number"),
    ROW('A', ADDRESS,        0,          0,      "label",       "a label"),
    ROW('k', SHORT_CONSTANT, 0,          0,      "value",       "a number"),
    ROW('K', CONSTANT,       0,          0,      "value",       "a number"),
};
// clang-format on

#define INLINE static inline __attribute__((always_inline))

INLINE void decode_operand(Insn *insn, const OperandInfo *operand) {
    uint8_t number = (uint8_t)isa_operand_register(operand, insn->word);
    if (operand->takes == TAKES_SHIFT)
        insn->imm &= 31;
    else if (operand->takes == TAKES_CSR)
        insn->imm &= 0xfff;
    else if (!isa_operand_has_register(operand))
        return;
    else if (operand->at == AT_RD)
        insn->rd = number;
    else if (operand->at == AT_RS1)
        insn->rs1 = number;
    else if (operand->at == AT_RS2)
        insn->rs2 = number;
    else
        insn->rs3 = number;
}

// Inlined with one form's letters, this comes down to a few shifts and masks.
INLINE void decode_form(Insn *insn, Form form, char format, const char *letters, size_t count) {
    insn->imm = form == FORM_UNARY ? 0 : isa_immediate(format, insn->word);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        decode_operand(insn, isa_operand(letters[i]));
}

#define FORM_CASE(id, format, letters, mask)                                                       \
    case FORM_##id: decode_form(insn, FORM_##id, format, letters, sizeof(letters) - 1); break;

void isa_decode_operands(Insn *insn, Form form) {
    if (BOARD_FAVOURS_SIZE) {
        const FormInfo *info = &isa_forms[form];
        decode_form(insn, form, info->format, info->operands, strlen(info->operands));
        return;
    }
    switch (form) {
        ISA_FORMS(FORM_CASE)
    default: break;
    }
}
