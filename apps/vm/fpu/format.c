// Floats as text, digit for digit as RARS prints them. Java 17 does not always choose the shortest
// digits (2.0E23 comes out as 1.9999999999999998E23), so no library call will do: this
// is Steele and White's method, with Java's choices at each point where they show.
#include "apps/vm/fpu.h"
#include "apps/vm/fpu/big.h"
#include "apps/vm/fpu/number.h"
#include "kernel/lib/bytes.h"

#include <string.h>

// digits * 10^exponent
typedef struct Decimal {
    uint64_t digits;
    int exponent;
} Decimal;

typedef struct Binary {
    uint64_t odd;  // the significand without its trailing zeros
    int length;    // in bits
    int precision; // the bits that the format has at this size
    int exponent;  // of the leading bit
    int decade;    // of the leading digit, or one more
} Binary;

// What is still to be printed is rest / unit, and any number within margin / unit will do.
typedef struct Fraction {
    Big rest, unit, margin;
    int word_bits; // 32 or 64 if Java would use a machine word, whose overflow shows; else 0
} Fraction;

// Estimates log10 of the number with a straight line, the tangent at 1.5, which is never too low.
// The constants have 32 fraction bits.
static int estimate_decade(Number n) {
    int64_t from_middle = (int64_t)(n.significand >> (POINT - 30)) - (3 << 29);
    return (
        int)(((from_middle * 1243520395 >> 30) + 756306199 + n.exponent * INT64_C(1292913986)) >>
             32);
}

static Binary binary_of(Format format, uint64_t bits) {
    Number n = unpack(format, bits);
    int zeros = __builtin_ctzll(n.significand);
    return (Binary){n.significand >> zeros, POINT + 1 - zeros,
                    (int)format + 1 + MIN_OF(0, n.exponent + bias_of(format) - 1), n.exponent,
                    estimate_decade(n)};
}

// An integer below 2^63 loses only the digits that are well below its precision.
static Decimal integer_digits(Binary b) {
    Decimal decimal = {b.odd << (b.exponent + 1 - b.length), 0};
    uint64_t unit = 1;
    for (uint64_t noise = UINT64_C(1) << MAX_OF(b.exponent - b.precision - 1, 0); noise >= 10;
         noise /= 10) {
        unit *= 10;
        decimal.exponent++;
    }
    decimal.digits = (decimal.digits + unit / 2) / unit;
    return decimal;
}

// The bits of 5^n, as Java estimates them.
static int five_bits(int n) {
    return n > 26 ? 3 * n : n ? (n * 2378 >> 10) + 1 : 0;
}

// The margin is half a step each way; at a power of two, half the smaller step.
static void set_fraction(Fraction *f, Binary b) {
    int rest_twos = b.exponent + 1 - b.length - b.decade;
    int margin_twos = b.exponent - b.precision - b.decade - (b.length == 1);
    int unit_twos = MAX_OF(-margin_twos, 0);
    big_set(&f->rest, b.odd);
    big_scale(&f->rest, rest_twos + unit_twos, -b.decade);
    big_set(&f->margin, 1);
    big_scale(&f->margin, margin_twos + unit_twos, -b.decade);
    big_set(&f->unit, 1);
    big_scale(&f->unit, unit_twos, b.decade);
    int bits = MAX_OF(b.length + rest_twos + five_bits(MAX_OF(-b.decade, 0)),
                      1 + five_bits(MAX_OF(b.decade, 0) + 1)) +
               unit_twos;
    f->word_bits = bits < 32 ? 32 : bits < 64 ? 64 : 0;
}

static uint64_t low_bits(const Big *big) {
    return (big->length > 0 ? big->words[0] : 0) |
           (big->length > 1 ? (uint64_t)big->words[1] << 32 : 0);
}

// As a signed machine word would hold it, scaled to 64 bits.
static int64_t as_word(const Fraction *f, uint64_t value) {
    return (int64_t)(value << (64 - f->word_bits));
}

