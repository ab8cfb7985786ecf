// Which fields each form of instruction has.
#include "apps/analysis/debug/encoding.h"

#include <string.h>

// clang-format off
#define OPCODE {"opcode", 6, 0, ROLE_CODE, 0}
#define RD     {"rd", 11, 7, ROLE_RD, 0}
#define FUNCT3 {"funct3", 14, 12, ROLE_CODE, 0}
#define RS1    {"rs1", 19, 15, ROLE_RS1, 0}
#define RS2    {"rs2", 24, 20, ROLE_RS2, 0}
#define FUNCT7 {"funct7", 31, 25, ROLE_CODE, 0}
#define RM     {"rm", 14, 12, ROLE_ROUNDING, 0}
#define CSR    {"csr", 31, 20, ROLE_CSR, 0}
#define CODE(name, high, low)      {name, high, low, ROLE_CODE, 0}
#define NUMBER(name, high, low)    {name, high, low, ROLE_NUMBER, 0}
#define IMM(name, high, low, from) {name, high, low, ROLE_IMMEDIATE, from}

static const Field r_type[] = {FUNCT7, RS2, RS1, FUNCT3, RD, OPCODE};
static const Field rounding[] = {FUNCT7, RS2, RS1, RM, RD, OPCODE};
static const Field r4_type[] = {{"rs3", 31, 27, ROLE_RS3, 0}, CODE("fmt", 26, 25), RS2, RS1, RM, RD, OPCODE};
static const Field atomic[] = {CODE("funct5", 31, 27), NUMBER("aq", 26, 26), NUMBER("rl", 25, 25), RS2, RS1, FUNCT3, RD, OPCODE};
static const Field i_type[] = {IMM("imm[11:0]", 31, 20, 0), RS1, FUNCT3, RD, OPCODE};
static const Field shift[] = {FUNCT7, NUMBER("shamt", 24, 20), RS1, FUNCT3, RD, OPCODE};
static const Field bare[] = {CODE("funct12", 31, 20), RS1, FUNCT3, RD, OPCODE};
static const Field fence[] = {CODE("fm", 31, 28), CODE("pred", 27, 24), CODE("succ", 23, 20), RS1, FUNCT3, RD, OPCODE};
static const Field csr[] = {CSR, RS1, FUNCT3, RD, OPCODE};
static const Field csr_immediate[] = {CSR, NUMBER("uimm", 19, 15), FUNCT3, RD, OPCODE};
static const Field s_type[] = {IMM("imm[11:5]", 31, 25, 5), RS2, RS1, FUNCT3, IMM("imm[4:0]", 11, 7, 0), OPCODE};
static const Field b_type[] = {IMM("imm[12]", 31, 31, 12), IMM("imm[10:5]", 30, 25, 5), RS2, RS1, FUNCT3,
                               IMM("imm[4:1]", 11, 8, 1), IMM("imm[11]", 7, 7, 11), OPCODE};
static const Field u_type[] = {IMM("imm[31:12]", 31, 12, 12), RD, OPCODE};
static const Field j_type[] = {IMM("imm[20]", 31, 31, 20), IMM("imm[10:1]", 30, 21, 1), IMM("imm[11]", 20, 20, 11),
                               IMM("imm[19:12]", 19, 12, 12), RD, OPCODE};

static const Field *const fields_by_form[FORM_COUNT] = {
    [FORM_NONE] = bare,     [FORM_REG] = r_type,    [FORM_IMM] = i_type,    [FORM_SHIFT] = shift,
    [FORM_LOAD] = i_type,   [FORM_STORE] = s_type,  [FORM_BRANCH] = b_type, [FORM_UPPER] = u_type,
    [FORM_JUMP] = j_type,   [FORM_FENCE] = fence,   [FORM_CSR] = csr,       [FORM_CSRI] = csr_immediate,
    [FORM_LR] = atomic,     [FORM_AMO] = atomic,    [FORM_FLOAD] = i_type,  [FORM_FSTORE] = s_type,
    [FORM_FFFFM] = r4_type, [FORM_FFFM] = rounding, [FORM_FFF] = r_type,    [FORM_FFM] = rounding,
    [FORM_XFF] = r_type,    [FORM_XFM] = rounding,  [FORM_XF] = r_type,     [FORM_FXM] = rounding,
    [FORM_FX] = r_type,
};
// clang-format on

const Field *encoding_fields(const Insn *insn) {
    return fields_by_form[isa_ops[insn->op].form];
}

// A register field that the instruction does not use is part of its name instead.
static const char *register_meaning(const Insn *insn, unsigned reg, const char *letters) {
    const char *operands = isa_forms[isa_ops[insn->op].form].operands;
    return strpbrk(operands, letters) ? isa_register_names[reg] : "";
}

const char *field_meaning(const Field *field, const Insn *insn) {
    uint32_t value = field_value(field, insn->word);
    const char *name = NULL;
    switch (field->role) {
    case ROLE_RD: return register_meaning(insn, insn->rd, "dD");
    case ROLE_RS1: return register_meaning(insn, insn->rs1, "sSlwa");
    case ROLE_RS2: return register_meaning(insn, insn->rs2, "tT");
    case ROLE_RS3: return register_meaning(insn, insn->rs3, "R");
    case ROLE_ROUNDING: name = isa_rounding_names[value]; break;
    case ROLE_CSR: name = isa_csr_name(value); break;
    default: break;
    }
    return name ? name : "";
}
