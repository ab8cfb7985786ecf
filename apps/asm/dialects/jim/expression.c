// Jim's operators, numbers, characters and local labels. The shared evaluator does the rest.
#include "apps/asm/dialects/jim/jim.h"
#include "kernel/lib/bytes.h"

// clang-format off
const Operator jim_operators[] = {
    {"+", 2, CALC_ADD},              {"-", 2, CALC_SUBTRACT},
    {"<<", 6, CALC_SHIFT_LEFT},      {"shl", 6, CALC_SHIFT_LEFT},       {"lsl", 6, CALC_SHIFT_LEFT},
    {">>", 6, CALC_SHIFT_RIGHT32},   {"shr", 6, CALC_SHIFT_RIGHT32},    {"lsr", 6, CALC_SHIFT_RIGHT32},
    {"&", 5, CALC_AND},              {"and", 5, CALC_AND},
    {"|", 4, CALC_OR},               {"or", 4, CALC_OR},
    {"^", 4, CALC_XOR},              {"xor", 4, CALC_XOR},              {"eor", 4, CALC_XOR},
    {"*", 3, CALC_MULTIPLY},
    {"/", 3, CALC_DIVIDE32},         {"div", 3, CALC_DIVIDE32},
    {"\\", 3, CALC_REMAINDER32},     {"mod", 3, CALC_REMAINDER32},
    {"=", 1, CALC_EQUAL},            {"eq", 1, CALC_EQUAL},
    {"!=", 1, CALC_UNEQUAL},         {"<>", 1, CALC_UNEQUAL},           {"ne", 1, CALC_UNEQUAL},
    {"<=", 1, CALC_LESS_EQUAL32},    {"ls", 1, CALC_LESS_EQUAL32},      {"le", 1, CALC_LESS_EQUAL},
    {">=", 1, CALC_GREATER_EQUAL32}, {"hs", 1, CALC_GREATER_EQUAL32},   {"ge", 1, CALC_GREATER_EQUAL},
    {"<", 1, CALC_LESS32},           {"lo", 1, CALC_LESS32},            {"lt", 1, CALC_LESS},
    {">", 1, CALC_GREATER32},        {"hi", 1, CALC_GREATER32},         {"gt", 1, CALC_GREATER},
    {"", 0, 0},
};
// clang-format on

static bool parse_spaced_digits(Span digits, unsigned base, uint64_t *number) {
    bool has_digit = false;
    *number = 0;
    for (const char *next = digits.start; next < span_end(digits); next++) {
        uint64_t digit;
        if (*next == '_')
            continue;
        if (!span_digits((Span){next, 1}, base, &digit))
            return false;
        *number = MIN_OF(*number * base + digit, UINT32_MAX + 1ull);
        has_digit = true;
    }
    return has_digit;
}

// number = digits | ("0x" | "$") hex | ("0b" | ":") binary | "@" octal
static bool number(Parser *parser, Value *value) {
    const char *start = parser->token.text.start;
    int mark = start[1] | CHAR_CAPITAL;
    unsigned base = 10, prefix = 1;
    if (*start == '0' && (mark == 'x' || mark == 'b'))
        base = mark == 'x' ? 16 : 2, prefix = 2;
    else if (char_is(*start, CHAR_DIGIT))
        prefix = 0;
    else
        base = *start == '$' ? 16 : *start == '@' ? 8 : 2;
    lex_from(parser, skip_name(start + 1));
    Span text = lex_since(parser, start);
    uint64_t wide;
    if (!parse_spaced_digits((Span){start + prefix, text.length - prefix}, base, &wide)) {
        parser_fail(parser, text, "'%.*s' is not a whole number", SPAN(text));
        return parser_help(parser, "numbers look like 42, 0x2A, $2A, 0b101010, :101010 or @52");
    }
    value->number = (int32_t)wide;
    return wide <= UINT32_MAX ||
           parser_fail(parser, text, "%.*s does not fit in 32 bits", SPAN(text));
}

uint8_t jim_character(const char **cursor) {
    static const char letters[] = "0abfnrtv", meanings[] = "\0\a\b\f\n\r\t\v";
    char character = *(*cursor)++;
    if (character != '\\' || !**cursor)
        return character;
    character = *(*cursor)++;
    const char *letter = strchr(letters, character);
    return letter ? meanings[letter - letters] : character;
}

static bool character(Parser *parser, Value *value) {
    const char *next = parser->token.text.start + 1;
    value->number = *next ? jim_character(&next) : 0;
    if (*next != '\'')
        return parser_fail(parser, parser->token.text, "single quotes here hold exactly one byte");
    lex_from(parser, next + 1);
    return true;
}

Span jim_digits(Span number) {
    while (number.length > 1 && *number.start == '0')
        number = (Span){number.start + 1, number.length - 1};
    return number;
}

static bool was_defined(const Assembler *as, Span digits) {
    const Symbol *latest = symbol_find(as, digits, SPACE_VALUES);
    return latest && (latest->kind != KIND_UNDEFINED || latest->next);
}

static bool labels_this_line(const Assembler *as, Span digits) {
    Span own = jim_of(as)->local_label;
    return own.length == digits.length && !memcmp(own.start, digits.start, own.length);
}

// local = "%" ["F" | "B"] digits
static bool local_label(Parser *parser, Value *value) {
    const char *start = parser->token.text.start, *end = skip_name(start + 1);
    int direction = start[1] | CHAR_CAPITAL;
    Span digits = span_between(start + 1 + (direction == 'f' || direction == 'b'), end);
    lex_from(parser, end);
    if (!digits.length || strspn(digits.start, "0123456789") != digits.length) {
        parser_fail(parser, span_between(start, end),
                    "expected a local label, such as %%F1 or %%B1");
        return parser_help(parser, "there is no %%hi or %%lo, and a remainder is MOD");
    }
    digits = jim_digits(digits);
    bool forward = direction == 'f' ? !labels_this_line(parser->as, digits)
                                    : direction != 'b' && !was_defined(parser->as, digits);
    return numeric_label_value(parser->as, digits, forward, value);
}

OperandResult jim_operand(Parser *parser, Value *value) {
    char first = *parser->token.text.start;
    bool read;
    if (char_is(first, CHAR_DIGIT) || first == '$' || first == ':' || first == '@')
        read = number(parser, value);
    else if (first == '\'')
        read = character(parser, value);
    else if (first == '%')
        read = local_label(parser, value);
    else
        return OPERAND_DECLINED;
    return read ? OPERAND_READ : OPERAND_FAILED;
}

bool jim_constant(Assembler *as, uint32_t first_guess, uint32_t *number) {
    Parser *parser = &as->parser;
    const char *start = parser->token.text.start;
    Value value;
    if (!parse_expression(parser, &value) || !foresee(as, &value, first_guess))
        return false;
    *number = value.number;
    if (value_is_known(&value))
        return true;
    Span text = lex_since(parser, start);
    parser_fail(parser, text, "the value of '%.*s' is not known yet", SPAN(text));
    return parser_help(parser, "define it earlier, or load the source from a file");
}
