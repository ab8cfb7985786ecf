// Unsigned integers of many words, for exact conversion to and from decimal.
#include "apps/vm/fpu/big.h"

#include "apps/vm/fpu/number.h"
#include "kernel/lib/bytes.h"

static uint32_t word_at(const Big *big, uint32_t index) {
    return big && index < big->length ? big->words[index] : 0;
}

void big_set(Big *big, uint64_t value) {
    for (big->length = 0; value; value >>= 32)
        big->words[big->length++] = (uint32_t)value;
}

void big_multiply_add(Big *big, uint32_t factor, uint32_t addend) {
    for (uint32_t i = 0; i < big->length; i++) {
        uint64_t product = (uint64_t)big->words[i] * factor + addend;
        big->words[i] = (uint32_t)product;
        addend = (uint32_t)(product >> 32);
    }
    if (addend)
        big->words[big->length++] = addend;
}

void big_scale(Big *big, int twos, int fives) {
    while (fives > 0) {
        uint32_t factor = 1;
        for (; fives > 0 && factor <= UINT32_MAX / 5; fives--)
            factor *= 5;
        big_multiply_add(big, factor, 0);
    }
    for (; twos > 0; twos -= 31)
        big_multiply_add(big, 1u << MIN_OF(twos, 31), 0);
}

int big_bits(const Big *big) {
    return big->length ? 32 * (int)big->length + 32 - leading_zeros(big->words[big->length - 1])
                       : 0;
}

int big_compare_sum(const Big *a, const Big *b, const Big *c) {
    uint32_t length = MAX_OF(MAX_OF(a->length, c->length), b ? b->length : 0), any = 0;
    int64_t sum = 0;
    for (uint32_t i = 0; i < length; i++, sum >>= 32) {
        sum += (int64_t)word_at(a, i) + word_at(b, i) - word_at(c, i);
        any |= (uint32_t)sum;
    }
    return sum ? (int)sum : any != 0;
}

static bool is_below(const Big *a, const Big *b) {
    if (a->length != b->length)
        return a->length < b->length;
    for (uint32_t i = a->length; i--;)
        if (a->words[i] != b->words[i])
            return a->words[i] < b->words[i];
    return false;
}

uint32_t big_divide(Big *big, const Big *divisor) {
    uint32_t quotient = 0;
    for (; !is_below(big, divisor); quotient++) {
        int64_t difference = 0;
        for (uint32_t i = 0; i < big->length; i++, difference >>= 32) {
            difference += (int64_t)big->words[i] - word_at(divisor, i);
            big->words[i] = (uint32_t)difference;
        }
        while (big->length && !big->words[big->length - 1])
            big->length--;
    }
    return quotient;
}
