// Reads whole numbers, floats, characters and the escapes of strings.
#include "apps/asm/expr/value.h"
#include "apps/vm/fpu.h"
#include "kernel/lib/utf8.h"

static bool refuse_number(Parser *parser, Span text, Span digits, unsigned base) {
    uint32_t good = 0;
    while (good < digits.length && number_digit(digits.start[good]) < base)
        good++;
    if (good && good == digits.length)
        return parser_fail(parser, text, "%.*s does not fit in 64 bits", SPAN(text));
    parser_fail(parser, text, "'%.*s' is not a whole number", SPAN(text));
    if (memchr(text.start, '.', text.length))
        return parser_help(parser, "a fraction belongs in .float or .double");
    if (base == 8 && char_is(digits.start[good], CHAR_DIGIT))
        return parser_help(parser, "a leading 0 means octal, whose digits are 0 to 7");
    return parser_help(parser,
                       "numbers look like 42, 0x2a or 0b101010; a name cannot start with one");
}

bool parse_number(Parser *parser, Span text, int64_t *number) {
    Span digits = text;
    unsigned base = 10;
    if (text.start[0] == '0' && text.length > 1) {
        char mark = text.start[1] | 0x20;
        if (mark == 'x' || mark == 'b') {
            base = mark == 'x' ? 16 : 2;
            digits = (Span){text.start + 2, text.length - 2};
        } else if (!parser_means(parser, MEANS_DECIMAL_ZEROS)) {
            base = 8;
        }
    }
    return span_digits(digits, base, (uint64_t *)number) ||
           refuse_number(parser, text, digits, base);
}

static uint32_t take_digits(const char **cursor, unsigned base, unsigned most) {
    uint32_t number = 0;
    for (; most && number_digit(**cursor) < base; most--)
        number = number * base + number_digit(*(*cursor)++);
    return number;
}

static int decode_unicode(Parser *parser, const char **cursor, uint8_t bytes[3]) {
    const char *start = (*cursor)++;
    uint32_t point = take_digits(cursor, 16, 4);
    if (*cursor - start != 5)
        return parser_fail(parser, span_between(start - 1, *cursor), "\\u needs four hex digits");
    return (int)utf8_encode(point, bytes);
}

static void warn_of_c_escape(Parser *parser, const char *escape) {
    if (parser->problem.present)
        return;
    parser_warn(parser, (Span){escape - 1, 2}, "as in RARS, this is no octal or hex escape");
    parser_help(parser, "write \\u and four hex digits, or use --dialect gnu");
}

int decode_escape(Parser *parser, const char **cursor, bool c_escapes, uint8_t bytes[3]) {
    static const char letters[] = "ntrbf0v", meanings[] = "\n\t\r\b\f\0\v";
    const char *escape = *cursor;
    bool octal = number_digit(*escape) < 8, hex = *escape == 'x' && number_digit(escape[1]) < 16;
    if (*escape == 'u')
        return decode_unicode(parser, cursor, bytes);
    if (c_escapes && (octal || hex)) {
        *cursor += hex;
        bytes[0] = hex ? take_digits(cursor, 16, UINT32_MAX) : take_digits(cursor, 8, 3);
        return 1;
    }
    if (hex || (octal && number_digit(escape[1]) < 8))
        warn_of_c_escape(parser, escape);
    const char *letter = memchr(letters, *escape, sizeof letters - (c_escapes ? 1 : 2));
    bytes[0] = letter ? meanings[letter - letters] : *escape;
    ++*cursor;
    return 1;
}

static uint32_t decode_character(const uint8_t *bytes, size_t count) {
    uint32_t point;
    utf8_decode(bytes, count, &point);
    return point;
}

