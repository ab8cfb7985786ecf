// The scanf family.
#include "sdk/libc/format.h"
#include "sdk/libc/scanner.h"

inline int __scanner_peek(Scanner *in) {
    FILE *stream = in->stream;
    if (!in->room)
        return EOF;
    unsigned char byte = 0;
    if (stream && !stream->unread && stream_read(stream, &byte, 1))
        stream->unread = byte + 1;
    if (stream)
        return stream->unread - 1;
    return in->text[in->taken] ? (unsigned char)in->text[in->taken] : EOF;
}

void __scanner_take(Scanner *in) {
    if (in->stream)
        in->stream->unread = 0;
    in->taken++;
    in->room--;
}

inline bool __scanner_accept(Scanner *in, char lower_case) {
    int next = __scanner_peek(in);
    if ((lower_case >= 'a' ? next | ('a' - 'A') : next) != lower_case)
        return false;
    __scanner_take(in);
    return true;
}

bool __scanner_sign(Scanner *in) {
    return !__scanner_accept(in, '+') && __scanner_accept(in, '-');
}

inline int __scanner_digit(Scanner *in, int base) {
    unsigned next = __scanner_peek(in), value = next - '0', letter = (next | ('a' - 'A')) - 'a';
    if (value > 9 && base > 10)
        value = letter < 26 ? letter + 10 : UINT32_MAX;
    if (value >= (unsigned)base)
        return -1;
    __scanner_take(in);
    in->accepted = in->taken;
    return value;
}

void __scanner_skip_spaces(Scanner *in) {
    while (is_space(__scanner_peek(in)))
        __scanner_take(in);
}

static inline bool scan_digits(Scanner *in, int base, uint64_t *value) {
    int start = in->taken;
    *value = 0;
    for (int digit; (digit = __scanner_digit(in, base)) >= 0;)
        *value = *value * base + digit;
    return in->taken != start;
}

// Most input is decimal numbers. With every call inlined, and a copy of the Scanner that can stay
// in registers, one takes half the instructions.
#if IS_FULL
__attribute__((flatten))
#endif
bool __scan_decimal(Scanner *from, uint64_t *value) {
    Scanner in = *from;
    uint64_t magnitude;
    __scanner_skip_spaces(&in);
    bool negative = __scanner_sign(&in), found = scan_digits(&in, 10, &magnitude);
    *value = negative ? -magnitude : magnitude;
    *from = in;
    return found;
}

// A base of 0 is chosen by the prefix, as in C.
static bool scan_prefixed(Scanner *in, int base, uint64_t *value) {
    bool negative = __scanner_sign(in), found = __scanner_accept(in, '0');
    if (found && base % 16 == 0 && __scanner_accept(in, 'x'))
        base = 16;
    if (!base)
        base = found ? 8 : 10;
    found |= scan_digits(in, base, value);
    *value = negative ? -*value : *value;
    return found;
}

static bool scan_integer(Scanner *in, int base, Size size, void *place) {
    uint64_t value;
    bool found =
        IS_FULL && base == 10 ? __scan_decimal(in, &value) : scan_prefixed(in, base, &value);
    if (found && place)
        store_integer(place, size, value);
    return found;
}

// A long double gets a double's precision.
static void store_long_double(uint64_t halves[2], uint64_t bits) {
    uint64_t exponent = bits >> 52 & 0x7ff, sign = bits & 1ull << 63;
    halves[0] = exponent ? bits << 60 : 0;
    halves[1] = sign;
    if (exponent)
        halves[1] |=
            (exponent == 0x7ff ? 0x7fff : exponent + 16383 - 1023) << 48 | bits << 12 >> 16;
}

static bool scan_real(Scanner *in, Size size, void *place) {
    uint64_t bits;
    if (!__scan_float(in, size >= SIZE_LONG, &bits))
        return false;
    if (IS_FULL && place && size == SIZE_LONG_LONG)
        store_long_double(place, bits);
    else if (place)
        store_integer(place, size == SIZE_LONG ? SIZE_LONG_LONG : SIZE_INT, bits);
    return true;
}

static bool is_set(const char *conversion) {
    return IS_FULL && *conversion == '[';
}

// set = "[" ["^"] members "]", where a "]" that comes first is a member. Gives the closing one.
static const char *set_end(const char *set) {
    set += set[1] == '^' ? 2 : 1;
    while (*set && *++set != ']')
        continue;
    return set;
}

static bool set_holds(const char *set, int character) {
    const unsigned char *end = (const unsigned char *)set_end(set);
    bool negated = set[1] == '^';
    for (const unsigned char *at = (const unsigned char *)set + 1 + negated; at < end; at++) {
        int low = *at;
        if (at[1] == '-' && at + 2 < end)
            at += 2;
        if (character >= low && character <= *at)
            return !negated;
    }
    return negated;
}

