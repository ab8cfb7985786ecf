// Every pseudo-instruction, and every other way to write a real one. The first row that fits wins.
#include "apps/asm/encode/instruction.h"

#define RD(number) ((uint32_t)(number) << 7)
#define RS1(number) ((uint32_t)(number) << 15)
#define IMM(number) ((uint32_t)(number) << 20)

#define FULL(mnemonic, operands, op, bits, extra, needs, meaning)                                  \
    { {mnemonic}, meaning, bits, operands, OP_##op, EXTRA_##extra, needs }
#define ROW(mnemonic, operands, op, bits, meaning)                                                 \
    FULL(mnemonic, operands, op, bits, NOTHING, 0, meaning)

// clang-format off
#define FLOAT_ROWS(W, w) \
    ROW("fmv." w,  "DB",  FSGNJ_##W,  0, "rd = rs1"), \
    ROW("fabs." w, "DB",  FSGNJX_##W, 0, "rd = the absolute value of rs1"), \
    ROW("fneg." w, "DB",  FSGNJN_##W, 0, "rd = -rs1"), \
    ROW("fgt." w,  "dTS", FLT_##W,    0, "rd = 1 if rs1 > rs2, else 0"), \
    ROW("fge." w,  "dTS", FLE_##W,    0, "rd = 1 if rs1 >= rs2, else 0")

// RARS names the register first, and GNU as the CSR.
#define CSR_ROWS(name, op, meaning) \
    ROW(name,     "cs", op,    0, meaning " rs1"), \
    ROW(name,     "sc", op,    0, meaning " rs1"), \
    ROW(name,     "cz", op##I, 0, meaning " imm"), \
    ROW(name "i", "cz", op##I, 0, meaning " imm")

#define FLOAT_CSR_ROWS(read, write, number, what) \
    ROW(read,  "d",  CSRRS, IMM(number), "rd = " what), \
    ROW(write, "ds", CSRRW, IMM(number), "rd = " what ", which then becomes rs1"), \
    ROW(write, "s",  CSRRW, IMM(number), "set " what " to rs1")

#define FLOAT_CSR_IMMEDIATE_ROWS(write, number, what) \
    ROW(write, "dz", CSRRWI, IMM(number), "rd = " what ", which then becomes imm"), \
    ROW(write, "z",  CSRRWI, IMM(number), "set " what " to imm")

#define COUNTER_ROWS(name, number, what) \
    ROW(name,     "d", CSRRS, IMM(number),          "rd = the low word of " what), \
    ROW(name "h", "d", CSRRS, IMM((number) + 0x80), "rd = the high word of " what)

const Pseudo pseudos[] = {
    FULL("li",   "dv", ADDI, 0, LUI_IF_LARGE, 0,        "rd = value"),
    FULL("la",   "dK", ADDI, 0, LUI_IF_LARGE, 0,        "rd = value"),
    FULL("la",   "eA", ADDI, 0, AUIPC, 0,               "rd = the label's address"),
    FULL("lla",  "dK", ADDI, 0, LUI_IF_LARGE, 0,        "rd = value"),
    FULL("lla",  "eA", ADDI, 0, AUIPC, 0,               "rd = the label's address"),
    FULL("lga",  "eA", ADDI, 0, AUIPC, 0,               "rd = the label's address"),
    FULL("la.tls.ie", "eA", ADDI, 0, AUIPC, 0,          "rd = the thread-local variable's offset from tp"),
    FULL("la.tls.gd", "eA", ADDI, 0, AUIPC, 0,          "rd = the argument for __tls_get_addr"),
    FULL("mv",   "ds", ADDI, 0, NOTHING, MEANS_ADDI_MOVE, "rd = rs1"),
    FULL("mv",   "dt", ADD,  0, NOTHING, 0,             "rd = rs1"),
    FULL("call", "A",  JALR, RD(REG_RA) | RS1(REG_RA), AUIPC, MEANS_CALL_BY_RA, "call a function at any distance"),
    FULL("call", "A",  JALR, RD(REG_RA) | RS1(REG_T1), AUIPC, 0, "call a function at any distance, overwriting t1"),
    FULL("call", "dA", JALR, RS1(REG_T1), AUIPC, 0,     "call a function, linking in rd and overwriting t1"),
    FULL("tail", "A",  JALR, RS1(REG_T1), AUIPC, 0,     "jump to a function at any distance, overwriting t1"),
    FULL("jump", "As", JALR, 0, AUIPC, 0,               "jump to a label at any distance, overwriting rs1"),
    ROW("ret",  "",    JALR, RS1(REG_RA), "return: jump to ra"),
    ROW("j",    "j",   JAL,  0,           "jump to the label"),
    ROW("b",    "j",   JAL,  0,           "jump to the label"),
    ROW("jal",  "j",   JAL,  RD(REG_RA),  "call a function: ra = the next instruction's address; jump to the label"),
    ROW("jr",   "s",   JALR, 0,           "jump to rs1"),
    ROW("jr",   "si",  JALR, 0,           "jump to rs1 + imm"),
    ROW("jr",   "l",   JALR, 0,           "jump to rs1 + offset"),
    ROW("jalr", "dsi", JALR, 0,           "rd = the next instruction's address; jump to rs1 + imm"),
    ROW("jalr", "s",   JALR, RD(REG_RA),  "call the function at rs1"),
    ROW("jalr", "ds",  JALR, 0,           "rd = the next instruction's address; jump to rs1"),
    ROW("jalr", "si",  JALR, RD(REG_RA),  "call the function at rs1 + imm"),
    ROW("jalr", "l",   JALR, RD(REG_RA),  "call the function at rs1 + offset"),
    ROW("beqz", "sb",  BEQ,  0, "branch if rs1 == 0"),
    ROW("bnez", "sb",  BNE,  0, "branch if rs1 != 0"),
    ROW("bltz", "sb",  BLT,  0, "branch if rs1 < 0"),
    ROW("bgez", "sb",  BGE,  0, "branch if rs1 >= 0"),
    ROW("bgtz", "tb",  BLT,  0, "branch if rs1 > 0"),
    ROW("blez", "tb",  BGE,  0, "branch if rs1 <= 0"),
    ROW("bgt",  "tsb", BLT,  0, "branch if rs1 > rs2, signed"),
    ROW("ble",  "tsb", BGE,  0, "branch if rs1 <= rs2, signed"),
    ROW("bgtu", "tsb", BLTU, 0, "branch if rs1 > rs2, unsigned"),
    ROW("bleu", "tsb", BGEU, 0, "branch if rs1 <= rs2, unsigned"),
    ROW("nop",  "",    ADDI,  0,       "do nothing"),
    ROW("not",  "ds",  XORI,  IMM(-1), "rd = ~rs1"),
    ROW("neg",  "dt",  SUB,   0,       "rd = -rs1"),
    ROW("seqz", "ds",  SLTIU, IMM(1),  "rd = 1 if rs1 == 0, else 0"),
    ROW("snez", "dt",  SLTU,  0,       "rd = 1 if rs1 != 0, else 0"),
    ROW("sltz", "ds",  SLT,   0,       "rd = 1 if rs1 < 0, else 0"),
    ROW("sgtz", "dt",  SLT,   0,       "rd = 1 if rs1 > 0, else 0"),
    ROW("sgt",  "dts", SLT,   0,       "rd = 1 if rs1 > rs2, signed, else 0"),
    ROW("sgtu", "dts", SLTU,  0,       "rd = 1 if rs1 > rs2, unsigned, else 0"),
    FULL("seq",  "dst", SUB,  0, THEN_ZERO,    0, "rd = 1 if rs1 == rs2, else 0"),
    FULL("sne",  "dst", SUB,  0, THEN_NONZERO, 0, "rd = 1 if rs1 != rs2, else 0"),
    FULL("sge",  "dst", SLT,  0, THEN_NOT,     0, "rd = 1 if rs1 >= rs2, signed, else 0"),
    FULL("sgeu", "dst", SLTU, 0, THEN_NOT,     0, "rd = 1 if rs1 >= rs2, unsigned, else 0"),
    FULL("sle",  "dts", SLT,  0, THEN_NOT,     0, "rd = 1 if rs1 <= rs2, signed, else 0"),
    FULL("sleu", "dts", SLTU, 0, THEN_NOT,     0, "rd = 1 if rs1 <= rs2, unsigned, else 0"),
    ROW("zext.b",  "ds", ANDI, IMM(255),               "rd = the low byte of rs1, zero-extended"),
    FULL("zext.h", "ds", SRLI, IMM(16), SHIFT_LEFT, 0, "rd = the low halfword of rs1, zero-extended"),
    FULL("sext.b", "ds", SRAI, IMM(24), SHIFT_LEFT, 0, "rd = the low byte of rs1, sign-extended"),
    FULL("sext.h", "ds", SRAI, IMM(16), SHIFT_LEFT, 0, "rd = the low halfword of rs1, sign-extended"),
    ROW("add",  "dsi", ADDI,  0, "the same as addi"),
    ROW("and",  "dsi", ANDI,  0, "the same as andi"),
    ROW("or",   "dsi", ORI,   0, "the same as ori"),
    ROW("xor",  "dsi", XORI,  0, "the same as xori"),
    ROW("slt",  "dsi", SLTI,  0, "the same as slti"),
    ROW("sltu", "dsi", SLTIU, 0, "the same as sltiu"),
    ROW("sll",  "dsh", SLLI,  0, "the same as slli"),
    ROW("srl",  "dsh", SRLI,  0, "the same as srli"),
    ROW("sra",  "dsh", SRAI,  0, "the same as srai"),
    ROW("ror",  "dsh", RORI,  0, "the same as rori"),
    ROW("bclr", "dsh", BCLRI, 0, "the same as bclri"),
    ROW("bext", "dsh", BEXTI, 0, "the same as bexti"),
    ROW("binv", "dsh", BINVI, 0, "the same as binvi"),
    ROW("bset", "dsh", BSETI, 0, "the same as bseti"),
    ROW("move",      "ds", ADDI,   0,          "the same as mv"),
    ROW("fence",     "",   FENCE,  IMM(0xff),  "order all memory and device accesses"),
    ROW("fence.tso", "",   FENCE,  IMM(0x833), "order memory accesses, except stores before loads"),
    ROW("pause",     "",   FENCE,  IMM(0x010), "hint that the program is waiting"),
    ROW("scall",     "",   ECALL,  0,          "the old name of ecall"),
    ROW("sbreak",    "",   EBREAK, 0,          "the old name of ebreak"),
    ROW("sret",      "",   ECALL,  IMM(0x102), "illegal here, as there is no supervisor mode"),
    ROW("sfence.vma", "",   ECALL, IMM(0x120), "illegal here, as there is no supervisor mode"),
    ROW("sfence.vma", "s",  ECALL, IMM(0x120), "illegal here, as there is no supervisor mode"),
    ROW("sfence.vma", "st", ECALL, IMM(0x120), "illegal here, as there is no supervisor mode"),
    ROW("unimp",     "",   CSRRW,  IMM(0xc00), "raise an illegal-instruction exception"),
    ROW("csrr",  "dc",  CSRRS,  0, "rd = csr"),
    ROW("csrrw", "dcz", CSRRWI, 0, "the same as csrrwi"),
    ROW("csrrs", "dcz", CSRRSI, 0, "the same as csrrsi"),
    ROW("csrrc", "dcz", CSRRCI, 0, "the same as csrrci"),
    CSR_ROWS("csrw", CSRRW, "csr ="),
    CSR_ROWS("csrs", CSRRS, "set in csr the bits of"),
    CSR_ROWS("csrc", CSRRC, "clear in csr the bits of"),
    FLOAT_CSR_ROWS("frflags", "fsflags", 1, "the exception flags"),
    FLOAT_CSR_ROWS("frrm",    "fsrm",    2, "the rounding mode"),
    FLOAT_CSR_ROWS("frcsr",   "fscsr",   3, "fcsr"),
    FLOAT_CSR_ROWS("frsr",    "fssr",    3, "fcsr"),
    FLOAT_CSR_IMMEDIATE_ROWS("fsflagsi", 1, "the exception flags"),
    FLOAT_CSR_IMMEDIATE_ROWS("fsrmi",    2, "the rounding mode"),
    COUNTER_ROWS("rdcycle",   0xc00, "the cycle count"),
    COUNTER_ROWS("rdtime",    0xc01, "the time"),
    COUNTER_ROWS("rdinstret", 0xc02, "the instruction count"),
    ROW("fmv.x.s", "dS", FMV_X_W, 0, "the old name of fmv.x.w"),
    ROW("fmv.s.x", "Ds", FMV_W_X, 0, "the old name of fmv.w.x"),
    FLOAT_ROWS(S, "s"),
    FLOAT_ROWS(D, "d"),
    {.meaning = NULL},
};

#define ACCESS(operands, extra, meaning) FULL("", operands, ILLEGAL, 0, extra, 0, meaning)

static const Pseudo loads[] = {
    ACCESS("dk",  NOTHING, "load from an address near 0"),
    ACCESS("eK",  LUI,     "load from any address"),
    ACCESS("eA",  AUIPC,   "load from the label"),
    ACCESS("dis", NOTHING, "load from rs1 + imm"),
    {.meaning = NULL},
};

static const Pseudo stores[] = {
    ACCESS("tk",  NOTHING, "store at an address near 0"),
    FULL("", "tks", ILLEGAL, 0, NOTHING, MEANS_OFFSET_STORES, "store at rs1 + value"),
    ACCESS("tKs", LUI,     "store at any address, overwriting rs1"),
    ACCESS("tAs", AUIPC,   "store at the label, overwriting rs1"),
    ACCESS("twx", NOTHING, "store at rs1 + offset; Ripes allows the last register"),
    {.meaning = NULL},
};

static const Pseudo float_loads[] = {
    ACCESS("Dk",  NOTHING, "load from an address near 0"),
    ACCESS("DKs", LUI,     "load from any address, overwriting rs1"),
    ACCESS("DAs", AUIPC,   "load from the label, overwriting rs1"),
    {.meaning = NULL},
};

static const Pseudo float_stores[] = {
    ACCESS("Tk",  NOTHING, "store at an address near 0"),
    ACCESS("TKs", LUI,     "store at any address, overwriting rs1"),
    ACCESS("TAs", AUIPC,   "store at the label, overwriting rs1"),
    {.meaning = NULL},
};
// clang-format on

const size_t pseudo_count = sizeof pseudos / sizeof *pseudos - 1;

_Static_assert(sizeof pseudos / sizeof *pseudos < 255 && OP_COUNT < 255, "a Mnemonic holds bytes");

const Pseudo *pseudos_of_class(InsnClass kind) {
    switch (kind) {
    case CLASS_LOAD: return loads;
    case CLASS_STORE: return stores;
    case CLASS_FLOAD: return float_loads;
    case CLASS_FSTORE: return float_stores;
    default: return NULL;
    }
}
