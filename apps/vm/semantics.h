// What the integer instructions compute, written once for every engine. `a` and `b` are uint32_t.
#pragma once

#include "apps/isa/isa.h"

#include <string.h>

// A call and its return cost QEMU more than most instructions do.
#define INLINE static inline __attribute__((always_inline))

INLINE uint32_t divide(uint32_t a, uint32_t b) {
    return b == 0 ? UINT32_MAX : b == UINT32_MAX ? -a : (uint32_t)((int32_t)a / (int32_t)b);
}

INLINE uint32_t remainder_of(uint32_t a, uint32_t b) {
    return b == 0 ? a : b == UINT32_MAX ? 0 : (uint32_t)((int32_t)a % (int32_t)b);
}

// Guest memory holds bytes of any type.
typedef uint16_t __attribute__((may_alias)) Half;
typedef uint32_t __attribute__((may_alias)) Word;

// clang-format off
// ROW(register form, immediate form, result)
#define PAIRED_OPS(ROW) \
    ROW(ADD,  ADDI,  a + b) \
    ROW(AND,  ANDI,  a & b) \
    ROW(OR,   ORI,   a | b) \
    ROW(XOR,  XORI,  a ^ b) \
    ROW(SLL,  SLLI,  a << (b & 31)) \
    ROW(SRL,  SRLI,  a >> (b & 31)) \
    ROW(SRA,  SRAI,  (uint32_t)((int32_t)a >> (b & 31))) \
    ROW(SLT,  SLTI,  (int32_t)a < (int32_t)b) \
    ROW(SLTU, SLTIU, a < b)

// ROW(instruction, result)
#define REGISTER_OPS(ROW) \
    ROW(SUB,    a - b) \
    ROW(MUL,    a * b) \
    ROW(MULH,   (uint32_t)((int64_t)(int32_t)a * (int32_t)b >> 32)) \
    ROW(MULHSU, (uint32_t)((int64_t)(int32_t)a * (int64_t)b >> 32)) \
    ROW(MULHU,  (uint32_t)((uint64_t)a * b >> 32)) \
    ROW(DIV,    divide(a, b)) \
    ROW(DIVU,   b ? a / b : UINT32_MAX) \
    ROW(REM,    remainder_of(a, b)) \
    ROW(REMU,   b ? a % b : a)

// ROW(instruction, whether it is taken)
#define BRANCH_OPS(ROW) \
    ROW(BEQ,  a == b) \
    ROW(BNE,  a != b) \
    ROW(BLT,  (int32_t)a < (int32_t)b) \
    ROW(BGE,  (int32_t)a >= (int32_t)b) \
    ROW(BLTU, a < b) \
    ROW(BGEU, a >= b)

// ROW(instruction, the type in memory, the type that it is extended from)
#define LOAD_OPS(ROW) \
    ROW(LB,  uint8_t, int8_t) \
    ROW(LBU, uint8_t, uint8_t) \
    ROW(LH,  Half,    int16_t) \
    ROW(LHU, Half,    uint16_t) \
    ROW(LW,  Word,    int32_t)

#define LOADED(type, extended, bytes) ((uint32_t)(int32_t)(extended)*(const type *)(bytes))

// ROW(instruction, the type in memory)
#define STORE_OPS(ROW) \
    ROW(SB, uint8_t) \
    ROW(SH, Half) \
    ROW(SW, Word)

// ROW(instruction, what replaces the word `a` in memory)
#define AMO_OPS(ROW) \
    ROW(AMOSWAP_W, b) \
    ROW(AMOADD_W,  a + b) \
    ROW(AMOXOR_W,  a ^ b) \
    ROW(AMOAND_W,  a & b) \
    ROW(AMOOR_W,   a | b) \
    ROW(AMOMIN_W,  (int32_t)a < (int32_t)b ? a : b) \
    ROW(AMOMAX_W,  (int32_t)a > (int32_t)b ? a : b) \
    ROW(AMOMINU_W, a < b ? a : b) \
    ROW(AMOMAXU_W, a > b ? a : b)

#define RESULT_CASE(op, result) case OP_##op: return result;
#define PAIRED_CASE(op, immediate_op, result) case OP_##op: RESULT_CASE(immediate_op, result)
// clang-format on

#define NAN_BOX 0xffffffff00000000u

// The result of an instruction of CLASS_ALU, CLASS_MUL or CLASS_DIV. An immediate form has no rs2
// and a register form no immediate, so `b` is always x[rs2] + imm.
INLINE uint32_t compute(unsigned op, uint32_t a, uint32_t b) {
    switch (op) {
        PAIRED_OPS(PAIRED_CASE)
        REGISTER_OPS(RESULT_CASE)
    default: return 0;
    }
}

INLINE bool is_taken(unsigned op, uint32_t a, uint32_t b) {
    switch (op) {
        BRANCH_OPS(RESULT_CASE)
    default: return false;
    }
}

// A branch or a plain jump to itself: once taken, only an interrupt can end it.
INLINE bool jumps_to_itself(const Insn *insn) {
    return insn->imm == 0 && (insn->kind == CLASS_BRANCH || (insn->op == OP_JAL && !insn->rd));
}
