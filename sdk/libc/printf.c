// The printf family. It uses no floating-point instruction, and prints floats exactly.
#include "sdk/libc/decimal.h"
#include "sdk/libc/format.h"
#include "sdk/libc/stream.h"

#include <string.h>

#define FLAGS "-+ #0'"
enum { LEFT = 1, PLUS = 2, SPACE = 4, ALTERNATE = 8, ZEROS = 16 }; // in the order of FLAGS
enum { LOWER_CASE = 'a' - 'A', CHUNK_BYTES = 96, FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };

typedef struct Printer {
    FILE *stream; // or NULL, for a string
    char *buffer;
    size_t used, capacity;
    int total;
    va_list arguments;
    // The conversion in hand:
    int flags, width, precision; // the precision is negative if there is none
    char conversion;
    char prefix[4]; // a sign, then 0x
} Printer;

__attribute__((noinline)) static void flush(Printer *out) {
    __stream_write(out->stream, out->buffer, out->used);
    out->used = 0;
}

static inline void put(Printer *out, int character) {
    if (out->used == out->capacity && out->stream)
        flush(out);
    if (out->used < out->capacity)
        out->buffer[out->used++] = character;
    out->total++;
}

static void put_text(Printer *out, const char *text, int length) {
    while (length-- > 0)
        put(out, *text++);
}

static void repeat(Printer *out, char character, int count) {
    while (count-- > 0)
        put(out, character);
}

// Writes what precedes a body of this length. The padding on its right is left in `width`.
static void begin_field(Printer *out, int length) {
    int prefix = *out->prefix ? strlen(out->prefix) : 0, padding = out->width - length - prefix;
    repeat(out, ' ', out->flags & (LEFT | ZEROS) ? 0 : padding);
    put_text(out, out->prefix, prefix);
    repeat(out, '0', (out->flags & (LEFT | ZEROS)) == ZEROS ? padding : 0);
    out->width = out->flags & LEFT ? padding : 0;
}

static void print_text(Printer *out, const char *text, int length) {
    out->flags &= ~ZEROS;
    begin_field(out, length);
    put_text(out, text, length);
}

// A letter in the case of the conversion: %X and %E print capitals.
static char in_case(const Printer *out, char capital) {
    return capital | (out->conversion & LOWER_CASE);
}

static void set_sign(Printer *out, bool negative) {
    if (negative)
        out->prefix[0] = '-';
    else if (out->flags & (PLUS | SPACE))
        out->prefix[0] = out->flags & PLUS ? '+' : ' ';
}

static void add_hex_prefix(Printer *out) {
    char *end = out->prefix + strlen(out->prefix);
    end[0] = '0';
    end[1] = in_case(out, 'X');
}

static char digit_of(const Printer *out, unsigned value) {
    return value < 10 ? (char)('0' + value) : in_case(out, 'A' + value - 10);
}

// Writes at least `least` digits that end before `end`, and gives the first. The 64-bit division is
// done 16 bits at a time, which is far smaller than libgcc's.
static char *spell(const Printer *out, char *end, uint64_t value, unsigned base, int least) {
    uint32_t high = value >> 32, low = value; // NOLINT(clang-analyzer-core.*): it is defined
    for (; high || (!IS_FULL && (low || least > 0)); least--) {
        uint32_t middle = high % base << 16 | low >> 16;
        uint32_t last = middle % base << 16 | (low & 0xffff);
        high /= base;
        low = middle / base << 16 | last / base;
        *--end = digit_of(out, last % base);
    }
    for (; IS_FULL && (low || least > 0); least--, low /= base) // the usual case, and quicker
        *--end = digit_of(out, low % base);
    return end;
}

// A 64-bit argument starts an even number of words from sp. va_arg would look for a multiple of 8,
// which is the same only if sp is aligned, and in hand-written code it often is not.
static uint64_t next_wide(Printer *out) {
    uintptr_t sp;
    __asm__("mv %0, sp" : "=r"(sp));
    if (((uintptr_t)out->arguments - sp) % 8)
        (void)va_arg(out->arguments, uint32_t);
    uint32_t low = va_arg(out->arguments, uint32_t);
    return (uint64_t)va_arg(out->arguments, uint32_t) << 32 | low;
}

static uint64_t next_integer(Printer *out, Size size, bool is_signed) {
    if (size == SIZE_LONG_LONG)
        return next_wide(out);
    int unused_bits = size < SIZE_INT ? 24 - 8 * size : 0;
    uint32_t top = va_arg(out->arguments, uint32_t) << unused_bits;
    return is_signed ? (int64_t)((int32_t)top >> unused_bits) : (int64_t)(top >> unused_bits);
}

