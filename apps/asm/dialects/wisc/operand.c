// Reads WISC's registers, numbers and labels.
#include "apps/asm/dialects/wisc/operand.h"

bool wisc_at_register(Parser *parser) {
    return lex_more(parser) && *parser->token.text.start == '$';
}

bool wisc_register(Parser *parser, int *reg) {
    if (!wisc_at_register(parser))
        return parser_expected(parser, "a register, such as $t0 or $2");
    Span name = parser->token.text;
    *reg = wisc_find_register(name.start, name.length);
    lex_next(parser);
    if (*reg >= 0)
        return true;
    parser_fail(parser, name, "WISC has no register %.*s", SPAN(name));
    return parser_help(parser, "they are $0 to $7, or $sp $fp $t0 $t1 $v0 $v1 $6 $ra");
}

static bool is_hex(Span digits) {
    return digits.length > 2 && digits.start[0] == '0' && (digits.start[1] | 0x20) == 'x';
}

bool wisc_decimal(Parser *parser, int32_t low, int32_t high, int32_t *number) {
    lex_more(parser);
    const char *start = parser->token.text.start;
    bool negative = lex_accept(parser, '-');
    if (!negative)
        lex_accept(parser, '+');
    uint64_t size;
    if (parser->token.kind != TOKEN_NUMBER || !span_digits(parser->token.text, 10, &size)) {
        bool hex = is_hex(parser->token.text);
        parser_expected(parser, "a decimal number");
        return hex && parser_help(parser, "only li and .word take hex, and without a sign");
    }
    lex_next(parser);
    Span text = lex_since(parser, start);
    *number = negative ? -(int32_t)(size & INT32_MAX) : (int32_t)(size & INT32_MAX);
    return (size <= INT32_MAX && *number >= low && *number <= high) ||
           parser_fail(parser, text, "%.*s does not fit the range here, %d to %d", SPAN(text), low,
                       high);
}

bool wisc_word(Parser *parser, int32_t *number) {
    lex_more(parser);
    Span text = parser->token.text;
    if (!is_hex(text))
        return wisc_decimal(parser, INT16_MIN, INT16_MAX, number);
    uint64_t bits;
    lex_next(parser);
    if (!span_digits((Span){text.start + 2, text.length - 2}, 16, &bits) || bits > UINT16_MAX)
        return parser_fail(parser, text, "%.*s is not a number from 0x0 to 0xFFFF", SPAN(text));
    *number = (int32_t)bits;
    return true;
}

bool wisc_source(Parser *parser, WiscSource *source) {
    *source = (WiscSource){.reg = -1};
    return wisc_at_register(parser) ? wisc_register(parser, &source->reg)
                                    : wisc_decimal(parser, -16, 15, &source->number);
}

// A label may be used before it is defined, so its first mention settles which section it belongs
// to. WISC has no macros, which leaves their name space free to remember that.
static bool belongs_in(Assembler *as, Span name, bool in_text, bool defining) {
    Symbol *note = symbol_enter(as, name, SPACE_MACROS);
    if (!note)
        return false;
    if (note->value == 0)
        note->value = as->input.frame.at.line << 1 | in_text;
    if ((note->value & 1) == in_text)
        return true;
    const char *here = in_text ? ".text" : ".data", *there = in_text ? ".data" : ".text";
    return parser_fail(&as->parser, name, "'%.*s' %s in %s here, but line %u has it in %s",
                       SPAN(name), defining ? "is" : "must be", here, note->value >> 1, there);
}

static bool label_value(Assembler *as, bool in_text, WiscTarget *target) {
    Parser *parser = &as->parser;
    if (wisc_at_register(parser) || parser->token.kind != TOKEN_NAME)
        return parser_expected(parser, "a label");
    return parser_name(parser, &target->name) && belongs_in(as, target->name, in_text, false) &&
           symbol_value(as, target->name, &target->value);
}

bool wisc_code_label(Assembler *as, WiscTarget *target) {
    return label_value(as, true, target);
}

bool wisc_variable(Assembler *as, WiscTarget *target) {
    return label_value(as, false, target) &&
           value_combine(&as->parser, CALC_SHIFT_RIGHT32, &target->value, &(Value){.number = 1});
}

bool wisc_define_label(Assembler *as, Span name) {
    return define_label(as, name) && belongs_in(as, name, in_code(as), true);
}
