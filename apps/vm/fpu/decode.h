// The fields and registers of a floating-point instruction.
#pragma once

#include "apps/vm/fpu.h"
#include "apps/vm/fpu/number.h"

// Bits 31 to 27, unless the instruction is fused.
typedef enum {
    FUNCTION_ADD,
    FUNCTION_SUBTRACT,
    FUNCTION_MULTIPLY,
    FUNCTION_DIVIDE,
    FUNCTION_SIGN,
    FUNCTION_MIN_MAX,
    FUNCTION_RESIZE = 8,
    FUNCTION_ROOT = 11,
    FUNCTION_COMPARE = 20,
    FUNCTION_TO_INTEGER = 24,
    FUNCTION_FROM_INTEGER = 26,
    FUNCTION_TO_BITS = 28, // and fclass
    FUNCTION_FROM_BITS = 30,
} Function;

// Where a register's number lies in the word.
typedef enum { FIELD_RD = 7, FIELD_RS1 = 15, FIELD_RS2 = 20, FIELD_RS3 = 27 } Field;

enum {
    WORD_NEGATE_ADDEND = 1 << 2,
    WORD_NEGATE_PRODUCT = 1 << 3,
    WORD_NOT_FUSED = 1 << 4,
    WORD_DOUBLE = 1 << 25
};

FPU_INLINE uint32_t field_of(uint32_t word, Field field) {
    return word >> field & 31;
}

FPU_INLINE uint32_t funct3_of(uint32_t word) {
    return word >> 12 & 7;
}

FPU_INLINE Rounding rounding_of(const Guest *guest, uint32_t word) {
    return funct3_of(word) == ROUND_DYNAMIC ? guest->csr.frm : funct3_of(word);
}

FPU_INLINE uint64_t operand(Format format, const Guest *guest, uint32_t word, Field field) {
    uint64_t bits = guest->f[field_of(word, field)];
    return format == DOUBLE ? bits : fpu_unbox(bits);
}

FPU_INLINE uint64_t negated_if(Format format, uint64_t bits, bool negate) {
    return bits ^ with_sign(format, 0, negate);
}

FPU_INLINE bool float_result(Format format, Guest *guest, uint32_t word, uint64_t bits) {
    guest->f[field_of(word, FIELD_RD)] = format == DOUBLE ? bits : fpu_box((uint32_t)bits);
    return true;
}

FPU_INLINE bool integer_result(Guest *guest, uint32_t word, uint32_t value) {
    guest->x[field_of(word, FIELD_RD)] = value;
    guest->x[REG_ZERO] = 0;
    return true;
}

// An integer that compares as the number does, for anything but NaN. Both zeros give 0.
FPU_INLINE int64_t rank_of(Format format, uint64_t bits) {
    int64_t negative = is_negative(format, bits);
    return ((int64_t)magnitude_of(format, bits) ^ -negative) + negative;
}

enum { COMPARE_LESS_OR_EQUAL, COMPARE_LESS, COMPARE_EQUAL };

// All that fpu_execute_soft does not finish itself.
bool fpu_execute_any(Guest *guest, uint32_t word);
