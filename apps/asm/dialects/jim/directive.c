// Jim's directives.
#include "apps/asm/dialects/jim/jim.h"
#include "kernel/lib/bytes.h"

static bool has_operand(const Assembler *as) {
    return as->parser.token.kind != TOKEN_END;
}

static bool is_same_again(Assembler *as, Symbol *symbol, Value value) {
    Value first =
        symbol->kind == KIND_DEFERRED ? (Value){.symbol = symbol} : symbol_as_value(symbol);
    return symbol->kind <= KIND_DEFERRED && foresee(as, &first, 0) && foresee(as, &value, 0) &&
           value_is_known(&first) && value_is_known(&value) &&
           (uint32_t)first.number == (uint32_t)value.number;
}

// A name may be defined again with the same value, as when a file is included twice.
static bool define(Assembler *as, const Value *value, Flavour flavour) {
    Span name = jim_of(as)->label;
    if (!name.length)
        return true;
    if (jim_of(as)->local_label.length)
        return flavour == FLAVOUR_PLAIN
                   ? define_numeric_label(as, jim_of(as)->local_label)
                   : parser_fail(&as->parser, name, "a number can only label an address");
    Symbol *symbol = symbol_enter(as, name, SPACE_VALUES);
    if (!symbol)
        return false;
    if (symbol->kind != KIND_UNDEFINED)
        return is_same_again(as, symbol, *value) || refuse_redefinition(as, name);
    symbol->flavour = flavour;
    return define_symbol(as, name, value, false);
}

bool jim_define_label(Assembler *as) {
    Value address = here(as);
    return define(as, &address, FLAVOUR_PLAIN);
}

static bool needs_name(Assembler *as) {
    return jim_of(as)->label.length ||
           parser_fail(&as->parser, statement_word(as->line.text), "a name must come before this");
}

static bool equ(Assembler *as, int flavour) {
    Value value;
    return needs_name(as) && parse_expression(&as->parser, &value) && define(as, &value, flavour);
}

static bool register_name(Assembler *as, int unused) {
    (void)unused;
    Span name = jim_of(as)->label, target = as->parser.token.text;
    int number = jim_find_register(as, target);
    if (number < 0)
        return parser_expected(&as->parser, "a register");
    lex_next(&as->parser);
    int earlier = jim_find_register(as, name);
    if (!needs_name(as) || earlier == number)
        return earlier == number;
    if (earlier >= 0 || jim_of(as)->local_label.length)
        return parser_fail(&as->parser, name, "'%.*s' cannot name this register", SPAN(name));
    Symbol *symbol = symbol_enter(as, name, SPACE_VALUES);
    if (!symbol || symbol->kind != KIND_UNDEFINED)
        return symbol && refuse_redefinition(as, name);
    symbol->kind = KIND_REGISTER;
    symbol->value = number;
    return true;
}

static bool put_value(Assembler *as, FixKind kind, Value value, Span where) {
    Code code = {.value = value, .where = where, .fix = kind};
    return jim_has_room(as, where, patch_size(kind)) && emit_code(as, &code, false);
}

static bool put_string(Assembler *as, FixKind kind) {
    Parser *parser = &as->parser;
    const char *start = parser->token.text.start, *next = start + 1;
    while (*next != *start) {
        if (!*next)
            return parser_fail(parser, (Span){start, 1}, "the string has no closing %c", *start);
        if (!put_value(as, kind, (Value){.number = jim_character(&next)}, (Span){start, 1}))
            return false;
    }
    lex_from(parser, next + 1);
    if (*start != '\'' || !has_operand(as) || parser->token.kind == ',')
        return true;
    parser_expected(parser, "a comma after the string");
    return parser_help(parser, "to compute with a character, put it second: 1 + 'a'");
}

static bool put_expression(Assembler *as, FixKind kind) {
    const char *start = as->parser.token.text.start;
    Value value;
    return parse_expression(&as->parser, &value) &&
           put_value(as, kind, value, lex_since(&as->parser, start));
}

