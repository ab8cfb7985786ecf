// Floating point in full: zeros, subnormals, infinities, NaNs, every rounding mode and every flag.
#include "apps/vm/fpu/decode.h"

typedef struct Context {
    Format format;
    Rounding mode;
    uint8_t *flags;
} Context;

FPU_INLINE bool is_infinite(Format format, uint64_t bits) {
    return magnitude_of(format, bits) == infinity_bits(format);
}

FPU_INLINE bool is_signaling(Format format, uint64_t bits) {
    return is_nan(format, bits) && !(bits & quiet_bit(format));
}

FPU_INLINE uint64_t not_a_number(Context c, bool invalid) {
    *c.flags |= invalid ? FLAG_INVALID : 0;
    return infinity_bits(c.format) | quiet_bit(c.format);
}

// A result is tiny if it would be below the normal range after rounding with an unbounded exponent.
static uint64_t round_small(Format format, Rounding mode, Number n, uint8_t *flags) {
    int32_t lowest = 1 - bias_of(format);
    Number raised = {n.significand, lowest, n.negative};
    bool tiny = n.exponent < lowest - 1 || rounded_magnitude(format, mode, raised) >> format < 2;
    raised.significand = shift_right_sticky(n.significand, (uint32_t)(lowest - n.exponent));
    if (is_inexact(format, raised))
        *flags |= FLAG_INEXACT | (tiny ? FLAG_UNDERFLOW : 0);
    return rounded_magnitude(format, mode, raised);
}

static uint64_t round_large(Format format, Rounding mode, Number n, uint8_t *flags) {
    if (n.exponent <= bias_of(format) &&
        rounded_magnitude(format, mode, n) < infinity_bits(format)) {
        *flags |= is_inexact(format, n);
        return rounded_magnitude(format, mode, n);
    }
    *flags |= FLAG_OVERFLOW | FLAG_INEXACT;
    bool toward_zero = !rounding_increment(mode, n.negative, 0, 2);
    return infinity_bits(format) - toward_zero;
}

uint64_t fpu_round(Format format, Rounding mode, const Number *number, uint8_t *flags) {
    uint64_t magnitude = number->exponent > -bias_of(format)
                             ? round_large(format, mode, *number, flags)
                             : round_small(format, mode, *number, flags);
    return with_sign(format, magnitude, number->negative);
}

FPU_INLINE uint64_t rounded(Context c, Number n) {
    if (!rounds_to_normal(c.format, n))
        return fpu_round(c.format, c.mode, &(Number){n.significand, n.exponent, n.negative},
                         c.flags);
    *c.flags |= is_inexact(c.format, n);
    return with_sign(c.format, rounded_magnitude(c.format, c.mode, n), n.negative);
}

// The zero that x + (-x) gives. Its sign depends on the rounding mode.
FPU_INLINE uint64_t cancelled(Context c) {
    return with_sign(c.format, 0, c.mode == ROUND_DOWN);
}

// The result of a * b + c when an operand is infinite or NaN.
FPU_INLINE uint64_t unbounded_sum(Context c, uint64_t a, uint64_t b, uint64_t addend) {
    Format f = c.format;
    bool infinite = is_infinite(f, a) || is_infinite(f, b);
    uint64_t product = with_sign(f, infinity_bits(f), is_negative(f, a ^ b));
    if (infinite && (is_zero(f, a) || is_zero(f, b)))
        return not_a_number(c, true);
    if (is_nan(f, a) || is_nan(f, b) || is_nan(f, addend))
        return not_a_number(c, is_signaling(f, a) || is_signaling(f, b) || is_signaling(f, addend));
    if (!infinite)
        return addend;
    return addend == (product ^ sign_bit(f)) ? not_a_number(c, true) : product;
}

