// Binary floating-point formats, and arithmetic on finite numbers that are not zero. All of it is
// inline: with a constant Format, each width gets code of its own from this one source.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FPU_INLINE static inline __attribute__((always_inline))

// A format is named by its number of fraction bits.
typedef enum { SINGLE = 23, DOUBLE = 52 } Format;

typedef enum {
    ROUND_EVEN,
    ROUND_ZERO,
    ROUND_DOWN,
    ROUND_UP,
    ROUND_AWAY,
    ROUND_DYNAMIC = 7
} Rounding;

enum {
    FLAG_INEXACT = 1,
    FLAG_UNDERFLOW = 2,
    FLAG_OVERFLOW = 4,
    FLAG_DIVIDE_BY_ZERO = 8,
    FLAG_INVALID = 16
};

enum { POINT = 62 };

// The value is significand * 2^(exponent - POINT), with bit POINT the highest that is set. Bit 0 is
// sticky: it also stands for any bits that were lost below it. A difference may be 0.
typedef struct Number {
    uint64_t significand;
    int32_t exponent;
    bool negative;
} Number;

// The same with 64 more bits, for a product that is yet to be added to.
typedef struct Wide {
    Number high;
    uint64_t low;
} Wide;

FPU_INLINE int32_t bias_of(Format format) {
    return format == DOUBLE ? 1023 : 127;
}

FPU_INLINE uint64_t sign_bit(Format format) {
    return UINT64_C(1) << (format == DOUBLE ? 63 : 31);
}

FPU_INLINE uint64_t infinity_bits(Format format) {
    return (uint64_t)(2 * bias_of(format) + 1) << format;
}

FPU_INLINE uint64_t quiet_bit(Format format) {
    return UINT64_C(1) << (format - 1);
}

FPU_INLINE uint64_t magnitude_of(Format format, uint64_t bits) {
    return bits & (sign_bit(format) - 1);
}

FPU_INLINE bool is_negative(Format format, uint64_t bits) {
    return bits & sign_bit(format);
}

FPU_INLINE uint64_t with_sign(Format format, uint64_t magnitude, bool negative) {
    return magnitude | negative * sign_bit(format);
}

FPU_INLINE uint32_t exponent_field(Format format, uint64_t bits) {
    return (uint32_t)(magnitude_of(format, bits) >> format);
}

FPU_INLINE bool is_normal(Format format, uint64_t bits) {
    return exponent_field(format, bits) - 1 < 2 * (uint32_t)bias_of(format);
}

FPU_INLINE bool is_zero(Format format, uint64_t bits) {
    return !magnitude_of(format, bits);
}

FPU_INLINE bool is_finite(Format format, uint64_t bits) {
    return exponent_field(format, bits) <= 2 * (uint32_t)bias_of(format);
}

FPU_INLINE bool is_nan(Format format, uint64_t bits) {
    return magnitude_of(format, bits) > infinity_bits(format);
}

// __builtin_clz would be a call, and under an emulator calls and branches cost more than this.
FPU_INLINE int leading_zeros(uint64_t value) {
    int count = value >> 32 ? 0 : 32;
    uint32_t word = (uint32_t)(count ? value : value >> 32);
#pragma GCC unroll 5
    for (int level = 4; level >= 0; level--) {
        int shift = (word >> (32 - (1 << level)) == 0) << level;
        word <<= shift;
        count += shift;
    }
    return count;
}

FPU_INLINE uint64_t shift_right_sticky(uint64_t value, uint32_t count) {
    if (count > 63)
        return value != 0;
    return value >> count | (value >> count << count != value);
}

// Normalises a number whose highest bit is at POINT or below, by shifting it up.
FPU_INLINE Number normalized(Number n) {
    if (n.significand >> POINT)
        return n;
    int shift = leading_zeros(n.significand) - 1;
    return (Number){n.significand << shift, n.exponent - shift, n.negative};
}

// Normalises one whose highest bit is at POINT or, after a carry, just above.
FPU_INLINE Number carried(Number n) {
    uint64_t carry = n.significand >> 63;
    return (Number){carry ? n.significand >> 1 | (n.significand & 1) : n.significand,
                    n.exponent + (int32_t)carry, n.negative};
}