bool parse_character(Parser *parser, int64_t *number) {
    Span text = parser->token.text;
    const char *next = text.start + 1, *end = span_end(text);
    end -= text.length > 2 && end[-1] == '\'';
    if (*next == '\\' && next + 1 < end) {
        uint8_t bytes[3] = {0};
        next++;
        int count = decode_escape(parser, &next, true, bytes);
        if (!count)
            return false;
        *number = decode_character(bytes, count);
    } else if (next < end && *next != '\\' && (*next != '\'' || text.length == 3)) {
        *number = decode_character((const uint8_t *)next, end - next);
        next = end;
    }
    if (next != end || text.length < 2 || (end == span_end(text) && char_is(*end, CHAR_NAME))) {
        parser_fail(parser, text, "single quotes hold exactly one character");
        return parser_help(parser, "a string goes in double quotes");
    }
    lex_next(parser);
    return true;
}

static uint64_t float_bits(double number, bool is_double) {
    uint64_t bits = 0;
    float single = (float)number;
    if (is_double)
        memcpy(&bits, &number, sizeof number);
    else
        memcpy(&bits, &single, sizeof single);
    return bits;
}

// GNU as spells a float's exact bits 0f:7fc00000.
static bool parse_float_bits(Parser *parser, const char *digits, uint64_t *bits) {
    lex_from(parser, skip_name(digits));
    Span text = lex_since(parser, digits);
    return span_digits(text, 16, bits) || parser_fail(parser, text, "expected hex digits");
}

static bool parse_whole_float(Parser *parser, bool is_double, uint64_t *bits) {
    int64_t number;
    if (!parse_constant(parser, INT64_MIN, INT64_MAX, &number))
        return false;
    *bits = float_bits((double)number, is_double);
    return true;
}

// A sign belongs to the number at its start, and after the letter of an exponent.
static Span float_text(const char *start) {
    const char *end = skip_name(start + (*start == '-' || *start == '+'));
    if (end > start && (*end == '-' || *end == '+') && strchr("eEpP", end[-1]))
        end = skip_name(end + 1);
    return span_between(start, end);
}

static bool is_spelled_out(Span text, double *number) {
    bool negative = *text.start == '-';
    Span word = span_between(text.start + (negative || *text.start == '+'), span_end(text));
    *number = negative ? -__builtin_inf() : __builtin_inf();
    if (span_is(word, "nan"))
        *number = __builtin_nan("");
    return span_is(word, "nan") || span_is(word, "inf") || span_is(word, "infinity");
}

// RARS rounds to a double first, and then to a float.
static bool convert_float(Span text, bool is_double, bool round_twice, uint64_t *bits) {
    uint32_t single;
    double number;
    if (!is_double && !round_twice) {
        bool converted = fpu_parse_single(text.start, text.length, &single);
        *bits = converted ? single : 0;
        return converted;
    }
    if (!fpu_parse_double(text.start, text.length, bits))
        return false;
    memcpy(&number, bits, sizeof number);
    *bits = float_bits(number, is_double);
    return true;
}

// float = ["0f" | "0d"] (decimal | "inf" | "nan" | ":" hex) | constant
bool parse_float(Parser *parser, bool is_double, bool round_twice, uint64_t *bits) {
    const char *start = parser->token.text.start;
    if (start[0] == '0' && start[1] && strchr("fFdD", start[1]) && start[2] > ' ' &&
        start[2] != ',')
        start += 2;
    if (*start == ':' && start != parser->token.text.start)
        return parse_float_bits(parser, start + 1, bits);
    if (parser_means(parser, MEANS_FLOAT_BITS) && start[0] == '0' &&
        (start[1] == 'x' || start[1] == 'b'))
        return parse_constant(parser, INT64_MIN, INT64_MAX, (int64_t *)bits);
    Span text = float_text(start);
    double number;
    if (is_spelled_out(text, &number))
        *bits = float_bits(number, is_double);
    else if (!convert_float(text, is_double, round_twice, bits))
        return parse_whole_float(parser, is_double, bits);
    else if (*bits == float_bits(number, is_double))
        return parser_fail(parser, text, "%.*s is too large for a %s", SPAN(text),
                           is_double ? "double" : "float");
    lex_from(parser, span_end(text));
    return true;
}