static void print_integer(Printer *out, Size size, unsigned base, bool is_signed) {
    uint64_t value = next_integer(out, size, is_signed);
    if (is_signed) {
        set_sign(out, (int64_t)value < 0);
        value = (int64_t)value < 0 ? -value : value;
    }
    if (out->precision >= 0)
        out->flags &= ~ZEROS;
    char digits[22], *end = digits + sizeof digits;
    char *first = spell(out, end, value, base, 0);
    int length = end - first, least = out->precision < 0 ? 1 : out->precision;
    if (out->flags & ALTERNATE && base == 16 && length)
        add_hex_prefix(out);
    if (out->flags & ALTERNATE && base == 8 && least <= length)
        least = length + 1;
    begin_field(out, least > length ? least : length);
    repeat(out, '0', least - length);
    put_text(out, first, length);
}

// Writes `whole` digits from index `first`, a point, `precision` more digits, and any exponent.
static void print_digits(Printer *out, const Decimal *number, int first, int whole, char letter,
                         int exponent) {
    char suffix[8], *end = suffix + sizeof suffix, *start = end;
    if (letter) {
        start = spell(out, end, exponent < 0 ? -exponent : exponent, 10, letter == 'E' ? 2 : 1);
        *--start = exponent < 0 ? '-' : '+';
        *--start = in_case(out, letter);
    }
    bool has_point = out->precision || out->flags & ALTERNATE;
    begin_field(out, whole + has_point + out->precision + (end - start));
    for (int i = 0; i < whole + out->precision; i++) {
        put(out, digit_of(out, decimal_digit(number, first + i)));
        if (i + 1 == whole && has_point)
            put(out, '.');
    }
    put_text(out, start, end - start);
}

// Fills in the digits of an integer, in base 10 or 16.
static void set_digits(Printer *out, Decimal *number, uint64_t value, unsigned base, int least) {
    char digits[20], *end = digits + sizeof digits;
    number->count = 0;
    number->inexact = false;
    for (char *at = spell(out, end, value, base, least); at < end; at++)
        number->digits[number->count++] = *at <= '9' ? *at - '0' : (*at & 7) + 9;
    number->point = number->count;
    decimal_trim(number);
}

// %a. The value is mantissa / 2^52 * 2^exponent.
static void print_hex_float(Printer *out, Decimal *number, uint64_t mantissa, int exponent) {
    enum { FRACTION_DIGITS = FRACTION_BITS / 4 };
    uint64_t unit = 1; // of the last digit that is kept
    for (int i = out->precision; i >= 0 && i < FRACTION_DIGITS; i++)
        unit *= 16;
    if (unit > 1)
        mantissa += unit / 2 - (mantissa & unit ? 0 : 1);
    set_digits(out, number, mantissa, 16, 1 + FRACTION_DIGITS);
    if (out->precision < 0)
        out->precision = number->count ? number->count - 1 : 0;
    add_hex_prefix(out);
    print_digits(out, number, 0, 1, 'P', exponent);
}

// %g is %e or %f, whichever suits the number, without trailing zeros. Gives which.
static char choose_style(Printer *out, Decimal *number) {
    int significant = out->precision ? out->precision : 1;
    __decimal_round(number, significant);
    bool is_fixed = number->point > -4 && number->point <= significant;
    int shown = out->flags & ALTERNATE ? significant : number->count;
    out->precision = shown - (is_fixed ? number->point : 1);
    if (out->precision < 0)
        out->precision = 0;
    return is_fixed ? 'f' : 'e';
}

static void print_decimal_float(Printer *out, Decimal *number, uint64_t mantissa, int exponent) {
    char style = out->conversion | LOWER_CASE;
    set_digits(out, number, mantissa, 10, 1);
    __decimal_shift(number, exponent - FRACTION_BITS);
    if (out->precision < 0)
        out->precision = 6;
    if (style == 'g')
        style = choose_style(out, number);
    __decimal_round(number, out->precision + (style == 'e' ? 1 : number->point));
    int whole = number->point > 0 ? number->point : 1;
    if (style == 'e')
        print_digits(out, number, 0, 1, 'E', number->point - 1);
    else
        print_digits(out, number, number->point - whole, whole, 0, 0);
}

// The bits of the double that is nearest to a 128-bit long double, or 0 if it is not normal.
static uint64_t narrow(const uint64_t halves[2]) {
    uint64_t high = halves[1], sign = high & 1ull << 63;
    uint64_t fraction = (high << 16 | halves[0] >> 48) >> 11; // with one bit for rounding
    int wide = high >> 48 & 0x7fff, exponent = wide - 16383 + EXPONENT_BIAS;
    if (exponent <= 0)
        return sign;
    if (exponent >= 0x7ff)
        return sign | 0x7ffull << FRACTION_BITS | (wide == 0x7fff && fraction);
    return sign | (((uint64_t)exponent << FRACTION_BITS) + (fraction + 1) / 2);
}

