// What the integer instructions compute, written once for every engine. `a` and `b` are uint32_t.
#pragma once

#include "apps/isa/isa.h"

#include <string.h>

// For the engines' inner loops: under QEMU, a call and its return cost more than most instructions.
#define INLINE static inline __attribute__((always_inline))

INLINE uint32_t divide(uint32_t a, uint32_t b) {
    return b == 0 ? UINT32_MAX : b == UINT32_MAX ? -a : (uint32_t)((int32_t)a / (int32_t)b);
}

INLINE uint32_t remainder_of(uint32_t a, uint32_t b) {
    return b == 0 ? a : b == UINT32_MAX ? 0 : (uint32_t)((int32_t)a % (int32_t)b);
}

INLINE uint32_t rotate_right(uint32_t a, uint32_t b) {
    return a >> (b & 31) | a << (-b & 31);
}

// 0xff for each byte that is not zero. Adding 0x7f to a byte's low bits carries into its top bit.
INLINE uint32_t nonzero_bytes(uint32_t a) {
    return (((((a & 0x7f7f7f7f) + 0x7f7f7f7f) | a) & 0x80808080) >> 7) * 0xff;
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

// Zba, Zbb and Zbs, in rows of the same two kinds.
#define PAIRED_BIT_OPS(ROW) \
    ROW(ROR,  RORI,  rotate_right(a, b)) \
    ROW(BCLR, BCLRI, a & ~(1u << (b & 31))) \
    ROW(BEXT, BEXTI, a >> (b & 31) & 1) \
    ROW(BINV, BINVI, a ^ 1u << (b & 31)) \
    ROW(BSET, BSETI, a | 1u << (b & 31))

#define SHIFTED_ADD_OPS(ROW) \
    ROW(SH1ADD, 2 * a + b) \
    ROW(SH2ADD, 4 * a + b) \
    ROW(SH3ADD, 8 * a + b)

#define OTHER_BIT_OPS(ROW) \
    ROW(ANDN,   a & ~b) \
    ROW(ORN,    a | ~b) \
    ROW(XNOR,   ~(a ^ b)) \
    ROW(CLZ,    a ? (uint32_t)__builtin_clz(a) : 32) \
    ROW(CTZ,    a ? (uint32_t)__builtin_ctz(a) : 32) \
    ROW(CPOP,   (uint32_t)__builtin_popcount(a)) \
    ROW(MAX,    (int32_t)a > (int32_t)b ? a : b) \
    ROW(MAXU,   a > b ? a : b) \
    ROW(MIN,    (int32_t)a < (int32_t)b ? a : b) \
    ROW(MINU,   a < b ? a : b) \
    ROW(SEXT_B, (uint32_t)(int32_t)(int8_t)a) \
    ROW(SEXT_H, (uint32_t)(int32_t)(int16_t)a) \
    ROW(ZEXT_H, a & 0xffff) \
    ROW(ROL,    rotate_right(a, -b)) \
    ROW(ORC_B,  nonzero_bytes(a)) \
    ROW(REV8,   __builtin_bswap32(a))

// ROW(instruction, whether it is taken)
#define BRANCH_OPS(ROW) \
    ROW(BNE,  a != b) \
    ROW(BEQ,  a == b) \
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

// The result of an instruction of CLASS_ALU, CLASS_BITS, CLASS_MUL or CLASS_DIV. An immediate form
// has no rs2 and a register form no immediate, so `b` is always x[rs2] + imm.
uint32_t compute_bits(unsigned op, uint32_t a, uint32_t b);

INLINE uint32_t compute(unsigned op, uint32_t a, uint32_t b) {
    switch (op) {
        PAIRED_OPS(PAIRED_CASE)
        REGISTER_OPS(RESULT_CASE)
    default: return compute_bits(op, a, b);
    }
}

// A chain of tests, which is quicker here than a jump through a table.
INLINE bool is_taken(unsigned op, uint32_t a, uint32_t b) {
#define BRANCH_TEST(branch, condition)                                                             \
    if (__builtin_expect(op == OP_##branch, 1))                                                    \
        return condition;
    BRANCH_OPS(BRANCH_TEST)
#undef BRANCH_TEST
    __builtin_unreachable();
}

INLINE uint32_t load_from(unsigned op, const uint8_t *bytes) {
#define LOAD_CASE(op, type, extended) RESULT_CASE(op, LOADED(type, extended, bytes))
    if (op == OP_LW)
        return *(const Word *)bytes;
    switch (op) {
        LOAD_OPS(LOAD_CASE)
    default: return 0;
    }
#undef LOAD_CASE
}

INLINE void store_to(unsigned size, uint8_t *bytes, uint32_t value) {
    if (size == 4)
        *(Word *)bytes = value;
    else if (size == 1)
        *bytes = (uint8_t)value;
    else
        *(Half *)bytes = (uint16_t)value;
}

// Guest memory keeps a double on any word, and a single has all ones above it in its register.
INLINE uint64_t load_float_from(unsigned size, const uint8_t *bytes) {
    const Word *words = (const Word *)bytes;
    return (size == 4 ? NAN_BOX : (uint64_t)words[1] << 32) | words[0];
}

INLINE void store_float_to(unsigned size, uint8_t *bytes, uint64_t value) {
    ((Word *)bytes)[0] = (uint32_t)value;
    if (size == 8)
        ((Word *)bytes)[1] = (uint32_t)(value >> 32);
}