// Whether the digits so far are near enough as they are (bit 0), or with the last raised (bit 1).
static int near_enough(const Fraction *f) {
    if (!f->word_bits)
        return (big_compare_sum(&f->rest, NULL, &f->margin) < 0) |
               (big_compare_sum(&f->rest, &f->margin, &f->unit) >= 0) << 1;
    uint64_t rest = low_bits(&f->rest) * 10, margin = low_bits(&f->margin) * 10;
    if (as_word(f, margin) <= 0)
        return 3;
    return (as_word(f, rest) < as_word(f, margin)) |
           (as_word(f, rest + margin) > as_word(f, low_bits(&f->unit) * 10)) << 1;
}

static int next_digit(Fraction *f, Decimal *decimal) {
    big_multiply_add(&f->rest, 10, 0);
    big_multiply_add(&f->margin, 10, 0);
    decimal->digits = decimal->digits * 10 + big_divide(&f->rest, &f->unit);
    decimal->exponent--;
    return near_enough(f);
}

static Decimal fraction_digits(Binary b) {
    enum { AS_IT_IS = 1, RAISED = 2 };
    Fraction f;
    set_fraction(&f, b);
    Decimal decimal = {big_divide(&f.rest, &f.unit), b.decade};
    int near = near_enough(&f), decade = b.decade - (!decimal.digits && !(near & RAISED));
    if (decade < -3 || decade >= 8) // the form with an exponent has a second digit anyway
        near = 0;
    while (!near)
        near = next_digit(&f, &decimal);
    int above_half = near == RAISED     ? 1
                     : near == AS_IT_IS ? -1
                                        : big_compare_sum(&f.rest, &f.rest, &f.unit);
    decimal.digits += above_half > 0 || (above_half == 0 && decimal.digits & 1);
    return decimal;
}

// Writes backwards from `end`, and returns the first digit.
static char *write_digits(char *end, uint64_t value) {
    do
        *--end = (char)('0' + value % 10);
    while (value /= 10);
    return end;
}

// `whole` digits stand before the point; each side of it has at least one.
static char *write_plain(char *out, const char *digits, int count, int whole) {
    for (int i = MIN_OF(whole - 1, 0); i < MAX_OF(count, whole + 1); i++) {
        if (i == whole)
            *out++ = '.';
        *out++ = i >= 0 && i < count ? digits[i] : '0';
    }
    return out;
}

static char *write_decimal(char *out, Decimal decimal) {
    char buffer[21] = {0}, *end = buffer + sizeof buffer - 1,
         *digits = write_digits(end, decimal.digits);
    int count = (int)(end - digits), decade = count - 1 + decimal.exponent;
    while (count > 1 && digits[count - 1] == '0')
        count--;
    if (decade >= -3 && decade < 7)
        return write_plain(out, digits, count, decade + 1);
    out = stpcpy(write_plain(out, digits, count, 1), decade < 0 ? "E-" : "E");
    return stpcpy(out, write_digits(end, (uint64_t)MAX_OF(decade, -decade)));
}

static char *write_magnitude(char *out, Format format, uint64_t magnitude) {
    if (!magnitude || magnitude >= infinity_bits(format))
        return stpcpy(out, !magnitude ? "0.0" : is_nan(format, magnitude) ? "NaN" : "Infinity");
    Binary b = binary_of(format, magnitude);
    return write_decimal(out, b.exponent < 63 && b.exponent >= b.length - 1 ? integer_digits(b)
                                                                            : fraction_digits(b));
}

static size_t format_float(char *text, Format format, uint64_t bits) {
    text[0] = '-';
    char *end = write_magnitude(text + (is_negative(format, bits) && !is_nan(format, bits)), format,
                                magnitude_of(format, bits));
    *end = 0;
    return (size_t)(end - text);
}

size_t fpu_format_single(char text[FPU_TEXT_SIZE], uint32_t bits) {
    return format_float(text, SINGLE, bits);
}

size_t fpu_format_double(char text[FPU_TEXT_SIZE], uint64_t bits) {
    return format_float(text, DOUBLE, bits);
}
