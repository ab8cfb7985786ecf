// Unsigned integers just large enough to convert any double to or from decimal exactly.
#pragma once

#include <stdint.h>

enum { BIG_WORDS = 33 };

// Nothing checks for overflow: the callers bound their exponents.
typedef struct Big {
    uint32_t length; // the top word is not 0
    uint32_t words[BIG_WORDS];
} Big;

void big_set(Big *big, uint64_t value);
void big_multiply_add(Big *big, uint32_t factor, uint32_t addend);

// Multiplies by 2^twos and 5^fives; a negative exponent counts as 0.
void big_scale(Big *big, int twos, int fives);

int big_bits(const Big *big);

// The sign of a + b - c; `b` may be NULL.
int big_compare_sum(const Big *a, const Big *b, const Big *c);

// Leaves the remainder. By subtraction, so for small quotients only.
uint32_t big_divide(Big *big, const Big *divisor);
