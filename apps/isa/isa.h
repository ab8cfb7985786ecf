// RV32IMAFDC, Zicsr, Zba, Zbb and Zbs: names, encoding, decoding and disassembly.
#pragma once

#include "apps/isa/table.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ISA_OP(id, ...) OP_##id,
typedef enum { OP_ILLEGAL, ISA_TABLE(ISA_OP) OP_COUNT } Op;

#define ISA_FORM(id, ...) FORM_##id,
typedef enum { ISA_FORMS(ISA_FORM) FORM_COUNT } Form;

// What kind of work an instruction is. For a float class, bit 25 of the word means double.
typedef enum {
    CLASS_ALU,
    CLASS_UPPER,
    CLASS_BITS, // Zba, Zbb and Zbs: like CLASS_ALU, but a board's own CPU may lack them
    CLASS_MUL,
    CLASS_DIV,
    CLASS_BRANCH,
    CLASS_JUMP,
    CLASS_LOAD,
    CLASS_STORE,
    CLASS_FLOAD,
    CLASS_FSTORE,
    CLASS_ATOMIC,
    CLASS_FENCE,
    CLASS_CSR,
    CLASS_SYSTEM,
    CLASS_FADD,
    CLASS_FMUL,
    CLASS_FDIV,
    CLASS_FMISC,
    CLASS_FMOVE,
    CLASS_COUNT
} InsnClass;

enum { ISA_MNEMONIC_SIZE = 12 };

typedef struct OpInfo {
    char mnemonic[ISA_MNEMONIC_SIZE]; // padded with NULs, so that the assembler compares words
    const char *meaning;
    uint32_t match, mask;
    uint8_t form, kind; // Form, InsnClass
} OpInfo;

typedef struct FormInfo {
    const char *operands; // one letter each, see isa_operand
    char format;          // R, I, S, B, U, J, or 4 for R4
} FormInfo;

// What may be written as an operand.
typedef enum {
    TAKES_REGISTER,
    TAKES_FLOAT_REGISTER,
    TAKES_MEMORY, // offset(register)
    TAKES_BASE,   // (register)
    TAKES_IMMEDIATE,
    TAKES_SHIFT,
    TAKES_UPPER,
    TAKES_BRANCH,
    TAKES_JUMP,
    TAKES_CSR,
    TAKES_FIVE_BITS,
    TAKES_ROUNDING, // may be left out
    TAKES_FENCE_SET,
    // Only pseudo-instructions have these.
    TAKES_VALUE,
    TAKES_ADDRESS,
    TAKES_SHORT_CONSTANT, // known when it is read, no label, and within 12 bits
    TAKES_CONSTANT,       // the same, of any size
} Takes;

// The lowest bit of each field of a word.
enum { AT_RD = 7, AT_FUNCT3 = 12, AT_RS1 = 15, AT_RS2 = 20, AT_IMM = 20, AT_RS3 = 27 };

typedef struct OperandInfo {
    const char *name;     // in a form: "rd"
    const char *expected; // in an error: "an integer register"
    uint8_t takes;        // Takes
    uint8_t at, also_at;  // the fields that its register or small number goes into; 0 for none
} OperandInfo;

extern const OperandInfo isa_operands['z' - 'A' + 1];

static inline const OperandInfo *isa_operand(char letter) {
    return &isa_operands[letter - 'A'];
}

static inline bool isa_operand_has_register(const OperandInfo *operand) {
    return operand->takes == TAKES_REGISTER || operand->takes == TAKES_FLOAT_REGISTER ||
           operand->takes == TAKES_MEMORY || operand->takes == TAKES_BASE;
}

extern const OpInfo isa_ops[OP_COUNT];
extern const FormInfo isa_forms[FORM_COUNT];

// Registers as one numbering: x0 to x31, then f0 to f31.
enum { REG_ZERO, REG_RA, REG_SP, REG_GP, REG_TP, REG_T0, REG_T1, REG_T2, REG_S0, REG_S1 };
enum { REG_A0 = 10, REG_A1, REG_A2, REG_A3, REG_A4, REG_A5, REG_A6, REG_A7 };
enum { REG_F0 = 32, REG_FA0 = 42, REG_COUNT = 64 };