// list = (string | expression) {"," (string | expression)}
static bool list(Assembler *as, int kind) {
    do {
        bool is_string = has_operand(as) && strchr("\"'/`", *as->parser.token.text.start);
        if (!(is_string ? put_string(as, kind) : put_expression(as, kind)))
            return false;
    } while (lex_accept(&as->parser, ','));
    return true;
}

// fill = "," expression
static bool fill(Assembler *as, uint32_t size) {
    Span where = as->parser.token.text;
    uint32_t byte;
    lex_next(&as->parser);
    if (!jim_constant(as, 0, &byte) || !jim_has_room(as, where, size))
        return false;
    while (size && section_put(as, &(uint8_t){(uint8_t)byte}, 1))
        size--;
    return !size;
}

// defs = size [fill]
static bool defs(Assembler *as, int unused) {
    (void)unused;
    uint32_t size;
    return jim_constant(as, 0, &size) &&
           (as->parser.token.kind == ',' ? fill(as, size) : jim_reserve(as, size));
}

// Any boundary will do, not only a power of two.
static bool parse_boundary(Assembler *as, uint32_t *boundary) {
    *boundary = 4;
    if (has_operand(as) && !jim_constant(as, 1, boundary))
        return false;
    *boundary = MAX_OF(*boundary, 1);
    return true;
}

static bool label_new_address(Assembler *as) {
    listing_move_line(as);
    return jim_define_label(as);
}

// align = [boundary [fill]]
static bool align(Assembler *as, int unused) {
    (void)unused;
    uint32_t boundary;
    if (!parse_boundary(as, &boundary))
        return false;
    uint32_t size = (boundary - as->section.pc % boundary) % boundary;
    return as->parser.token.kind == ',' ? jim_define_label(as) && fill(as, size)
                                        : jim_reserve(as, size) && label_new_address(as);
}

static bool org(Assembler *as, int unused) {
    (void)unused;
    uint32_t address;
    return jim_constant(as, as->section.pc, &address) && jim_move(as, address) &&
           label_new_address(as);
}

static bool name_offset(Assembler *as) {
    return define(as, &jim_of(as)->offset, FLAVOUR_OFFSET);
}

static bool adjust(Assembler *as, Value *value, Calc operation, uint32_t number) {
    return value_combine(&as->parser, operation, value, &(Value){.number = number});
}

// struct = [first offset]
static bool structure(Assembler *as, int unused) {
    (void)unused;
    uint32_t first = 0;
    if (has_operand(as) && !jim_constant(as, 0, &first))
        return false;
    jim_of(as)->offset = (Value){.number = (int32_t)first};
    return name_offset(as);
}

// field = [count]
static bool field(Assembler *as, int size) {
    Value count = {.number = 1};
    return name_offset(as) && (!has_operand(as) || parse_expression(&as->parser, &count)) &&
           adjust(as, &count, CALC_MULTIPLY, size) &&
           value_combine(&as->parser, CALC_ADD, &jim_of(as)->offset, &count);
}

static bool align_field(Assembler *as, int unused) {
    (void)unused;
    Value *offset = &jim_of(as)->offset;
    uint32_t boundary;
    return parse_boundary(as, &boundary) && adjust(as, offset, CALC_ADD, boundary - 1) &&
           adjust(as, offset, CALC_DIVIDE32, boundary) &&
           adjust(as, offset, CALC_MULTIPLY, boundary) && name_offset(as);
}

// rva's names have no quotes, and end at a blank.
static bool include(Assembler *as, int is_source) {
    Parser *parser = &as->parser;
    if (!has_operand(as))
        return parser_expected(parser, "the name of a file");
    bool quoted = parser->token.kind == TOKEN_STRING;
    const char *start = parser->token.text.start + quoted;
    Span name = {start, strcspn(start, quoted ? "\"" : " \t;")};
    lex_from(parser, span_end(name) + (*span_end(name) == '"'));
    return jim_end_line(parser) &&
           (is_source ? include_source(as, name) : include_bytes(as, name, 0, UINT32_MAX));
}