FPU_INLINE Number unpack_normal(Format format, uint64_t bits) {
    return (Number){(bits << (63 - format) | UINT64_C(1) << 63) >> 1,
                    (int32_t)exponent_field(format, bits) - bias_of(format),
                    is_negative(format, bits)};
}

FPU_INLINE Number unpack(Format format, uint64_t bits) {
    if (exponent_field(format, bits))
        return unpack_normal(format, bits);
    return normalized((Number){magnitude_of(format, bits) << (POINT - format), 1 - bias_of(format),
                               is_negative(format, bits)});
}

// For any but 0.
FPU_INLINE Number unpack_integer(uint32_t value, bool is_unsigned) {
    bool negative = !is_unsigned && value >> 31;
    uint64_t magnitude = negative ? -value : value;
    return normalized((Number){magnitude << (POINT - 31), 31, negative});
}

// What to add to a value, before its low `dropped` bits are cut off, to round it.
FPU_INLINE uint64_t rounding_increment(Rounding mode, bool negative, uint64_t value, int dropped) {
    uint64_t half = UINT64_C(1) << (dropped - 1);
    if (mode == ROUND_EVEN)
        return half - 1 + (value >> dropped & 1);
    if (mode == ROUND_AWAY)
        return half;
    return mode == (negative ? ROUND_DOWN : ROUND_UP) ? 2 * half - 1 : 0;
}

// Whether a number is sure to round to a normal one.
FPU_INLINE bool rounds_to_normal(Format format, Number n) {
    return (uint32_t)(n.exponent + bias_of(format) - 1) < 2 * (uint32_t)bias_of(format) - 1;
}

FPU_INLINE bool is_inexact(Format format, Number n) {
    return n.significand << (64 - POINT + format);
}

// The significand is added to the exponent field, not masked in. So its leading bit counts as one
// more in the exponent, and a carry out of rounding raises the exponent with no test.
FPU_INLINE uint64_t rounded_magnitude(Format format, Rounding mode, Number n) {
    int dropped = POINT - format;
    uint64_t sum = n.significand + rounding_increment(mode, n.negative, n.significand, dropped);
    return ((uint64_t)(n.exponent + bias_of(format) - 1) << format) + (sum >> dropped);
}

// Rounds a number of any size, and adds to the flags.
uint64_t fpu_round(Format format, Rounding mode, const Number *number, uint8_t *flags);

FPU_INLINE bool is_smaller(Number a, Number b) {
    return a.exponent < b.exponent || (a.exponent == b.exponent && a.significand < b.significand);
}

FPU_INLINE Number number_add(Number a, Number b) {
    bool swap = is_smaller(a, b);
    Number sum = swap ? b : a, small = swap ? a : b;
    uint64_t addend =
        shift_right_sticky(small.significand, (uint32_t)(sum.exponent - small.exponent));
    if (a.negative == b.negative) {
        sum.significand += addend;
        return carried(sum);
    }
    sum.significand -= addend;
    return normalized(sum);
}

FPU_INLINE Wide wide_doubled(Wide w) {
    return (Wide){{w.high.significand << 1 | w.low >> 63, w.high.exponent - 1, w.high.negative},
                  w.low << 1};
}

// The exact product, with no rounding.
FPU_INLINE Wide wide_product(Number a, Number b) {
    uint64_t x = a.significand, y = b.significand << 1;
    uint64_t x1 = x >> 32, x0 = (uint32_t)x, y1 = y >> 32, y0 = (uint32_t)y;
    uint64_t bottom = x0 * y0, left = x1 * y0 + (bottom >> 32), right = x0 * y1 + (uint32_t)left;
    Wide product = {{x1 * y1 + (left >> 32) + (right >> 32), a.exponent + b.exponent + 1,
                     a.negative != b.negative},
                    right << 32 | (uint32_t)bottom};
    return product.high.significand >> POINT ? product : wide_doubled(product);
}

