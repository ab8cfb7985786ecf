// Expands the instruction table, and encodes and decodes words by it.
#include "apps/isa/isa.h"

#define FORM_MASK(id, format, operands, mask) MASK_##id = (int32_t)(mask),
enum { ISA_FORMS(FORM_MASK) };

#define FORM_INFO(id, format, operands, mask) [FORM_##id] = {operands, format},
const FormInfo isa_forms[FORM_COUNT] = {ISA_FORMS(FORM_INFO)};

#define OP_INFO(id, mnemonic, match, form, kind, meaning)                                          \
    [OP_##id] = {mnemonic, meaning, match, (uint32_t)MASK_##form, FORM_##form, CLASS_##kind},
const OpInfo isa_ops[OP_COUNT] = {
    [OP_ILLEGAL] = {"illegal", "not an instruction", 0, UINT32_MAX, FORM_NONE, CLASS_SYSTEM},
    ISA_TABLE(OP_INFO)};

enum { OPCODE_MASK = 0x7f };

// Each row overrides the one before it, which leaves the last row of each major opcode.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverride-init"
#define LAST_ROW(id, mnemonic, match, ...) [(match)&OPCODE_MASK] = OP_##id,
static const uint8_t last_row[OPCODE_MASK + 1] = {ISA_TABLE(LAST_ROW)};
#pragma GCC diagnostic pop

uint32_t isa_encode(Op op, unsigned rd, unsigned rs1, unsigned rs2, int32_t imm) {
    const OpInfo *info = &isa_ops[op];
    char format = isa_forms[info->form].format;
    uint32_t fields = isa_place_immediate(format, imm);
    if (format != 'S' && format != 'B')
        fields |= (rd & 31) << 7;
    if (format != 'U' && format != 'J')
        fields |= (rs1 & 31) << 15 | (format == 'I' ? 0 : (rs2 & 31) << 20);
    return info->match | (fields & ~info->mask);
}

static Op find_op(uint32_t word) {
    unsigned op = last_row[word & OPCODE_MASK];
    while (op != OP_ILLEGAL && (word & isa_ops[op].mask) != isa_ops[op].match)
        op--;
    return op;
}

Insn isa_decode(uint32_t bits) {
    bool compressed = (bits & 3) != 3;
    uint32_t word = compressed ? isa_expand((uint16_t)bits) : bits;
    Op op = find_op(word);
    const OpInfo *info = &isa_ops[op];
    Insn insn = {.word = word, .op = op, .kind = info->kind, .size = compressed ? 2 : 4};
    if (op == OP_ILLEGAL) {
        insn.word = compressed ? (uint16_t)bits : bits;
        return insn;
    }
    isa_decode_operands(&insn, info->form);
    if (insn.kind >= CLASS_LOAD && insn.kind <= CLASS_ATOMIC)
        insn.access = 1 << (word >> 12 & 3);
    return insn;
}
