// Whole numbers read from text.
#include "kernel/lib/numbers.h"

#include <string.h>

// Seven digits cannot overflow 32 bits, which are much quicker than 64 on the boards.
enum { DIGITS_IN_WORD = 7 };

bool number_from_digits(const char *digits, size_t length, unsigned base, uint64_t *number) {
    uint32_t word = 0;
    size_t i = 0;
    for (; i < length && i < DIGITS_IN_WORD && number_digit(digits[i]) < base; i++)
        word = word * base + number_digit(digits[i]);
    *number = word;
    for (; i < length; i++) {
        unsigned digit = number_digit(digits[i]);
        if (digit >= base || __builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit, number))
            return false;
    }
    return length != 0;
}

bool number_from_word(const char *word, uint64_t *number) {
    if (!word)
        return false;
    if (word[0] == '0' && (word[1] == 'x' || word[1] == 'X'))
        return number_from_digits(word + 2, strlen(word + 2), 16, number);
    return number_from_digits(word, strlen(word), 10, number);
}