// %c, %s and %[.
static bool scan_text(Scanner *in, const char *conversion, char *place) {
    int length = 0;
    for (int next; (next = __scanner_peek(in)) != EOF; length++) {
        if (is_set(conversion) ? !set_holds(conversion, next)
                               : *conversion == 's' && is_space(next))
            break;
        if (place)
            place[length] = next;
        __scanner_take(in);
    }
    if (place && length && *conversion != 'c')
        place[length] = '\0';
    return length;
}

static bool convert(Scanner *in, const char *conversion, Size size, void *place) {
    char letter = *conversion | ('a' - 'A');
    if (is_set(conversion) || letter == 's' || letter == 'c')
        return scan_text(in, conversion, place);
    if ((letter == 'a' || (letter >= 'e' && letter <= 'g')) && (IS_FULL || size <= SIZE_LONG))
        return scan_real(in, size, place);
    if (letter == 'd' || letter == 'u' || letter == 'i')
        return scan_integer(in, letter == 'i' ? 0 : 10, size, place);
    if (letter == 'x' || letter == 'p' || letter == 'o')
        return scan_integer(in, letter == 'o' ? 8 : 16, size, place);
    __die("scanf: unknown conversion\n");
}

// specification = ["*"] [width] [size] conversion. Leaves *format at its last character.
static bool scan_field(Scanner *in, const char **format, va_list *arguments, int *assigned) {
    void *place = NULL;
    if (**format == '*')
        ++*format;
    else
        place = va_arg(*arguments, void *);
    int width = read_count(format);
    Size size = read_size(format);
    const char *conversion = *format;
    if (IS_FULL && *conversion == 'n') {
        if (place)
            store_integer(place, size, in->taken);
        return true;
    }
    if (is_set(conversion))
        *format = set_end(conversion);
    else if (*conversion != 'c')
        __scanner_skip_spaces(in);
    if (width || *conversion == 'c')
        in->room = width ? width : 1;
    if (!**format || !convert(in, conversion, size, place))
        return false;
    if (place)
        ++*assigned;
    return true;
}

static bool scan_literal(Scanner *in, char character) {
    if (is_space(character) || character == '%')
        __scanner_skip_spaces(in);
    if (is_space(character))
        return true;
    if (__scanner_peek(in) != (unsigned char)character)
        return false;
    __scanner_take(in);
    return true;
}

// A plain %d, which needs none of scan_field's decisions.
static bool scan_int(Scanner *in, int *place, int *assigned) {
    uint64_t value;
    if (!__scan_decimal(in, &value))
        return false;
    *place = (int)value;
    ++*assigned;
    return true;
}

static int scan(FILE *stream, const char *text, const char *format, va_list given) {
    Scanner in = {stream, text, 0, INT32_MAX, 0};
    int assigned = 0;
    bool matched = true;
    va_list arguments;
    va_copy(arguments, given);
    for (; matched && *format; format++) {
        if (*format != '%' || *++format == '%')
            matched = scan_literal(&in, *format);
        else if (IS_FULL && *format == 'd')
            matched = scan_int(&in, va_arg(arguments, int *), &assigned);
        else
            matched = scan_field(&in, &format, &arguments, &assigned);
        in.room = INT32_MAX;
    }
    va_end(arguments);
    return !matched && !assigned && __scanner_peek(&in) == EOF ? EOF : assigned;
}

int vfscanf(FILE *stream, const char *format, va_list arguments) {
    return scan(stream, "", format, arguments);
}

int vsscanf(const char *text, const char *format, va_list arguments) {
    return scan(NULL, text, format, arguments);
}

int vscanf(const char *format, va_list arguments) {
    return scan(stdin, "", format, arguments);
}

int scanf(const char *format, ...) {
    RETURN_WITH_ARGUMENTS(scan(stdin, "", format, arguments));
}

int fscanf(FILE *stream, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(scan(stream, "", format, arguments));
}

int sscanf(const char *text, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(scan(NULL, text, format, arguments));
}

// What glibc's headers turn them into.
ALIAS(__isoc99_scanf, scanf);
ALIAS(__isoc99_fscanf, fscanf);
ALIAS(__isoc99_sscanf, sscanf);
ALIAS(__isoc99_vsscanf, vsscanf);
ALIAS(__isoc23_scanf, scanf);
ALIAS(__isoc23_fscanf, fscanf);
ALIAS(__isoc23_sscanf, sscanf);
