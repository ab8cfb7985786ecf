// RARS's .eqv, and #define: a name for any text. One for a plain number is kept as a constant,
// which means the same and needs no substitution.
#include "apps/asm/assembler.h"

static const char *text_of(const Assembler *as, const Symbol *symbol) {
    return (const char *)as->macros.texts.bytes + symbol->value;
}

// Octal is left as text, since .float reads it as decimal.
static bool is_plain_number(Span text, Value *value) {
    bool negative = *text.start == '-';
    Span digits = {text.start + negative, text.length - negative};
    bool hex = digits.length > 2 && digits.start[0] == '0' && (digits.start[1] | 0x20) == 'x';
    uint64_t number;
    if (hex)
        digits = (Span){digits.start + 2, digits.length - 2};
    if ((!hex && digits.length > 1 && *digits.start == '0') ||
        !span_digits(digits, hex ? 16 : 10, &number) || number > UINT32_MAX)
        return false;
    *value = (Value){.number = negative ? -(int64_t)number : (int64_t)number};
    return true;
}

// Unless it `replaces`, defining a name again is allowed only if nothing changes.
bool define_text(Assembler *as, Span name, Span text, bool replaces) {
    Symbol *symbol = symbol_enter(as, name, SPACE_VALUES);
    Value value;
    if (symbol && replaces && symbol->kind != KIND_UNDEFINED)
        symbol = symbol_supersede(as, symbol);
    if (!symbol)
        return false;
    bool may_be_pasted = HAS_DEFINE_PARAMETERS && as->file.preprocessed && replaces; // by ## or #
    if (!may_be_pasted && is_plain_number(text, &value))
        return (symbol->kind == KIND_CONSTANT && symbol_as_value(symbol).number == value.number) ||
               define_symbol(as, name, &value, false);
    if (symbol->kind != KIND_UNDEFINED)
        return (symbol->kind == KIND_TEXT && span_equals(text, text_of(as, symbol))) ||
               refuse_redefinition(as, name);
    uint32_t offset = as->macros.texts.size;
    if (!append(as, &as->macros.texts, text) || !append(as, &as->macros.texts, (Span){"", 1}))
        return false;
    symbol->value = offset;
    symbol->kind = KIND_TEXT;
    return as->macros.has_texts = true;
}

bool eqv_directive(Assembler *as, int unused) {
    (void)unused;
    Parser *parser = &as->parser;
    Span name;
    if (!parser_name(parser, &name))
        return false;
    if (parser->token.kind != ',')
        note_clue(parser, CLUE_RARS_FORM);
    if (!lex_more(parser) && !parser_means(parser, MEANS_NAMES_AGAIN))
        return parser_expected(parser, "the text that the name stands for");
    const char *start = parser->token.text.start;
    for (; parser->token.kind != TOKEN_END; lex_next(parser)) {
        Span word = parser->token.text;
        if (word.length == name.length && !memcmp(word.start, name.start, name.length))
            return parser_fail(parser, word, "'%.*s' cannot stand for itself", SPAN(name));
    }
    return define_text(as, name, lex_since(parser, start), parser_means(parser, MEANS_NAMES_AGAIN));
}

static bool takes_arguments(const Symbol *symbol) {
    return HAS_DEFINE_PARAMETERS && symbol->flavour == TEXT_WITH_PARAMETERS;
}

// Moves the cursor on to the next name that stands for text; NULL at the end of the line.
static const Symbol *next_text(const Assembler *as, const char **cursor) {
    for (const char *next = *cursor; *next;) {
        const char *end = skip_name(next);
        if (end == next) {
            next = *next == '"' || *next == '\'' ? skip_quoted(next)
                   : *next == '%'                ? skip_name(next + 1)
                   : skip_blanks(next) > next    ? skip_blanks(next)
                                                 : next + 1;
            continue;
        }
        const Symbol *symbol = symbol_find(as, span_between(next, end), SPACE_VALUES);
        if (symbol && symbol->kind == KIND_TEXT &&
            (!takes_arguments(symbol) || *skip_blanks(end) == '(')) {
            *cursor = next;
            return symbol;
        }
        next = end;
    }
    return NULL;
}