// A decoded instruction. Registers use the numbering above, and are 0 where there is none.
typedef struct Insn {
    uint32_t word;    // a compressed instruction is given as the word that it stands for
    int32_t imm;      // sign-extended and in place (lui: already shifted); a CSR's number
    uint8_t op, kind; // Op, InsnClass
    uint8_t rd, rs1, rs2, rs3;
    uint8_t size;   // 2 or 4 bytes
    uint8_t access; // how many bytes it loads or stores at x[rs1] + imm, else 0
} Insn;

// `bits` is the next four bytes of code; if it starts a compressed instruction, the upper half is
// ignored. Anything unknown gives OP_ILLEGAL.
Insn isa_decode(uint32_t bits);

// For isa_decode: fills in the immediate and the registers from insn->word.
void isa_decode_operands(Insn *insn, Form form);

// The 32-bit word that a compressed instruction stands for, or 0.
uint32_t isa_expand(uint16_t half);

// The other way. `group` has the quadrant and funct3 of the instruction wanted. False if none fits.
enum { ISA_GROUP_MASK = 0xe003 };
bool isa_compress(uint32_t word, uint16_t group, uint16_t *half);

// The low five bits of each register are used. rs3, a rounding mode and aq/rl are ORed in after.
uint32_t isa_encode(Op op, unsigned rd, unsigned rs1, unsigned rs2, int32_t imm);

// The register that such an operand of a word names, in the numbering above.
static inline unsigned isa_operand_register(const OperandInfo *operand, uint32_t word) {
    return (word >> operand->at & 31) + (operand->takes == TAKES_FLOAT_REGISTER ? REG_F0 : 0);
}

// An immediate scattered into the bits of a format (I, S, B, U or J), and gathered back.
static inline uint32_t isa_place_immediate(char format, int32_t imm) {
    uint32_t v = (uint32_t)imm;
    switch (format) {
    case 'I': return v << 20;
    case 'S': return (v >> 5) << 25 | (v & 31) << 7;
    case 'B': return (v >> 12) << 31 | (v >> 5 & 63) << 25 | (v & 30) << 7 | (v >> 11 & 1) << 7;
    case 'U': return v & 0xfffff000;
    case 'J': return (v >> 20) << 31 | (v & 0x7fe) << 20 | (v >> 11 & 1) << 20 | (v & 0xff000);
    default: return 0;
    }
}

static inline __attribute__((always_inline)) int32_t isa_immediate(char format, uint32_t word) {
    uint32_t top = (uint32_t)((int32_t)word >> 20);
    uint32_t sign = (uint32_t)((int32_t)word >> 31);
    switch (format) {
    case 'I': return (int32_t)top;
    case 'S': return (int32_t)((top & ~31u) | (word >> 7 & 31));
    case 'B': return (int32_t)(sign << 12 | (word & 0x80) << 4 | (top & 0x7e0) | (word >> 7 & 30));
    case 'U': return (int32_t)(word & 0xfffff000);
    case 'J': return (int32_t)(sign << 20 | (word & 0xff000) | (top & 1) << 11 | (top & 0x7fe));
    default: return 0;
    }
}

// Writes the real instruction, never a pseudo-instruction, with targets as absolute addresses.
enum { ISA_TEXT_SIZE = 48 };
void isa_disassemble(char text[ISA_TEXT_SIZE], const Insn *insn, uint32_t pc);

// Look-ups ignore case and give -1 for an unknown name.
extern const char isa_register_names[REG_COUNT][5];
int isa_find_register(const char *name, size_t length); // ABI names, fp, xN and fN
extern const char *const isa_rounding_names[8];         // NULL where reserved
int isa_find_csr(const char *name, size_t length);
const char *isa_csr_name(uint32_t number); // or NULL
