// The commonest instructions on ordinary numbers, rounded to nearest. Each is a leaf function that
// leaves everything else, untouched, to fpu_execute_any.
#include "apps/vm/fpu/decode.h"
#include "kernel/limits.h"

// QEMU links jumps directly only within a page, so this file's code starts one.
#define HOT __attribute__((noinline, no_reorder, section(".text.fpu_hot")))
#define STARTS_PAGE __attribute__((aligned(BY_RAM(4, 4, 4096))))

#define BY_WIDTH(name)                                                                             \
    (word & WORD_DOUBLE ? name##_double(guest, word) : name##_single(guest, word))

typedef bool Operation(Guest *guest, uint32_t word);
static Operation add_double, add_single, multiply_double, multiply_single, compare_double,
    compare_single, inject_sign_double, inject_sign_single, fused_double, fused_single,
    divide_double, divide_single, convert_double, convert_single;

// Tests, not a table: an indirect jump is costly too.
HOT STARTS_PAGE bool fpu_execute(Guest *guest, uint32_t word) {
    Function function = word >> 27;
    bool nearest = rounding_of(guest, word) == ROUND_EVEN;
    if (!(word & WORD_NOT_FUSED))
        return nearest ? BY_WIDTH(fused) : fpu_execute_any(guest, word);
    if (nearest && function <= FUNCTION_MULTIPLY)
        return function == FUNCTION_MULTIPLY ? BY_WIDTH(multiply) : BY_WIDTH(add);
    if (function == FUNCTION_COMPARE)
        return BY_WIDTH(compare);
    if (nearest && function == FUNCTION_DIVIDE)
        return BY_WIDTH(divide);
    if (nearest && function == FUNCTION_FROM_INTEGER)
        return BY_WIDTH(convert);
    return function == FUNCTION_SIGN ? BY_WIDTH(inject_sign) : fpu_execute_any(guest, word);
}

FPU_INLINE bool finish(Format format, Guest *guest, uint32_t word, Number n) {
    if (!(n.significand >> POINT & rounds_to_normal(format, n)))
        return fpu_execute_any(guest, word);
    guest->csr.fflags |= is_inexact(format, n);
    return float_result(format, guest, word,
                        with_sign(format, rounded_magnitude(format, ROUND_EVEN, n), n.negative));
}

// One is zero, and neither is infinite or NaN.
FPU_INLINE bool zero_and_plain(Format format, uint64_t a, uint64_t b) {
    return (is_zero(format, a) && is_finite(format, b)) ||
           (is_zero(format, b) && is_finite(format, a));
}

FPU_INLINE bool add(Format format, Guest *guest, uint32_t word) {
    uint64_t a = operand(format, guest, word, FIELD_RS1);
    uint64_t b = negated_if(format, operand(format, guest, word, FIELD_RS2), word >> 27);
    if (is_normal(format, a) && is_normal(format, b))
        return finish(format, guest, word,
                      number_add(unpack_normal(format, a), unpack_normal(format, b)));
    if (!zero_and_plain(format, a, b))
        return fpu_execute_any(guest, word);
    return float_result(format, guest, word,
                        !is_zero(format, a)   ? a
                        : !is_zero(format, b) ? b
                                              : a & b);
}

FPU_INLINE bool multiply(Format format, Guest *guest, uint32_t word) {
    uint64_t a = operand(format, guest, word, FIELD_RS1),
             b = operand(format, guest, word, FIELD_RS2);
    if (is_normal(format, a) && is_normal(format, b))
        return finish(format, guest, word,
                      number_multiply(unpack_normal(format, a), unpack_normal(format, b)));
    if (!zero_and_plain(format, a, b))
        return fpu_execute_any(guest, word);
    return float_result(format, guest, word, (a ^ b) & sign_bit(format));
}

FPU_INLINE bool divide(Format format, Guest *guest, uint32_t word) {
    uint64_t a = operand(format, guest, word, FIELD_RS1),
             b = operand(format, guest, word, FIELD_RS2);
    if (!is_normal(format, a) || !is_normal(format, b))
        return fpu_execute_any(guest, word);
    return finish(format, guest, word,
                  number_divide(format, unpack_normal(format, a), unpack_normal(format, b)));
}

FPU_INLINE bool convert(Format format, Guest *guest, uint32_t word) {
    uint32_t value = guest->x[field_of(word, FIELD_RS1)];
    return value ? finish(format, guest, word, unpack_integer(value, field_of(word, FIELD_RS2)))
                 : float_result(format, guest, word, 0);
}

FPU_INLINE bool fused(Format format, Guest *guest, uint32_t word) {
    uint64_t a =
        negated_if(format, operand(format, guest, word, FIELD_RS1), word & WORD_NEGATE_PRODUCT);
    uint64_t b = operand(format, guest, word, FIELD_RS2);
    uint64_t c =
        negated_if(format, operand(format, guest, word, FIELD_RS3), word & WORD_NEGATE_ADDEND);
    if (!is_normal(format, a) || !is_normal(format, b) || !is_normal(format, c))
        return fpu_execute_any(guest, word);
    return finish(format, guest, word,
                  number_multiply_add(format, unpack_normal(format, a), unpack_normal(format, b),
                                      unpack_normal(format, c)));
}

FPU_INLINE bool compare(Format format, Guest *guest, uint32_t word) {
    uint64_t a = operand(format, guest, word, FIELD_RS1),
             b = operand(format, guest, word, FIELD_RS2);
    if (is_nan(format, a) || is_nan(format, b))
        return fpu_execute_any(guest, word);
    int64_t left = rank_of(format, a), right = rank_of(format, b);
    return integer_result(guest, word,
                          ((left < right) & (funct3_of(word) != COMPARE_EQUAL)) |
                              ((left == right) & (funct3_of(word) != COMPARE_LESS)));
}

FPU_INLINE bool inject_sign(Format format, Guest *guest, uint32_t word) {
    enum { COPY, NEGATE, XOR };
    uint64_t a = operand(format, guest, word, FIELD_RS1),
             b = operand(format, guest, word, FIELD_RS2);
    bool flip = funct3_of(word) == XOR ? is_negative(format, a) : funct3_of(word) == NEGATE;
    return float_result(format, guest, word,
                        with_sign(format, magnitude_of(format, a), is_negative(format, b) != flip));
}

#define FOR_BOTH_WIDTHS(name)                                                                      \
    static HOT bool name##_double(Guest *guest, uint32_t word) {                                   \
        return name(DOUBLE, guest, word);                                                          \
    }                                                                                              \
    static HOT bool name##_single(Guest *guest, uint32_t word) {                                   \
        return name(SINGLE, guest, word);                                                          \
    }

FOR_BOTH_WIDTHS(add)
FOR_BOTH_WIDTHS(multiply)
FOR_BOTH_WIDTHS(compare)
FOR_BOTH_WIDTHS(inject_sign)
FOR_BOTH_WIDTHS(fused)
FOR_BOTH_WIDTHS(divide)
FOR_BOTH_WIDTHS(convert)