// Not inlined, so that only floats pay for the Decimal's stack.
__attribute__((noinline)) static void print_float(Printer *out, Size size) {
    uint64_t bits = IS_FULL && size == SIZE_LONG_LONG ? narrow(va_arg(out->arguments, uint64_t *))
                                                      : next_wide(out);
    uint64_t mantissa = bits & ((1ull << FRACTION_BITS) - 1);
    int biased = bits >> FRACTION_BITS & 0x7ff, exponent = mantissa ? 1 - EXPONENT_BIAS : 0;
    set_sign(out, bits >> 63);
    if (biased == 0x7ff) {
        const char *names = out->conversion & LOWER_CASE ? "infnan" : "INFNAN";
        return print_text(out, mantissa ? names + 3 : names, 3);
    }
    if (biased) {
        mantissa |= 1ull << FRACTION_BITS;
        exponent = biased - EXPONENT_BIAS;
    }
    Decimal number;
    if (IS_FULL && (out->conversion | LOWER_CASE) == 'a')
        print_hex_float(out, &number, mantissa, exponent);
    else
        print_decimal_float(out, &number, mantissa, exponent);
}

static void print_string(Printer *out) {
    const char *text = va_arg(out->arguments, const char *);
    int length = 0;
    if (!text)
        text = "(null)";
    while (length != out->precision && text[length])
        length++;
    print_text(out, text, length);
}

// False for a conversion that is not known.
static bool convert(Printer *out, Size size) {
    char conversion = out->conversion, letter = conversion | LOWER_CASE;
    if (!IS_FULL && (letter == 'a' || (size == SIZE_LONG_LONG && letter >= 'e' && letter <= 'g')))
        return false;
    if (conversion == 'p')
        out->flags |= ALTERNATE;
    if (conversion == 'd' || conversion == 'i' || conversion == 'u')
        print_integer(out, size, 10, conversion != 'u');
    else if (letter == 'x' || conversion == 'p' || conversion == 'o')
        print_integer(out, size, conversion == 'o' ? 8 : 16, false);
    else if (letter == 'a' || (letter >= 'e' && letter <= 'g'))
        print_float(out, size);
    else if (conversion == 's' && size == SIZE_INT)
        print_string(out);
    else if (conversion == 'c')
        print_text(out, &(char){(char)va_arg(out->arguments, int)}, 1);
    else if (IS_FULL && conversion == 'n')
        store_integer(va_arg(out->arguments, void *), size, out->total);
    else if (conversion == '%')
        put(out, '%');
    else
        return false;
    return true;
}

static int read_amount(Printer *out, const char **format) {
    if (**format != '*')
        return read_count(format);
    ++*format;
    return va_arg(out->arguments, int);
}

// specification = {flag} [width] ["." precision] [size] conversion
static const char *print_specification(Printer *out, const char *format) {
    static const char flags[] = FLAGS;
    out->flags = 0;
    for (const char *flag; *format && *format <= '0' && (flag = strchr(flags, *format)); format++)
        out->flags |= 1 << (flag - flags);
    out->width = read_amount(out, &format);
    if (out->width < 0) {
        out->width = -out->width;
        out->flags |= LEFT;
    }
    out->precision = -1;
    if (*format == '.') {
        format++;
        out->precision = read_amount(out, &format);
    }
    Size size = read_size(&format);
    out->conversion = *format;
    __builtin_memset(out->prefix, 0, sizeof out->prefix);
    // Going on would give every later conversion the wrong argument.
    if (!convert(out, size))
        __die("printf: unknown conversion\n");
    repeat(out, ' ', out->width);
    return format + 1;
}

static int print(Printer *out, FILE *stream, const char *format, va_list arguments) {
    out->stream = stream;
    out->used = out->total = 0;
    va_copy(out->arguments, arguments);
    while (*format)
        if (*format == '%')
            format = print_specification(out, format + 1);
        else
            put(out, *format++);
    va_end(out->arguments);
    return out->total;
}

int vfprintf(FILE *stream, const char *format, va_list arguments) {
    char chunk[CHUNK_BYTES];
    Printer out;
    out.buffer = chunk;
    out.capacity = sizeof chunk;
    int total = print(&out, stream, format, arguments);
    flush(&out);
    return stream->flags & STREAM_FAILED ? EOF : total;
}

int vsnprintf(char *text, size_t size, const char *format, va_list arguments) {
    Printer out;
    out.buffer = text;
    out.capacity = size ? size - 1 : 0;
    int total = print(&out, NULL, format, arguments);
    if (size)
        text[out.used] = '\0';
    return total;
}

int vprintf(const char *format, va_list arguments) {
    return vfprintf(stdout, format, arguments);
}

int vsprintf(char *text, const char *format, va_list arguments) {
    return vsnprintf(text, SIZE_MAX, format, arguments);
}

int printf(const char *format, ...) {
    RETURN_WITH_ARGUMENTS(vfprintf(stdout, format, arguments));
}

int fprintf(FILE *stream, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(vfprintf(stream, format, arguments));
}

int sprintf(char *text, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(vsnprintf(text, SIZE_MAX, format, arguments));
}

int snprintf(char *text, size_t size, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(vsnprintf(text, size, format, arguments));
}