bool ends_among_arguments(Assembler *as) {
    if (!HAS_DEFINE_PARAMETERS || as->conditions.skipped || !input_charge(as, as->line.length))
        return false;
    const Symbol *symbol;
    for (const char *at = as->line.text; (symbol = next_text(as, &at)); at += symbol->length)
        if (takes_arguments(symbol) && !is_closed_list(skip_blanks(at + symbol->length)))
            return true;
    return false;
}

static bool is_exempt(const Assembler *as) {
    Span word = statement_word(as->line.text);
    return as->macros.nesting || as->conditions.skipped || span_is(word, ".eqv") ||
           span_is(word, ".ifdef") || span_is(word, ".ifndef");
}

// Puts the text of the name at *unread in its place, if that fits in the gap from `done`. A #define
// with parameters is first spelt out in the gap.
static bool replace_name(Assembler *as, const Symbol *symbol, char *done, char **unread,
                         unsigned depth) {
    Span name = {*unread, symbol->length};
    const char *text = text_of(as, symbol), *end = span_end(name);
    if (takes_arguments(symbol)) {
        if (!(end = define_expand(as, name, text, done, depth)))
            return false;
        text = done;
    }
    size_t length = strlen(text);
    if (length > (size_t)(end - done) || !input_charge(as, length + (end - span_end(name))))
        return parser_past_limit(&as->parser, (Span){0}, "bytes in a line", LIMIT_LINE_BYTES);
    // NOLINTNEXTLINE(bugprone-not-null-terminated-result): the rest of the line follows it
    *unread = memmove(done + (end - done) - length, text, length);
    return true;
}

// The text is rewritten within its own buffer, which has a gap in the middle:
//
//     [ finished text | gap | text still to be read ]
//                     done  unread                  limit
//
// A name's text is put in front of `unread`, so that names within it are replaced in turn. `uses`
// counts the replacements since the last name of the text itself, to catch one that never ends.
bool substitute_in(Assembler *as, char *text, char *limit, unsigned depth) {
    const char *found = text;
    const Symbol *symbol = next_text(as, &found);
    if (!symbol)
        return true;
    if (HAS_DEFINE_PARAMETERS && depth > LIMIT_DEFINE_DEPTH)
        return parser_past_limit(&as->parser, (Span){0}, "#defines within arguments",
                                 LIMIT_DEFINE_DEPTH);
    size_t waiting = strlen(found);
    char *done = text + (found - text), *unread = memmove(limit - waiting, found, waiting + 1);
    as->line.rewritten = true;
    for (unsigned uses = 0; symbol;) {
        size_t after_name = limit - unread - symbol->length;
        uses = after_name < waiting ? 0 : uses + 1;
        if (!uses)
            waiting = after_name;
        if (uses > LIMIT_EQV_USES)
            return parser_fail(&as->parser, (Span){0},
                               "'%.*s' depends on itself, or is past the limit of %d substitutions",
                               SPAN(symbol_name(symbol)), LIMIT_EQV_USES);
        if (!replace_name(as, symbol, done, &unread, depth))
            return false;
        found = unread;
        symbol = next_text(as, &found);
        size_t plain = symbol ? (size_t)(found - unread) : strlen(unread) + 1;
        done = (char *)memmove(done, unread, plain) + plain;
        unread += plain;
    }
    return true;
}

bool substitute_texts(Assembler *as) {
    char *text = as->line.text;
    if (is_exempt(as) || substitute_in(as, text, text + LIMIT_LINE_BYTES, 0))
        return true;
    text[0] = '\0';
    return as->line.rewritten = false;
}
