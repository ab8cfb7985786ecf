// Every instruction, once: ROW(id, mnemonic, match, form, class, meaning). The decoder searches
// upwards from the last row with the word's major opcode, so the common rows of each come last.
#pragma once

// clang-format off
#define ISA_FLOAT_ROWS(ROW, W, w, fmt, what) \
    ROW(FADD_##W,      "fadd." w,        0x00000053 | (fmt) << 25, FFFM, FADD,  "rd = rs1 + rs2, " what) \
    ROW(FSUB_##W,      "fsub." w,        0x08000053 | (fmt) << 25, FFFM, FADD,  "rd = rs1 - rs2, " what) \
    ROW(FMUL_##W,      "fmul." w,        0x10000053 | (fmt) << 25, FFFM, FMUL,  "rd = rs1 * rs2, " what) \
    ROW(FDIV_##W,      "fdiv." w,        0x18000053 | (fmt) << 25, FFFM, FDIV,  "rd = rs1 / rs2, " what) \
    ROW(FSQRT_##W,     "fsqrt." w,       0x58000053 | (fmt) << 25, FFM,  FDIV,  "rd = the square root of rs1, " what) \
    ROW(FSGNJ_##W,     "fsgnj." w,       0x20000053 | (fmt) << 25, FFF,  FMISC, "rd = rs1 with the sign of rs2, " what) \
    ROW(FSGNJN_##W,    "fsgnjn." w,      0x20001053 | (fmt) << 25, FFF,  FMISC, "rd = rs1 with the opposite sign of rs2, " what) \
    ROW(FSGNJX_##W,    "fsgnjx." w,      0x20002053 | (fmt) << 25, FFF,  FMISC, "rd = rs1, negated if rs2 is negative, " what) \
    ROW(FMIN_##W,      "fmin." w,        0x28000053 | (fmt) << 25, FFF,  FMISC, "rd = the smaller of rs1 and rs2, " what) \
    ROW(FMAX_##W,      "fmax." w,        0x28001053 | (fmt) << 25, FFF,  FMISC, "rd = the larger of rs1 and rs2, " what) \
    ROW(FLE_##W,       "fle." w,         0xa0000053 | (fmt) << 25, XFF,  FMISC, "rd = 1 if rs1 <= rs2, else 0, " what) \
    ROW(FLT_##W,       "flt." w,         0xa0001053 | (fmt) << 25, XFF,  FMISC, "rd = 1 if rs1 < rs2, else 0, " what) \
    ROW(FEQ_##W,       "feq." w,         0xa0002053 | (fmt) << 25, XFF,  FMISC, "rd = 1 if rs1 == rs2, else 0, " what) \
    ROW(FCLASS_##W,    "fclass." w,      0xe0001053 | (fmt) << 25, XF,   FMISC, "rd = one bit that tells what kind of number rs1 is, " what) \
    ROW(FCVT_W_##W,    "fcvt.w." w,      0xc0000053 | (fmt) << 25, XFM,  FMISC, "rd = rs1 rounded to a signed integer, from " what) \
    ROW(FCVT_WU_##W,   "fcvt.wu." w,     0xc0100053 | (fmt) << 25, XFM,  FMISC, "rd = rs1 rounded to an unsigned integer, from " what) \
    ROW(FCVT_##W##_W,  "fcvt." w ".w",   0xd0000053 | (fmt) << 25, FXM,  FMISC, "rd = the signed integer rs1, in " what) \
    ROW(FCVT_##W##_WU, "fcvt." w ".wu",  0xd0100053 | (fmt) << 25, FXM,  FMISC, "rd = the unsigned integer rs1, in " what)

#define ISA_FUSED_ROWS(ROW, ID, name, match, meaning) \
    ROW(ID##_S, name ".s", (match),           FFFFM, FMUL, meaning ", rounded once, single precision") \
    ROW(ID##_D, name ".d", (match) | 1 << 25, FFFFM, FMUL, meaning ", rounded once, double precision")

// Zba, Zbb and Zbs.
#define ISA_BIT_ROWS(ROW) \
    ROW(SH1ADD, "sh1add", 0x20002033, REG,   BITS, "rd = rs1 * 2 + rs2") \
    ROW(SH2ADD, "sh2add", 0x20004033, REG,   BITS, "rd = rs1 * 4 + rs2") \
    ROW(SH3ADD, "sh3add", 0x20006033, REG,   BITS, "rd = rs1 * 8 + rs2") \
    ROW(ANDN,   "andn",   0x40007033, REG,   BITS, "rd = rs1 & ~rs2") \
    ROW(ORN,    "orn",    0x40006033, REG,   BITS, "rd = rs1 | ~rs2") \
    ROW(XNOR,   "xnor",   0x40004033, REG,   BITS, "rd = ~(rs1 ^ rs2)") \
    ROW(CLZ,    "clz",    0x60001013, UNARY, BITS, "rd = how many zeros rs1 starts with") \
    ROW(CTZ,    "ctz",    0x60101013, UNARY, BITS, "rd = how many zeros rs1 ends with") \
    ROW(CPOP,   "cpop",   0x60201013, UNARY, BITS, "rd = how many bits of rs1 are set") \
    ROW(MAX,    "max",    0x0a006033, REG,   BITS, "rd = the larger of rs1 and rs2, signed") \
    ROW(MAXU,   "maxu",   0x0a007033, REG,   BITS, "rd = the larger of rs1 and rs2, unsigned") \
    ROW(MIN,    "min",    0x0a004033, REG,   BITS, "rd = the smaller of rs1 and rs2, signed") \
    ROW(MINU,   "minu",   0x0a005033, REG,   BITS, "rd = the smaller of rs1 and rs2, unsigned") \
    ROW(SEXT_B, "sext.b", 0x60401013, UNARY, BITS, "rd = the low byte of rs1, sign-extended") \
    ROW(SEXT_H, "sext.h", 0x60501013, UNARY, BITS, "rd = the low halfword of rs1, sign-extended") \
    ROW(ZEXT_H, "zext.h", 0x08004033, UNARY, BITS, "rd = the low halfword of rs1, zero-extended") \
    ROW(ROL,    "rol",    0x60001033, REG,   BITS, "rd = rs1 rotated left by rs2") \
    ROW(ROR,    "ror",    0x60005033, REG,   BITS, "rd = rs1 rotated right by rs2") \
    ROW(RORI,   "rori",   0x60005013, SHIFT, BITS, "rd = rs1 rotated right by shamt") \
    ROW(ORC_B,  "orc.b",  0x28705013, UNARY, BITS, "rd = rs1 with 0xff for each byte that is not zero") \
    ROW(REV8,   "rev8",   0x69805013, UNARY, BITS, "rd = rs1 with its bytes in reverse order") \
    ROW(BCLR,   "bclr",   0x48001033, REG,   BITS, "rd = rs1 with bit number rs2 cleared") \
    ROW(BCLRI,  "bclri",  0x48001013, SHIFT, BITS, "rd = rs1 with bit number shamt cleared") \
    ROW(BEXT,   "bext",   0x48005033, REG,   BITS, "rd = bit number rs2 of rs1") \
    ROW(BEXTI,  "bexti",  0x48005013, SHIFT, BITS, "rd = bit number shamt of rs1") \
    ROW(BINV,   "binv",   0x68001033, REG,   BITS, "rd = rs1 with bit number rs2 flipped") \
    ROW(BINVI,  "binvi",  0x68001013, SHIFT, BITS, "rd = rs1 with bit number shamt flipped") \
    ROW(BSET,   "bset",   0x28001033, REG,   BITS, "rd = rs1 with bit number rs2 set") \
    ROW(BSETI,  "bseti",  0x28001013, SHIFT, BITS, "rd = rs1 with bit number shamt set")

#define ISA_TABLE(ROW) \
    ISA_BIT_ROWS(ROW) \
    ROW(LUI,    "lui",    0x00000037, UPPER,  UPPER,  "rd = imm << 12") \
    ROW(AUIPC,  "auipc",  0x00000017, UPPER,  UPPER,  "rd = pc + (imm << 12)") \
    ROW(JAL,    "jal",    0x0000006f, JUMP,   JUMP,   "rd = the next instruction's address; jump to the label") \
    ROW(JALR,   "jalr",   0x00000067, LOAD,   JUMP,   "rd = the next instruction's address; jump to rs1 + offset") \
    ROW(BEQ,    "beq",    0x00000063, BRANCH, BRANCH, "branch if rs1 == rs2") \
    ROW(BNE,    "bne",    0x00001063, BRANCH, BRANCH, "branch if rs1 != rs2") \
    ROW(BLT,    "blt",    0x00004063, BRANCH, BRANCH, "branch if rs1 < rs2, signed") \
    ROW(BGE,    "bge",    0x00005063, BRANCH, BRANCH, "branch if rs1 >= rs2, signed") \
    ROW(BLTU,   "bltu",   0x00006063, BRANCH, BRANCH, "branch if rs1 < rs2, unsigned") \
    ROW(BGEU,   "bgeu",   0x00007063, BRANCH, BRANCH, "branch if rs1 >= rs2, unsigned") \
    ROW(LB,     "lb",     0x00000003, LOAD,   LOAD,   "rd = the byte at rs1 + offset, sign-extended") \
    ROW(LH,     "lh",     0x00001003, LOAD,   LOAD,   "rd = the halfword at rs1 + offset, sign-extended") \
    ROW(LBU,    "lbu",    0x00004003, LOAD,   LOAD,   "rd = the byte at rs1 + offset, zero-extended") \
    ROW(LHU,    "lhu",    0x00005003, LOAD,   LOAD,   "rd = the halfword at rs1 + offset, zero-extended") \
    ROW(LW,     "lw",     0x00002003, LOAD,   LOAD,   "rd = the word at rs1 + offset") \
    ROW(SB,     "sb",     0x00000023, STORE,  STORE,  "store the low byte of rs2 at rs1 + offset") \
    ROW(SH,     "sh",     0x00001023, STORE,  STORE,  "store the low halfword of rs2 at rs1 + offset") \
    ROW(SW,     "sw",     0x00002023, STORE,  STORE,  "store rs2 at rs1 + offset") \
    ROW(SLTI,   "slti",   0x00002013, IMM,    ALU,    "rd = 1 if rs1 < imm, signed, else 0") \
    ROW(SLTIU,  "sltiu",  0x00003013, IMM,    ALU,    "rd = 1 if rs1 < imm, unsigned, else 0") \
    ROW(XORI,   "xori",   0x00004013, IMM,    ALU,    "rd = rs1 ^ imm") \
    ROW(ORI,    "ori",    0x00006013, IMM,    ALU,    "rd = rs1 | imm") \
    ROW(ANDI,   "andi",   0x00007013, IMM,    ALU,    "rd = rs1 & imm") \
    ROW(SRLI,   "srli",   0x00005013, SHIFT,  ALU,    "rd = rs1 >> shamt, filling with zeros") \
    ROW(SRAI,   "srai",   0x40005013, SHIFT,  ALU,    "rd = rs1 >> shamt, filling with the sign") \
    ROW(SLLI,   "slli",   0x00001013, SHIFT,  ALU,    "rd = rs1 << shamt") \
    ROW(ADDI,   "addi",   0x00000013, IMM,    ALU,    "rd = rs1 + imm") \
    ROW(MULH,   "mulh",   0x02001033, REG,    MUL,    "rd = the high word of rs1 * rs2, signed") \
    ROW(MULHSU, "mulhsu", 0x02002033, REG,    MUL,    "rd = the high word of signed rs1 * unsigned rs2") \
    ROW(MULHU,  "mulhu",  0x02003033, REG,    MUL,    "rd = the high word of rs1 * rs2, unsigned") \
    ROW(DIV,    "div",    0x02004033, REG,    DIV,    "rd = rs1 / rs2, signed, rounded towards zero") \
    ROW(DIVU,   "divu",   0x02005033, REG,    DIV,    "rd = rs1 / rs2, unsigned") \
    ROW(REM,    "rem",    0x02006033, REG,    DIV,    "rd = the remainder of rs1 / rs2, signed") \
    ROW(REMU,   "remu",   0x02007033, REG,    DIV,    "rd = the remainder of rs1 / rs2, unsigned") \
    ROW(MUL,    "mul",    0x02000033, REG,    MUL,    "rd = the low word of rs1 * rs2") \
    ROW(SLL,    "sll",    0x00001033, REG,    ALU,    "rd = rs1 << rs2") \
    ROW(SRL,    "srl",    0x00005033, REG,    ALU,    "rd = rs1 >> rs2, filling with zeros") \
    ROW(SRA,    "sra",    0x40005033, REG,    ALU,    "rd = rs1 >> rs2, filling with the sign") \
    ROW(SLT,    "slt",    0x00002033, REG,    ALU,    "rd = 1 if rs1 < rs2, signed, else 0") \
    ROW(SLTU,   "sltu",   0x00003033, REG,    ALU,    "rd = 1 if rs1 < rs2, unsigned, else 0") \
    ROW(XOR,    "xor",    0x00004033, REG,    ALU,    "rd = rs1 ^ rs2") \
    ROW(OR,     "or",     0x00006033, REG,    ALU,    "rd = rs1 | rs2") \
    ROW(AND,    "and",    0x00007033, REG,    ALU,    "rd = rs1 & rs2") \
    ROW(SUB,    "sub",    0x40000033, REG,    ALU,    "rd = rs1 - rs2") \
    ROW(ADD,    "add",    0x00000033, REG,    ALU,    "rd = rs1 + rs2") \
    ROW(FENCE,  "fence",  0x0000000f, FENCE,  FENCE,  "order memory accesses") \
    ROW(FENCE_I, "fence.i", 0x0000100f, NONE, FENCE,  "make stored instructions visible to execution") \
    ROW(CSRRW,  "csrrw",  0x00001073, CSR,    CSR,    "rd = csr; csr = rs1") \
    ROW(CSRRS,  "csrrs",  0x00002073, CSR,    CSR,    "rd = csr; set the bits of rs1 in csr") \
    ROW(CSRRC,  "csrrc",  0x00003073, CSR,    CSR,    "rd = csr; clear the bits of rs1 in csr") \
    ROW(CSRRWI, "csrrwi", 0x00005073, CSRI,   CSR,    "rd = csr; csr = imm") \
    ROW(CSRRSI, "csrrsi", 0x00006073, CSRI,   CSR,    "rd = csr; set the bits of imm in csr") \
    ROW(CSRRCI, "csrrci", 0x00007073, CSRI,   CSR,    "rd = csr; clear the bits of imm in csr") \
    ROW(URET,   "uret",   0x00200073, NONE,   SYSTEM, "return from a user trap, to uepc") \
    ROW(MRET,   "mret",   0x30200073, NONE,   SYSTEM, "return from a machine trap, to mepc") \
    ROW(WFI,    "wfi",    0x10500073, NONE,   SYSTEM, "wait for an interrupt") \
    ROW(EBREAK, "ebreak", 0x00100073, NONE,   SYSTEM, "stop for the debugger") \
    ROW(ECALL,  "ecall",  0x00000073, NONE,   SYSTEM, "call the service whose number is in a7") \
    ROW(LR_W,      "lr.w",      0x1000202f, LR,  ATOMIC, "rd = the word at rs1, and reserve it") \
    ROW(SC_W,      "sc.w",      0x1800202f, AMO, ATOMIC, "store rs2 at rs1 if still reserved; rd = 0 if so, else 1") \
    ROW(AMOSWAP_W, "amoswap.w", 0x0800202f, AMO, ATOMIC, "rd = the word at rs1; replace it with rs2") \
    ROW(AMOADD_W,  "amoadd.w",  0x0000202f, AMO, ATOMIC, "rd = the word at rs1; add rs2 to it") \
    ROW(AMOXOR_W,  "amoxor.w",  0x2000202f, AMO, ATOMIC, "rd = the word at rs1; xor rs2 into it") \
    ROW(AMOAND_W,  "amoand.w",  0x6000202f, AMO, ATOMIC, "rd = the word at rs1; and rs2 into it") \
    ROW(AMOOR_W,   "amoor.w",   0x4000202f, AMO, ATOMIC, "rd = the word at rs1; or rs2 into it") \
    ROW(AMOMIN_W,  "amomin.w",  0x8000202f, AMO, ATOMIC, "rd = the word at rs1; keep the smaller of it and rs2, signed") \
    ROW(AMOMAX_W,  "amomax.w",  0xa000202f, AMO, ATOMIC, "rd = the word at rs1; keep the larger of it and rs2, signed") \
    ROW(AMOMINU_W, "amominu.w", 0xc000202f, AMO, ATOMIC, "rd = the word at rs1; keep the smaller of it and rs2, unsigned") \
    ROW(AMOMAXU_W, "amomaxu.w", 0xe000202f, AMO, ATOMIC, "rd = the word at rs1; keep the larger of it and rs2, unsigned") \
    ROW(FLW, "flw", 0x00002007, FLOAD,  FLOAD,  "rd = the float at rs1 + offset") \
    ROW(FLD, "fld", 0x00003007, FLOAD,  FLOAD,  "rd = the double at rs1 + offset") \
    ROW(FSW, "fsw", 0x00002027, FSTORE, FSTORE, "store the float rs2 at rs1 + offset") \
    ROW(FSD, "fsd", 0x00003027, FSTORE, FSTORE, "store the double rs2 at rs1 + offset") \
    ISA_FUSED_ROWS(ROW, FMADD,  "fmadd",  0x00000043, "rd = rs1 * rs2 + rs3") \
    ISA_FUSED_ROWS(ROW, FMSUB,  "fmsub",  0x00000047, "rd = rs1 * rs2 - rs3") \
    ISA_FUSED_ROWS(ROW, FNMSUB, "fnmsub", 0x0000004b, "rd = -(rs1 * rs2) + rs3") \
    ISA_FUSED_ROWS(ROW, FNMADD, "fnmadd", 0x0000004f, "rd = -(rs1 * rs2) - rs3") \
    ROW(FMV_X_W,  "fmv.x.w",  0xe0000053, XF,  FMOVE, "rd = the bits of the float rs1") \
    ROW(FMV_W_X,  "fmv.w.x",  0xf0000053, FX,  FMOVE, "rd = the float whose bits are rs1") \
    ROW(FCVT_S_D, "fcvt.s.d", 0x40100053, FFM, FMISC, "rd = the double rs1, rounded to single precision") \
    ROW(FCVT_D_S, "fcvt.d.s", 0x42000053, FFM, FMISC, "rd = the float rs1, in double precision") \
    ISA_FLOAT_ROWS(ROW, S, "s", 0, "single precision") \
    ISA_FLOAT_ROWS(ROW, D, "d", 1, "double precision")

// Operand shapes: FORM(id, format, operands in source order, the bits that name the instruction).
// Each operand is a letter of the table in operands.c.
#define ISA_FORMS(FORM) \
    FORM(NONE,   'I', "",      0xffffffff) \
    FORM(REG,    'R', "dst",   0xfe00707f) \
    FORM(IMM,    'I', "dsi",   0x0000707f) \
    FORM(SHIFT,  'I', "dsh",   0xfe00707f) \
    FORM(UNARY,  'I', "ds",    0xfff0707f) \
    FORM(LOAD,   'I', "dl",    0x0000707f) \
    FORM(STORE,  'S', "tw",    0x0000707f) \
    FORM(BRANCH, 'B', "stb",   0x0000707f) \
    FORM(UPPER,  'U', "du",    0x0000007f) \
    FORM(JUMP,   'J', "dj",    0x0000007f) \
    FORM(FENCE,  'I', "f",     0x0000707f) \
    FORM(CSR,    'I', "dcs",   0x0000707f) \
    FORM(CSRI,   'I', "dcz",   0x0000707f) \
    FORM(LR,     'R', "da",    0xf9f0707f) \
    FORM(AMO,    'R', "dta",   0xf800707f) \
    FORM(FLOAD,  'I', "Dl",    0x0000707f) \
    FORM(FSTORE, 'S', "Tw",    0x0000707f) \
    FORM(FFFFM,  '4', "DSTRm", 0x0600007f) \
    FORM(FFFM,   'R', "DSTm",  0xfe00007f) \
    FORM(FFF,    'R', "DST",   0xfe00707f) \
    FORM(FFM,    'R', "DSm",   0xfff0007f) \
    FORM(XFF,    'R', "dST",   0xfe00707f) \
    FORM(XFM,    'R', "dSm",   0xfff0007f) \
    FORM(XF,     'R', "dS",    0xfff0707f) \
    FORM(FXM,    'R', "Dsm",   0xfff0007f) \
    FORM(FX,     'R', "Ds",    0xfff0707f)
// clang-format on
