// Directives that emit data: lists of numbers and strings, and runs of one value.
#include "apps/asm/dialects/standard/standard.h"

static const struct {
    uint8_t alignment, fix;
} shapes[] = {
    [LIST_WORD] = {4, FIX_WORD},
    [LIST_BYTE] = {1, FIX_BYTE},
    [LIST_HALF] = {2, FIX_HALF},
    [LIST_DOUBLEWORD] = {4, FIX_DOUBLEWORD}, // RARS stores it as two words
    [LIST_FLOAT] = {4, FIX_WORD},
    [LIST_DOUBLE] = {8, FIX_DOUBLEWORD},
};

// Each byte becomes a character of `size` bytes.
static bool put_characters(Assembler *as, const void *bytes, uint32_t count, uint32_t size) {
    if (size == 1)
        return section_put(as, bytes, count);
    for (uint32_t i = 0; i < count; i++)
        if (!section_put(as, &(uint64_t){((const uint8_t *)bytes)[i]}, size))
            return false;
    return true;
}

static bool put_escape(Assembler *as, const char **cursor, uint32_t size) {
    uint8_t bytes[3];
    ++*cursor;
    int count =
        decode_escape(&as->parser, cursor, assembling_gnu(as) || as->file.gnu_idioms, bytes);
    return count && put_characters(as, bytes, count, size);
}

static bool string(Assembler *as, bool terminated, uint32_t size) {
    enum { PIECE = 256 };
    Parser *parser = &as->parser;
    Span text = parser->token.text;
    if (parser->token.kind != TOKEN_STRING)
        return parser_expected(parser, "a string in double quotes");
    for (const char *next = text.start + 1; *next != '"';) {
        if (!*next || (*next == '\\' && !next[1]))
            return parser_fail(parser, text, "the string has no closing quote");
        const char *plain = next;
        while (*next && *next != '"' && *next != '\\' && next < plain + PIECE)
            next++;
        if (next > plain ? !put_characters(as, plain, next - plain, size)
                         : !put_escape(as, &next, size))
            return false;
    }
    lex_next(parser);
    bool goes_on = assembling_gnu(as) && parser->token.kind == TOKEN_STRING; // "a" "b" is "ab"
    return !terminated || goes_on || put_characters(as, "", 1, size);
}

bool wide_string_directive(Assembler *as, int size) {
    while (lex_more(&as->parser))
        if (!string(as, true, size))
            return false;
    return true;
}

static bool parse_item(Assembler *as, ListKind kind, Code *code) {
    Parser *parser = &as->parser;
    const char *start = parser->token.text.start;
    *code = (Code){.fix = shapes[kind].fix};
    parser->in_list = !assembling_gnu(as);
    bool parsed = kind >= LIST_FLOAT ? parse_float(parser, kind == LIST_DOUBLE, !assembling_gnu(as),
                                                   (uint64_t *)&code->value.number)
                                     : parse_expression(parser, &code->value);
    parser->in_list = false;
    code->where = lex_since(parser, start);
    return parsed;
}

static bool emit_copies(Assembler *as, Code *code, uint32_t count, Span where) {
    uint32_t size = patch_size(code->fix);
    if (value_is_known(&code->value))
        return patch_words(&as->parser, code->fix, code->words, code->value.number, code->where) &&
               section_fill(as, where, count, code->words, size);
    while (count && input_charge(as, size) && emit_code(as, code, false))
        count--;
    return !count;
}

static bool repeated(Assembler *as, Code *code) {
    int64_t count;
    note_clue(&as->parser, CLUE_RARS_FORM);
    return parse_constant(&as->parser, 1, INT32_MAX, &count) &&
           emit_copies(as, code, count, lex_since(&as->parser, code->where.start));
}

// item = value [":" count]
static bool item(Assembler *as, int kind) {
    bool aligned = kind < LIST_UNALIGNED;
    kind &= ~LIST_UNALIGNED;
    if (kind >= LIST_ASCII)
        return string(as, kind == LIST_ASCIZ, 1);
    if (as->parser.token.kind == TOKEN_STRING) {
        parser_expected(&as->parser, "a number");
        return parser_help(&as->parser, "text goes after .string");
    }
    Code code;
    if ((aligned && !align_naturally(as, shapes[kind].alignment)) || !parse_item(as, kind, &code))
        return false;
    if (lex_accept(&as->parser, ':'))
        return repeated(as, &code);
    return emit_code(as, &code, kind == LIST_WORD && in_code(as) && !(as->section.pc & 3));
}

bool list_directive(Assembler *as, int kind) {
    as->file.list_kind = kind;
    if (in_code(as))
        note_clue(&as->parser, CLUE_DATA_IN_TEXT);
    while (lex_more(&as->parser))
        if (!item(as, kind))
            return false;
    return true;
}

// block = count ["," value]
bool block_directive(Assembler *as, int kind) {
    Span where = as->parser.token.text;
    int64_t count;
    Code code = {.fix = shapes[kind].fix};
    return parse_constant(&as->parser, 0, INT32_MAX, &count) &&
           (!lex_more(&as->parser) || parse_item(as, kind, &code)) &&
           emit_copies(as, &code, count, where);
}

// space = size ["," fill]
bool space_directive(Assembler *as, int unused) {
    (void)unused;
    Parser *parser = &as->parser;
    const char *start = parser->token.text.start;
    int64_t size, fill = 0;
    if (in_code(as))
        note_clue(parser, CLUE_DATA_IN_TEXT);
    if (!parse_constant(parser, 0, UINT32_MAX, &size))
        return false;
    Span where = lex_since(parser, start);
    return (!lex_more(parser) || parse_constant(parser, -128, 255, &fill)) &&
           section_fill(as, where, size, &fill, 1);
}

// fill = count ["," size ["," value]]
bool fill_directive(Assembler *as, int unused) {
    (void)unused;
    Parser *parser = &as->parser;
    Span where = parser->token.text;
    int64_t count, size = 1, value = 0;
    if (!parse_constant(parser, 0, UINT32_MAX, &count) ||
        (lex_more(parser) && !parse_constant(parser, 0, 8, &size)) ||
        (lex_more(parser) && !parse_constant(parser, INT32_MIN, UINT32_MAX, &value)))
        return false;
    return section_fill(as, where, count, &(uint64_t){(uint32_t)value}, size);
}