FPU_INLINE uint64_t multiply_add(Context c, uint64_t a, uint64_t b, uint64_t addend) {
    Format f = c.format;
    if (!is_finite(f, a) || !is_finite(f, b) || !is_finite(f, addend))
        return unbounded_sum(c, a, b, addend);
    if (is_zero(f, a) || is_zero(f, b))
        return is_zero(f, addend) && is_negative(f, a ^ b ^ addend) ? cancelled(c) : addend;
    Number x = unpack(f, a), y = unpack(f, b);
    Number sum = is_zero(f, addend) ? number_multiply(x, y)
                                    : number_multiply_add(f, x, y, unpack(f, addend));
    return sum.significand ? rounded(c, sum) : cancelled(c);
}

// One routine serves all three: a sum is done as a * 1 + b, and a product as a * b + a zero whose
// sign cannot change the result.
FPU_INLINE uint64_t arithmetic(Context c, const Guest *guest, uint32_t word, uint64_t a,
                               uint64_t b) {
    Format f = c.format;
    uint64_t addend = (a ^ b) & sign_bit(f);
    if (!(word & WORD_NOT_FUSED)) {
        a = negated_if(f, a, word & WORD_NEGATE_PRODUCT);
        addend = negated_if(f, operand(f, guest, word, FIELD_RS3), word & WORD_NEGATE_ADDEND);
    } else if (word >> 27 != FUNCTION_MULTIPLY) {
        addend = negated_if(f, b, word >> 27 == FUNCTION_SUBTRACT);
        b = (uint64_t)bias_of(f) << f;
    }
    return multiply_add(c, a, b, addend);
}

FPU_INLINE uint64_t divide(Context c, uint64_t a, uint64_t b) {
    Format f = c.format;
    if (is_finite(f, a) && is_finite(f, b) && !is_zero(f, a) && !is_zero(f, b))
        return rounded(c, number_divide(f, unpack(f, a), unpack(f, b)));
    if (is_nan(f, a) || is_nan(f, b))
        return not_a_number(c, is_signaling(f, a) || is_signaling(f, b));
    if (magnitude_of(f, a) == magnitude_of(f, b))
        return not_a_number(c, true);
    if (is_zero(f, b) && is_finite(f, a))
        *c.flags |= FLAG_DIVIDE_BY_ZERO;
    return with_sign(f, is_zero(f, b) || is_infinite(f, a) ? infinity_bits(f) : 0,
                     is_negative(f, a ^ b));
}

FPU_INLINE uint64_t square_root(Context c, uint64_t a) {
    Format f = c.format;
    if (is_zero(f, a) || a == infinity_bits(f))
        return a;
    if (is_nan(f, a) || is_negative(f, a))
        return not_a_number(c, !is_nan(f, a) || is_signaling(f, a));
    return rounded(c, number_root(f, unpack(f, a)));
}

FPU_INLINE uint64_t min_or_max(Context c, uint64_t a, uint64_t b, bool max) {
    Format f = c.format;
    if (is_nan(f, a) || is_nan(f, b)) {
        uint64_t nan = not_a_number(c, is_signaling(f, a) || is_signaling(f, b));
        return !is_nan(f, a) ? a : !is_nan(f, b) ? b : nan;
    }
    bool less = is_negative(f, a ^ b) ? is_negative(f, a) : rank_of(f, a) < rank_of(f, b);
    return less != max ? a : b;
}

FPU_INLINE uint64_t resize(Context c, Format from, uint64_t a) {
    if (is_nan(from, a))
        return not_a_number(c, is_signaling(from, a));
    if (is_zero(from, a) || is_infinite(from, a))
        return with_sign(c.format, is_zero(from, a) ? 0 : infinity_bits(c.format),
                         is_negative(from, a));
    return rounded(c, unpack(from, a));
}

FPU_INLINE uint64_t from_integer(Context c, uint32_t value, bool is_unsigned) {
    return value ? rounded(c, unpack_integer(value, is_unsigned)) : 0;
}

