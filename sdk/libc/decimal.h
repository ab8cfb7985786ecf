// Exact decimal numbers, for printing and reading floating point. Every double has a finite decimal
// form, so both directions come down to multiplying and dividing by powers of two.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A double has at most 767 significant digits, and so has a tie between two of them, plus one.
enum { DECIMAL_DIGITS = 784 };

// The value is 0.d1 d2 d3... times 10 to the power `point`. Zero has no digits.
typedef struct Decimal {
    int count, point;
    bool inexact;                   // digits that were not all zeros have been dropped
    uint8_t digits[DECIMAL_DIGITS]; // 0 to 9; neither the first nor the last is 0
} Decimal;

// Multiplies by 2 to the power `bits`, which may be negative.
void __decimal_shift(Decimal *number, int bits);

// Keeps the first `count` digits, rounding to the nearest and a tie to even.
void __decimal_round(Decimal *number, int count);

static inline int decimal_digit(const Decimal *number, int index) {
    return (unsigned)index < (unsigned)number->count ? number->digits[index] : 0;
}

static inline void decimal_trim(Decimal *number) {
    while (number->count && !number->digits[number->count - 1])
        number->count--;
}
