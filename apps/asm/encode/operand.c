// Reads an instruction's operands without knowing the instruction. Commas are optional.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

static int find_register(Span name) {
    return isa_find_register(name.start, name.length);
}

// base = "(" REGISTER ")". Leaves the parser alone, and gives -1, if something else comes.
static int base_register(Parser *parser) {
    const char *start = skip_blanks(parser->token.text.start + 1);
    const char *end = skip_name(start), *close = skip_blanks(end);
    int number = *close == ')' ? find_register(span_between(start, end)) : -1;
    if (number >= 0)
        lex_from(parser, close + 1);
    return number;
}

// Whether the name at the parser is a whole operand, and not the start of an expression. In
// `addi t0, t0 -1` it is, but GCC may well write `la a0, s1+4` for a variable named s1.
static bool name_stands_alone(Parser *parser, bool is_register) {
    Span name = parser->token.text;
    char next = *span_end(name);
    if (next == ',' || next == '\0')
        return true;
    if (is_register && !parser_means(parser, MEANS_GNU))
        return char_is(next, CHAR_BLANK) || !name_is_defined(parser, name) || next == ';';
    next = *skip_blanks(span_end(name));
    return char_is(next, CHAR_NAME) || strchr(",;#", next);
}

// A program is linked whole, and has one thread, whose tp is 0. So a thread-local variable's offset
// is its address, and an address needs no table to be loaded from: see FIX_GOT_HI.
// clang-format off
static const struct {
    char name[16];
    uint8_t fix;
} modifiers[] = {
    {"hi", FIX_HI},                  {"lo", FIX_LO},
    {"pcrel_hi", FIX_PCREL_HI},      {"pcrel_lo", FIX_PCREL_LO},
    {"got_pcrel_hi", FIX_GOT_HI},    {"tprel_hi", FIX_HI},
    {"tprel_lo", FIX_LO},            {"tprel_add", FIX_NONE},
    {"tls_ie_pcrel_hi", FIX_GOT_HI}, {"tls_gd_pcrel_hi", FIX_PCREL_HI},
};
// clang-format on

// modifier = "%" NAME
static bool modifier(Parser *parser, Operand *operand) {
    const char *start = parser->token.text.start;
    Span name = span_between(start + 1, skip_name(start + 1));
    lex_from(parser, span_end(name));
    for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
        if (!span_is(name, modifiers[i].name))
            continue;
        if (name.length > strlen("pcrel_hi") || *name.start == 't')
            note_clue(parser, CLUE_GNU_FORM);
        operand->modifier = modifiers[i].fix;
        operand->is_remark = modifiers[i].fix == FIX_NONE;
        return true;
    }
    parser_fail(parser, lex_since(parser, start), "'%%%.*s' is no %s", SPAN(name),
                parser->token.kind == '(' ? "known modifier" : "parameter of a macro here");
    return parser_help(parser, "the modifiers are %%hi, %%lo, %%pcrel_hi and %%pcrel_lo");
}

// operand = NAME | [modifier] expression
static bool plain_operand(Parser *parser, Operand *operand) {
    operand->text = parser->token.text;
    operand->modifier = FIX_NONE;
    operand->lacks_offset = operand->is_remark = false;
    if (parser->token.kind == TOKEN_NAME) {
        operand->reg = find_register(operand->text);
        operand->shape = SHAPE_NAME;
        if (name_stands_alone(parser, operand->reg >= 0)) {
            const char *end = span_end(operand->text);
            lex_from(parser, *end == ',' ? end + 1 : end); // the comma need not become a token
            return true;
        }
    }
    operand->reg = -1;
    operand->shape = SHAPE_VALUE;
    if (parser->token.kind == '%' && !modifier(parser, operand))
        return false;
    // In %pcrel_lo(label + 4), the 4 is added to the target of the auipc at the label.
    parser->keeps_symbols = operand->modifier == FIX_PCREL_LO;
    bool parsed = parse_expression(parser, &operand->value);
    parser->keeps_symbols = false;
    operand->text = lex_since(parser, operand->text.start);
    return parsed;
}

// A base register joins the offset before it, if there is one.
static bool add_base(Parser *parser, Operands *operands, int base, Span text) {
    Operand *operand = &operands->list[operands->count];
    if (operands->count && operand[-1].reg < 0) {
        operand--;
        if (operand->shape == SHAPE_NAME && !name_value(parser, operand->text, &operand->value))
            return false;
    } else {
        *operand = (Operand){.text = text, .lacks_offset = true};
        operands->count++;
    }
    operand->shape = SHAPE_MEMORY;
    operand->reg = base;
    return true;
}

// One operand more than any instruction takes is kept, for the error to point at.
bool parse_operands(Parser *parser, Operands *operands) {
    for (operands->count = 0; operands->count <= MAX_OPERANDS && lex_more(parser);) {
        const char *start = parser->token.text.start;
        int base = parser->token.kind == '(' ? base_register(parser) : -1;
        if (base >= 0 ? !add_base(parser, operands, base, lex_since(parser, start))
                      : !plain_operand(parser, &operands->list[operands->count++]))
            return false;
        if (operands->list[operands->count - 1].is_remark)
            operands->count--;
    }
    return true;
}