FPU_INLINE uint32_t to_integer(Context c, uint64_t a, bool is_unsigned) {
    enum { FRACTION = POINT - 31 };
    if (is_zero(c.format, a))
        return 0;
    Number n = unpack(c.format, a);
    bool negative = n.negative && !is_nan(c.format, a);
    uint32_t largest = is_unsigned ? (negative ? 0 : UINT32_MAX) : (uint32_t)INT32_MAX + negative;
    uint64_t fixed = shift_right_sticky(n.significand, (uint32_t)(31 - n.exponent));
    uint64_t whole = (fixed + rounding_increment(c.mode, negative, fixed, FRACTION)) >> FRACTION;
    if (n.exponent > 31 || whole > largest) {
        *c.flags |= FLAG_INVALID;
        return largest;
    }
    *c.flags |= fixed << (64 - FRACTION) != 0;
    return (uint32_t)(negative ? -whole : whole);
}

FPU_INLINE uint32_t classify(Format format, uint64_t a) {
    if (is_nan(format, a))
        return is_signaling(format, a) ? 1u << 8 : 1u << 9;
    int size = is_zero(format, a) ? 0 : is_infinite(format, a) ? 3 : 1 + is_normal(format, a);
    return 1u << (is_negative(format, a) ? 3 - size : 4 + size);
}

// Only a comparison with NaN comes here.
FPU_INLINE uint32_t unordered(Context c, uint64_t a, uint64_t b, bool quiet) {
    not_a_number(c, !quiet || is_signaling(c.format, a) || is_signaling(c.format, b));
    return 0;
}

FPU_INLINE uint64_t compute_float(Context c, const Guest *guest, uint32_t word, uint64_t a,
                                  uint64_t b) {
    Format other = c.format == DOUBLE ? SINGLE : DOUBLE;
    uint32_t integer = guest->x[field_of(word, FIELD_RS1)];
    switch (word & WORD_NOT_FUSED ? word >> 27 : FUNCTION_ADD) {
    case FUNCTION_DIVIDE: return divide(c, a, b);
    case FUNCTION_ROOT: return square_root(c, a);
    case FUNCTION_MIN_MAX: return min_or_max(c, a, b, funct3_of(word));
    case FUNCTION_RESIZE: return resize(c, other, operand(other, guest, word, FIELD_RS1));
    case FUNCTION_FROM_INTEGER: return from_integer(c, integer, field_of(word, FIELD_RS2));
    case FUNCTION_FROM_BITS: return integer;
    default: return arithmetic(c, guest, word, a, b);
    }
}

FPU_INLINE bool execute(Context c, Guest *guest, uint32_t word) {
    uint64_t a = operand(c.format, guest, word, FIELD_RS1),
             b = operand(c.format, guest, word, FIELD_RS2);
    switch (word & WORD_NOT_FUSED ? word >> 27 : FUNCTION_ADD) {
    case FUNCTION_COMPARE:
        return integer_result(guest, word, unordered(c, a, b, funct3_of(word) == COMPARE_EQUAL));
    case FUNCTION_TO_INTEGER:
        return integer_result(guest, word, to_integer(c, a, field_of(word, FIELD_RS2)));
    case FUNCTION_TO_BITS:
        return integer_result(guest, word,
                              funct3_of(word) ? classify(c.format, a)
                                              : (uint32_t)guest->f[field_of(word, FIELD_RS1)]);
    default: return float_result(c.format, guest, word, compute_float(c, guest, word, a, b));
    }
}

// Where funct3 is no rounding mode it is below 3, so one check serves all instructions.
bool fpu_execute_any(Guest *guest, uint32_t word) {
    Rounding mode = rounding_of(guest, word);
    if (mode > ROUND_AWAY)
        return guest_raise(guest, CAUSE_ILLEGAL, word, "the rounding mode is a reserved one");
    if (word & WORD_DOUBLE)
        return execute((Context){DOUBLE, mode, &guest->csr.fflags}, guest, word);
    return execute((Context){SINGLE, mode, &guest->csr.fflags}, guest, word);
}
