// Long multiplication and division of decimal digits by powers of two.
#include "sdk/libc/decimal.h"

enum { MOST_BITS = 28 }; // ten times 2^28 fits in a word

static void put_digit(Decimal *number, int index, uint32_t digit) {
    if (index < DECIMAL_DIGITS)
        number->digits[index] = digit;
    else if (digit)
        number->inexact = true;
}

static void set_count(Decimal *number, int count) {
    number->count = count < DECIMAL_DIGITS ? count : DECIMAL_DIGITS;
    decimal_trim(number);
}

// A first pass finds how many digits the carry adds, so that the second can work in place.
static void multiply(Decimal *number, int bits) {
    uint32_t carry = 0;
    int added = 0;
    for (int i = number->count; i-- > 0;)
        carry = (carry + ((uint32_t)number->digits[i] << bits)) / 10;
    for (; carry; carry /= 10)
        added++;
    for (int i = number->count + added; i-- > 0; carry /= 10) {
        carry += (uint32_t)decimal_digit(number, i - added) << bits;
        put_digit(number, i, carry % 10);
    }
    number->point += added;
    set_count(number, number->count + added);
}

static void divide(Decimal *number, int bits) {
    uint32_t rest = 0;
    int written = 0, count = number->count;
    for (int i = 0; i < count || rest; i++) {
        rest = rest * 10 + (i < count ? number->digits[i] : 0);
        if (written || rest >> bits)
            put_digit(number, written++, rest >> bits);
        else
            number->point--;
        rest &= (1u << bits) - 1;
    }
    set_count(number, written);
}

void __decimal_shift(Decimal *number, int bits) {
    for (int left = bits; left > 0; left -= MOST_BITS)
        multiply(number, left < MOST_BITS ? left : MOST_BITS);
    for (int left = -bits; left > 0; left -= MOST_BITS)
        divide(number, left < MOST_BITS ? left : MOST_BITS);
}

void __decimal_round(Decimal *number, int count) {
    if (count >= number->count)
        return;
    int next = decimal_digit(number, count);
    bool is_tie = next == 5 && count + 1 == number->count && !number->inexact;
    bool goes_up = is_tie ? decimal_digit(number, count - 1) % 2 : next >= 5;
    while (count > 0 && number->digits[count - 1] == (goes_up ? 9 : 0))
        count--;
    number->count = count > 0 ? count : 0;
    if (goes_up && count) {
        number->digits[count - 1]++;
    } else if (goes_up) {
        number->digits[number->count++] = 1;
        number->point++;
    }
}