static bool export(Assembler *as, int unused) {
    (void)unused;
    Span name;
    do {
        if (!parser_name(&as->parser, &name) || !declare_global(as, name, false))
            return false;
    } while (lex_accept(&as->parser, ','));
    return true;
}

static bool entry(Assembler *as, int unused) {
    (void)unused;
    if (as->entry.is_set)
        return parser_fail(&as->parser, (Span){0}, "the program already has an ENTRY");
    as->entry.is_set = true;
    as->entry.address = as->section.pc;
    as->entry.scope = as->names.scope;
    return true;
}

// clang-format off
static const JimDirective table[] = {
    {{"defb"},         list, FIX_BYTE, LABEL_IS_ADDRESS},
    {{"dcb"},          list, FIX_BYTE, LABEL_IS_ADDRESS},
    {{"defh"},         list, FIX_HALF, LABEL_IS_ADDRESS},
    {{"dcw"},          list, FIX_HALF, LABEL_IS_ADDRESS},
    {{"defw"},         list, FIX_WORD, LABEL_IS_ADDRESS},
    {{"dcd"},          list, FIX_WORD, LABEL_IS_ADDRESS},
    {{"defs"},         defs, 0, LABEL_IS_ADDRESS},
    {{"align"},        align, 0, LABEL_IS_ITS_OWN},
    {{"org"},          org, 0, LABEL_IS_ITS_OWN},
    {{"origin"},       org, 0, LABEL_IS_ITS_OWN},

    {{"equ"},          equ, FLAVOUR_VALUE, LABEL_IS_ITS_OWN},
    {{"def"},          equ, FLAVOUR_CONSTANT, LABEL_IS_ITS_OWN},
    {{"rn"},           register_name, 0, LABEL_IS_ITS_OWN},
    {{"export"},       export, 0, LABEL_IS_ADDRESS},
    {{"entry"},        entry, 0, LABEL_IS_ADDRESS},

    {{"struct"},       structure, 0, LABEL_IS_ITS_OWN},
    {{"structure"},    structure, 0, LABEL_IS_ITS_OWN},
    {{"record"},       structure, 0, LABEL_IS_ITS_OWN},
    {{"alias"},        field, 0, LABEL_IS_ITS_OWN},
    {{"byte"},         field, 1, LABEL_IS_ITS_OWN},
    {{"half"},         field, 2, LABEL_IS_ITS_OWN},
    {{"halfword"},     field, 2, LABEL_IS_ITS_OWN},
    {{"word"},         field, 4, LABEL_IS_ITS_OWN},
    {{"double"},       field, 8, LABEL_IS_ITS_OWN},
    {{"doubleword"},   field, 8, LABEL_IS_ITS_OWN},
    {{"struct_align"}, align_field, 0, LABEL_IS_ITS_OWN},
    {{"rec_align"},    align_field, 0, LABEL_IS_ITS_OWN},

    {{"if"},           if_directive, IF_TRUE, CONDITIONAL_TOO},
    {{"else"},         else_directive, false, CONDITIONAL_TOO},
    {{"endif"},        endif_directive, 0, CONDITIONAL_TOO},
    {{"fi"},           endif_directive, 0, CONDITIONAL_TOO},

    {{"include"},      include, true, LABEL_IS_ADDRESS},
    {{"get"},          include, true, LABEL_IS_ADDRESS},
    {{"import"},       include, false, LABEL_IS_ADDRESS},
    {{"arch"},         skip_rest, 0, LABEL_IS_ADDRESS},
    {{"architecture"}, skip_rest, 0, LABEL_IS_ADDRESS},
};
// clang-format on

const JimDirective *jim_find_directive(Span name) {
    Keyword keyword;
    keyword_from(&keyword, name);
    for (const JimDirective *directive = table; directive < table + COUNT_OF(table); directive++)
        if (keyword_is(&directive->name.keyword, &keyword))
            return directive;
    return NULL;
}
