// The commonest instructions on ordinary numbers, rounded to nearest. Each is a leaf function that
// leaves everything else, untouched, to fpu_execute_any.
#include "apps/vm/fpu/decode.h"
#include "kernel/facts.h"

// QEMU links jumps directly only within a page, so each width's code starts one and stays in order.
#if __has_attribute(no_reorder)
#define HOT __attribute__((noinline, no_reorder, section(".text.fpu_hot")))
#else
#define HOT
#endif
#define STARTS_PAGE __attribute__((aligned(BOARD_CODE_PAGE_BYTES)))

FPU_INLINE bool finish(Format format, Guest *guest, uint32_t word, Number n) {
    if (!(n.significand >> POINT & rounds_to_normal(format, n)))
        return fpu_execute_any(guest, word);
    guest->csr.fflags |= is_inexact(format, n);
    return float_result(format, guest, word,
                        with_sign(format, rounded_magnitude(format, ROUND_EVEN, n), n.negative));
}

// Whether one operand is zero, and neither is infinite or NaN.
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
    unsigned less = (left < right) & (funct3_of(word) != COMPARE_EQUAL);
    unsigned equal = (left == right) & (funct3_of(word) != COMPARE_LESS);
    return integer_result(guest, word, less | equal);
}

FPU_INLINE bool inject_sign(Format format, Guest *guest, uint32_t word) {
    enum { COPY, NEGATE, XOR };
    uint64_t a = operand(format, guest, word, FIELD_RS1),
             b = operand(format, guest, word, FIELD_RS2);
    bool flip = funct3_of(word) == XOR ? is_negative(format, a) : funct3_of(word) == NEGATE;
    return float_result(format, guest, word,
                        with_sign(format, magnitude_of(format, a), is_negative(format, b) != flip));
}

// clang-format off
#define OPERATIONS(X) X(add) X(multiply) X(fused) X(compare) X(inject_sign) X(divide) X(convert)
#define DECLARE(name) static Operation name##_double, name##_single;
#define DEFINE(name, width, format) \
    static HOT bool name##_##width(Guest *guest, uint32_t word) { return name(format, guest, word); }
#define DEFINE_DOUBLE(name) DEFINE(name, double, DOUBLE)
#define DEFINE_SINGLE(name) DEFINE(name, single, SINGLE)
#define CALL(name) (format == DOUBLE ? name##_double(guest, word) : name##_single(guest, word))
// clang-format on

typedef bool Operation(Guest *guest, uint32_t word);
static Operation execute_single;
OPERATIONS(DECLARE)

// A chain of tests, since a jump through a table is slow under QEMU.
FPU_INLINE bool dispatch(Format format, Guest *guest, uint32_t word) {
    Function function = word >> 27;
    bool nearest = rounding_of(guest, word) == ROUND_EVEN;
    if (!(word & WORD_NOT_FUSED))
        return nearest ? CALL(fused) : fpu_execute_any(guest, word);
    if (nearest && function <= FUNCTION_MULTIPLY)
        return function == FUNCTION_MULTIPLY ? CALL(multiply) : CALL(add);
    if (function == FUNCTION_COMPARE)
        return CALL(compare);
    if (nearest && function == FUNCTION_DIVIDE)
        return CALL(divide);
    if (nearest && function == FUNCTION_FROM_INTEGER)
        return CALL(convert);
    return function == FUNCTION_SIGN ? CALL(inject_sign) : fpu_execute_any(guest, word);
}

HOT STARTS_PAGE bool fpu_execute_soft(Guest *guest, uint32_t word) {
    return word & WORD_DOUBLE ? dispatch(DOUBLE, guest, word) : execute_single(guest, word);
}

OPERATIONS(DEFINE_DOUBLE)

static HOT STARTS_PAGE bool execute_single(Guest *guest, uint32_t word) {
    return dispatch(SINGLE, guest, word);
}

OPERATIONS(DEFINE_SINGLE)