FPU_INLINE Number narrowed(Wide w) {
    w.high.significand |= w.low != 0;
    return w.high;
}

FPU_INLINE Number number_multiply(Number a, Number b) {
    return narrowed(wide_product(a, b));
}

FPU_INLINE Wide wide_shift_right_sticky(Wide w, uint32_t count) {
    uint64_t high = w.high.significand;
    if (count >= 64) {
        w.low = shift_right_sticky(high, count - 64) | (w.low != 0);
        w.high.significand = 0;
    } else if (count) {
        w.low = high << (64 - count) | shift_right_sticky(w.low, count);
        w.high.significand = high >> count;
    }
    return w;
}

FPU_INLINE Number wide_difference(Wide large, Wide small) {
    large.high.significand -= small.high.significand + (large.low < small.low);
    large.low -= small.low;
    while (!(large.high.significand >> (POINT - 8)) && large.low) // until few enough bits move up
        large = wide_doubled(large);                              // to leave the sticky one low
    return normalized(narrowed(large));
}

FPU_INLINE Number number_multiply_add(Format format, Number a, Number b, Number c) {
    Wide product = wide_product(a, b), addend = {c, 0};
    if (format == SINGLE)
        return number_add(product.high, c);
    bool swap = is_smaller(product.high, c);
    Wide sum = swap ? addend : product, small = swap ? product : addend;
    small = wide_shift_right_sticky(small, (uint32_t)(sum.high.exponent - small.high.exponent));
    if (product.high.negative != c.negative)
        return wide_difference(sum, small);
    sum.low += small.low;
    sum.high.significand += small.high.significand + (sum.low < small.low);
    return carried(narrowed(sum));
}

enum { DIGIT_BITS = 10 };

// Long division, several bits to a digit. The CPU's 32-bit divider guesses each digit from the top
// bits. A guess is at most one too low, and the remainder then makes the next digit larger.
FPU_INLINE Number number_divide(Format format, Number a, Number b) {
    uint64_t rest = a.significand >> DIGIT_BITS, divisor = b.significand >> DIGIT_BITS,
             quotient = 0;
    int digits = format / DIGIT_BITS + 1;
#pragma GCC unroll 6
    for (int i = 0; i < digits; i++) {
        rest <<= DIGIT_BITS;
        uint32_t digit = (uint32_t)(rest >> 32) / ((uint32_t)(divisor >> 32) + 1);
        rest -= digit * divisor;
        quotient = (quotient << DIGIT_BITS) + digit;
    }
    quotient = (quotient + (rest >= divisor)) << (POINT + 1 - digits * DIGIT_BITS);
    return carried((Number){quotient | (rest != 0 && rest != divisor), a.exponent - b.exponent - 1,
                            a.negative != b.negative});
}

// Estimates the square root of a value of 2^30 or more: never too high, and less than 2 too low.
FPU_INLINE uint32_t rough_root(uint32_t square) {
    uint32_t root = (square >> 17) + 0x8000;
    for (int i = 0; i < 3; i++)
        root = (root + square / root) / 2;
    return root - 1;
}

// Newton's method, adding a digit a step and staying just below the root. The rest is small, so it
// is right although the square and the root's square overflow.
FPU_INLINE Number number_root(Format format, Number a) {
    uint64_t square = a.significand << (a.exponent & 1),
             root = rough_root((uint32_t)(square >> 32));
    uint64_t rest = (square >> 32) - root * root;
    int bits = 16;
#pragma GCC unroll 4
    while (bits < (int)format + 3) {
        int cut = bits > 19 ? bits - 19 : 0;
        root = (root << DIGIT_BITS) - 1 +
               ((uint32_t)(rest >> cut) << (DIGIT_BITS - 1)) / ((uint32_t)(root >> cut) + 1);
        bits += DIGIT_BITS;
        rest = (bits < 32 ? square >> (64 - 2 * bits) : square << (2 * bits - 64)) - root * root;
    }
    for (; rest > 2 * root; root++)
        rest -= 2 * root + 1;
    return (Number){root << (POINT + 1 - bits) | (rest != 0), a.exponent >> 1, false};
}
