// Text to floating point, correctly rounded, which picolibc's is not.
#include "sdk/libc/decimal.h"
#include "sdk/libc/scanner.h"

#include <errno.h>

enum { FAR_EXPONENT = 100000, FARTHEST_POINT = 400 };

typedef struct FloatFormat {
    int precision;        // bits, with the hidden one
    int highest_exponent; // of a value written as 0.1xxx in binary
    uint64_t infinity;
} FloatFormat;

static const FloatFormat single = {24, 128, 0xffull << 23}, twice = {53, 1024, 0x7ffull << 52};

// Reads digits and a point. Hexadecimal digits keep their values, and `point` then counts those.
static bool read_digits(Scanner *in, int base, Decimal *number) {
    bool found = false, after_point = false;
    for (;;) {
        int digit = __scanner_digit(in, base);
        if (digit < 0 && (after_point || !__scanner_accept(in, '.')))
            return found;
        if (digit < 0) {
            after_point = true;
            continue;
        }
        found = true;
        if (!digit && !number->count) {
            number->point -= after_point;
            continue;
        }
        number->point += !after_point;
        if (number->count < DECIMAL_DIGITS)
            number->digits[number->count++] = digit;
        else if (digit)
            number->inexact = true;
    }
}

static int read_exponent(Scanner *in, char letter) {
    in->accepted = in->taken;
    if (!__scanner_accept(in, letter))
        return 0;
    bool negative = __scanner_sign(in);
    int exponent = 0;
    for (int digit; (digit = __scanner_digit(in, 10)) >= 0;)
        if (exponent < FAR_EXPONENT)
            exponent = exponent * 10 + digit;
    return negative ? -exponent : exponent;
}

// Gives the leading bits of a decimal number, at least 56 of them, and their power of two.
static uint64_t decimal_bits(Decimal *number, int *exponent) {
    enum { WHOLE_DIGITS = 18 };
    if (number->point > FARTHEST_POINT || number->point < -FARTHEST_POINT) {
        *exponent = number->point > 0 ? FAR_EXPONENT : -FAR_EXPONENT;
        return 1;
    }
    while (number->point != WHOLE_DIGITS) {
        int bits = 3 * (WHOLE_DIGITS - number->point); // 2^3 is just under 10
        __decimal_shift(number, bits);
        *exponent -= bits;
    }
    uint64_t mantissa = 0;
    for (int i = 0; i < WHOLE_DIGITS; i++)
        mantissa = mantissa * 10 + decimal_digit(number, i);
    number->inexact |= number->count > WHOLE_DIGITS;
    return mantissa;
}

static uint64_t hex_bits(Decimal *number, int *exponent) {
    enum { WHOLE_DIGITS = 15 };
    uint64_t mantissa = 0;
    for (int i = 0; i < WHOLE_DIGITS; i++)
        mantissa = mantissa * 16 + decimal_digit(number, i);
    number->inexact |= number->count > WHOLE_DIGITS;
    *exponent += 4 * (number->point - WHOLE_DIGITS);
    return mantissa;
}

// The nearest value to mantissa * 2^exponent, plus a little if `inexact`.
static uint64_t pack(const FloatFormat *format, uint64_t mantissa, int exponent, bool inexact) {
    int lowest = 3 - format->highest_exponent - format->precision; // of a subnormal's last bit
    uint64_t limit = format == &twice ? 1ull << 53 : 1ull << 24;
    bool half = false;
    if (exponent < lowest - 64)
        mantissa = 0;
    for (; mantissa && (mantissa >= limit || exponent < lowest); mantissa /= 2, exponent++) {
        inexact |= half;
        half = mantissa % 2;
    }
    if (exponent < lowest)
        half = false;
    if (half && (inexact || mantissa % 2))
        mantissa++;
    if (!mantissa || exponent + format->precision > format->highest_exponent) {
        errno = ERANGE;
        return mantissa ? format->infinity : 0;
    }
    return (exponent - lowest) * (limit / 2) + mantissa; // the hidden bit adds 1 to the exponent
}

static bool accept_word(Scanner *in, const char *word) {
    while (*word && __scanner_accept(in, *word))
        word++;
    if (!*word)
        in->accepted = in->taken;
    return !*word;
}

static bool read_magnitude(Scanner *in, const FloatFormat *format, uint64_t *bits) {
    int start = in->taken;
    if (IS_FULL && accept_word(in, "inf")) {
        accept_word(in, "inity");
        *bits = format->infinity;
        return true;
    }
    if (IS_FULL && in->taken == start && accept_word(in, "nan")) {
        *bits = format->infinity | format->infinity >> 1;
        return true;
    }
    if (in->taken != start)
        return false;
    Decimal number;
    number.count = number.point = number.inexact = 0;
    bool has_zero = IS_FULL && accept_word(in, "0"), is_hex = has_zero && __scanner_accept(in, 'x');
    *bits = 0;
    if (!read_digits(in, is_hex ? 16 : 10, &number) && (is_hex || !has_zero))
        return has_zero;
    int written = read_exponent(in, is_hex ? 'p' : 'e'), exponent = is_hex ? written : 0;
    decimal_trim(&number);
    if (!number.count)
        return true;
    number.point += is_hex ? 0 : written;
    uint64_t mantissa = is_hex ? hex_bits(&number, &exponent) : decimal_bits(&number, &exponent);
    *bits = pack(format, mantissa, exponent, number.inexact);
    return true;
}

bool __scan_float(Scanner *in, bool is_double, uint64_t *bits) {
    bool negative = __scanner_sign(in);
    if (!read_magnitude(in, is_double ? &twice : &single, bits))
        return false;
    if (negative)
        *bits |= is_double ? 1ull << 63 : 1ull << 31;
    return true;
}

typedef union FloatBits {
    uint64_t bits;
    double as_double;
    float as_float;
} FloatBits;

static FloatBits parse(const char *text, char **end, bool is_double) {
    Scanner in = {NULL, text, 0, INT32_MAX, 0};
    FloatBits result = {0};
    __scanner_skip_spaces(&in);
    bool found = __scan_float(&in, is_double, &result.bits);
    if (end)
        *end = (char *)text + (found ? in.accepted : 0);
    return result;
}

double strtod(const char *text, char **end) {
    return parse(text, end, true).as_double;
}

float strtof(const char *text, char **end) {
    return parse(text, end, false).as_float;
}

long double strtold(const char *text, char **end) {
    return strtod(text, end);
}

double atof(const char *text) {
    return strtod(text, NULL);
}
