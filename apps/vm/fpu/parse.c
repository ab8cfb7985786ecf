// Text to floats, correctly rounded. picolibc's are not: its strtof takes 16777217.001 down to
// 16777216, and its strtod 9007199254740993.0000000001 down to 2^53.
#include "apps/vm/fpu.h"
#include "apps/vm/fpu/big.h"
#include "apps/vm/fpu/number.h"
#include "kernel/lib/bytes.h"

#include <ctype.h>
#include <string.h>

// Digits past this many bits count only as being zero or not.
enum { KEPT_BITS = 256, BEYOND_RANGE = 1100, HUGE_EXPONENT = 100000000 };

typedef struct Scanner {
    const char *next, *end;
} Scanner;

// digits * 2^twos * 5^fives
typedef struct Exact {
    Big digits;
    int twos, fives;
    bool more; // digits were dropped that were not all zero
} Exact;

static bool accept(Scanner *s, const char *choices) {
    bool found = s->next < s->end && *s->next && strchr(choices, *s->next);
    s->next += found;
    return found;
}

static bool accept_minus(Scanner *s) {
    return !accept(s, "+") && accept(s, "-");
}

static bool rest_is(const Scanner *s, const char *word) {
    return (size_t)(s->end - s->next) == strlen(word) && !memcmp(s->next, word, strlen(word));
}

static int accept_digit(Scanner *s, int base) {
    int c = s->next < s->end ? tolower((uint8_t)*s->next) : 0;
    if (!(base == 16 ? isxdigit(c) : isdigit(c)))
        return -1;
    s->next++;
    return isdigit(c) ? c - '0' : c - 'a' + 10;
}

// Gives the number of digits, and adds the number that were dropped to *places.
static int scan_digits(Scanner *s, int base, Exact *exact, int *places) {
    int count = 0;
    for (int digit; (digit = accept_digit(s, base)) >= 0; count++) {
        if (exact->digits.length <= KEPT_BITS / 32) {
            big_multiply_add(&exact->digits, (uint32_t)base, (uint32_t)digit);
        } else {
            exact->more |= digit != 0;
            ++*places;
        }
    }
    return count;
}

static bool scan_exponent(Scanner *s, int *exponent) {
    bool negative = accept_minus(s);
    const char *first = s->next;
    for (int digit; (digit = accept_digit(s, 10)) >= 0;)
        *exponent = MIN_OF(*exponent * 10 + digit, HUGE_EXPONENT);
    *exponent *= negative ? -1 : 1;
    return s->next > first;
}

// (digits [. digits] [e exponent] | 0x digits [. digits] p exponent) [f | d]
static bool scan_number(Scanner *s, Exact *exact) {
    bool hex = s->end - s->next > 1 && s->next[0] == '0' && tolower((uint8_t)s->next[1]) == 'x';
    s->next += hex ? 2 : 0;
    int base = hex ? 16 : 10, places = 0, exponent = 0,
        whole = scan_digits(s, base, exact, &places);
    int fraction = accept(s, ".") ? scan_digits(s, base, exact, &places) : 0;
    bool valid = accept(s, hex ? "pP" : "eE") ? scan_exponent(s, &exponent) : !hex;
    accept(s, "fFdD");
    exact->twos = exponent + (places - fraction) * (hex ? 4 : 1);
    exact->fives = hex ? 0 : exact->twos;
    return valid && whole + fraction && s->next == s->end;
}

// Long division of the digits by the power of five, a bit at a time.
static Number to_number(Format format, Exact *exact) {
    Big *rest = &exact->digits, divisor;
    int64_t size = big_bits(rest) + exact->twos + exact->fives * INT64_C(2378) / 1024;
    if (size > BEYOND_RANGE || size < -BEYOND_RANGE)
        return (Number){UINT64_C(1) << POINT, size > 0 ? BEYOND_RANGE : -BEYOND_RANGE, false};
    big_set(&divisor, 1);
    big_scale(&divisor, 0, -exact->fives);
    big_scale(rest, 0, exact->fives);
    int excess = big_bits(rest) - big_bits(&divisor), bits = (int)format + 3;
    big_scale(rest, -excess, 0);
    big_scale(&divisor, excess, 0);
    uint64_t quotient = 0;
    for (int i = 0; i < bits; i++) {
        quotient = quotient << 1 | big_divide(rest, &divisor);
        big_multiply_add(rest, 2, 0);
    }
    return normalized((Number){quotient << (POINT + 1 - bits) | (rest->length || exact->more),
                               exact->twos + excess, false});
}

static bool parse_magnitude(Scanner *s, Format format, uint64_t *bits) {
    Exact exact = {.more = false};
    uint8_t flags = 0;
    *bits = rest_is(s, "NaN")        ? infinity_bits(format) | quiet_bit(format)
            : rest_is(s, "Infinity") ? infinity_bits(format)
                                     : 0;
    if (*bits || !scan_number(s, &exact))
        return *bits;
    if (exact.digits.length) {
        Number number = to_number(format, &exact);
        *bits = fpu_round(format, ROUND_EVEN, &number, &flags);
    }
    return true;
}

static bool parse(const char *text, size_t length, Format format, uint64_t *bits) {
    Scanner scanner = {text, text + length};
    bool negative = accept_minus(&scanner);
    uint64_t magnitude;
    if (!parse_magnitude(&scanner, format, &magnitude))
        return false;
    *bits = with_sign(format, magnitude, negative && !is_nan(format, magnitude));
    return true;
}

bool fpu_parse_single(const char *text, size_t length, uint32_t *bits) {
    uint64_t wide;
    if (!parse(text, length, SINGLE, &wide))
        return false;
    *bits = (uint32_t)wide;
    return true;
}

bool fpu_parse_double(const char *text, size_t length, uint64_t *bits) {
    return parse(text, length, DOUBLE, bits);
}
