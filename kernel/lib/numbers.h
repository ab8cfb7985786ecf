// Whole numbers read from text. Nothing here sets errno or needs a NUL after the digits.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NOT_A_DIGIT = 16 };

// 0 to 15 for a hexadecimal digit of either case, so `number_digit(c) < base` tests for a digit.
static inline unsigned number_digit(int character) {
    unsigned digit = (unsigned)character - '0', letter = ((unsigned)character | 0x20) - 'a';
    if (digit < 10)
        return digit;
    return letter < 6 ? letter + 10 : NOT_A_DIGIT;
}

// All `length` characters as digits of a base up to 16. False if there are none, if one is not a
// digit, or if the number needs over 64 bits.
bool number_from_digits(const char *digits, size_t length, unsigned base, uint64_t *number);

// A whole word in decimal, or in hexadecimal after 0x, with no sign. A NULL word gives false.
bool number_from_word(const char *word, uint64_t *number);
