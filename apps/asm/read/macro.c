// Reads the definitions of macros and repeated blocks, in RARS's style and in GNU's.
#include "apps/asm/read/definition.h"

bool add_binding(Assembler *as, Buffer *buffer, Span name, char flag, Span value) {
    char *out = grow(as, buffer, name.length + value.length + 3);
    if (!out)
        return false;
    out = (char *)memcpy(out, name.start, name.length) + name.length;
    *out++ = '\0';
    *out++ = flag;
    ((char *)memcpy(out, value.start, value.length))[value.length] = '\0';
    return true;
}

static bool end_bindings(Assembler *as) {
    return append(as, &as->macros.definitions, (Span){"", 1});
}

static Definition *recorded(const Assembler *as) {
    return definition_at(as, as->macros.recording);
}

// From here on the block is read to its end, even if its first line turns out wrong.
static bool begin_definition(Assembler *as) {
    uint32_t padding = -as->macros.definitions.size % _Alignof(Definition);
    as->macros.recording = as->macros.definitions.size + padding;
    if (!grow(as, &as->macros.definitions, padding + sizeof(Definition)))
        return false;
    *recorded(as) = (Definition){.at = as->input.frame.at};
    as->macros.nesting = 1;
    return true;
}

static bool begin_body(Assembler *as, bool heading_read) {
    if (!as->macros.nesting || !end_bindings(as))
        return false;
    recorded(as)->body = as->macros.definitions.size;
    return heading_read;
}

static bool parameter_flag(Parser *parser, char *flag) {
    Span word;
    if (!lex_accept(parser, ':'))
        return true;
    if (!parser_name(parser, &word))
        return false;
    *flag = span_is(word, "req") ? BINDING_REQUIRED : BINDING_REST;
    return span_is(word, "req") || span_is(word, "vararg") ||
           parser_fail(parser, word, "expected req or vararg");
}

// parameter = "%" NAME | NAME [":" ("req" | "vararg")] ["=" default]
static bool parameter(Assembler *as) {
    Parser *parser = &as->parser;
    const char *start = parser->token.text.start;
    Span name = span_between(start, skip_name(start + (*start == '%'))), value = {"", 0};
    char flag = BINDING_PLAIN;
    if (name.length <= (*start == '%'))
        return parser_expected(parser, "a parameter");
    if (recorded(as)->count++ == LIMIT_MACRO_PARAMETERS)
        return parser_past_limit(parser, name, "parameters", LIMIT_MACRO_PARAMETERS);
    lex_from(parser, span_end(name));
    if (!parameter_flag(parser, &flag))
        return false;
    if (lex_accept(parser, '=')) {
        const char *cursor = parser->token.text.start;
        next_argument(&cursor, skip_statement(cursor), true, &value);
        lex_from(parser, cursor);
    }
    recorded(as)->rars_style |= *start == '%';
    return add_binding(as, &as->macros.definitions, name, flag, unquoted(value));
}

static bool macro_heading(Assembler *as) {
    Parser *parser = &as->parser;
    Span name;
    if (!parser_name(parser, &name))
        return false;
    bool is_new = !symbol_find(as, name, SPACE_MACROS);
    Symbol *macro = symbol_enter(as, name, SPACE_MACROS);
    if (!macro)
        return false;
    if (is_new)
        macro->value = NO_DEFINITION;
    recorded(as)->macro = macro;
    while (lex_more(parser))
        if (!lex_accept(parser, '(') && !lex_accept(parser, ')') && !parameter(as))
            return false;
    return true;
}

bool macro_directive(Assembler *as, int unused) {
    (void)unused;
    if (!begin_definition(as))
        return false;
    recorded(as)->is_macro = true;
    return begin_body(as, macro_heading(as));
}

static bool add_turn(Assembler *as, Span name, Span value) {
    recorded(as)->count++;
    return add_binding(as, &as->macros.definitions, name, BINDING_PLAIN, value);
}

// With no values there is still one turn.
static bool list_heading(Assembler *as, RepeatKind kind) {
    Span name, value;
    if (!parser_name(&as->parser, &name))
        return false;
    lex_accept(&as->parser, ',');
    const char *cursor = as->parser.token.text.start, *end = skip_statement(cursor);
    lex_from(&as->parser, end);
    recorded(as)->has_bindings = true;
    while (next_argument(&cursor, end, true, &value)) {
        value = unquoted(value);
        for (uint32_t i = 0; i < (kind == REPEAT_LIST ? 1 : value.length); i++)
            if (!input_charge(as, name.length) ||
                !add_turn(as, name, kind == REPEAT_LIST ? value : (Span){value.start + i, 1}))
                return false;
    }
    return recorded(as)->count || add_turn(as, name, (Span){"", 0});
}

static bool count_heading(Assembler *as) {
    int64_t count;
    if (!parse_constant(&as->parser, 0, UINT32_MAX, &count))
        return false;
    recorded(as)->count = count;
    return true;
}

bool repeat_directive(Assembler *as, int kind) {
    return begin_definition(as) &&
           begin_body(as, kind == REPEAT_COUNT ? count_heading(as) : list_heading(as, kind));
}

// Each use of a RARS macro gets labels of its own, so they are listed after the body.
static bool list_labels(Assembler *as) {
    for (uint32_t offset = recorded(as)->body; offset < recorded(as)->body_end; offset++) {
        const char *text = (const char *)as->macros.definitions.bytes;
        const char *start = skip_blanks(text + offset), *end = skip_name(start);
        uint32_t at = start - text, length = end - start;
        bool is_label = length && !char_is(*start, CHAR_DIGIT) && *skip_blanks(end) == ':';
        offset = is_label ? skip_blanks(end) - text : strchr(end, '\n') - text;
        char *label = is_label ? grow(as, &as->macros.definitions, length + 3) : NULL;
        if (label)
            memcpy((char *)memcpy(label, as->macros.definitions.bytes + at, length) + length, "\0 ",
                   3);
        else if (is_label)
            return false;
    }
    return true;
}

// FPGRARS takes both spellings.
static bool ends_rars_macro(Span word) {
    return span_is(word, ".end_macro") || (BOARD_HAS_FRAME_BUFFERS && span_is(word, ".endmacro"));
}

static bool end_definition(Assembler *as, Span word) {
    as->macros.nesting = 0;
    if (ends_rars_macro(word)) {
        recorded(as)->rars_style = true;
        note_clue(&as->parser, CLUE_RARS_FORM);
    }
    record_line_end(as);
    if (as->stopped)
        return false;
    recorded(as)->body_end = as->macros.definitions.size;
    if (((recorded(as)->rars_style || recorded(as)->has_locals) && !list_labels(as)) ||
        !end_bindings(as))
        return false;
    Definition *definition = recorded(as);
    definition->end = as->macros.definitions.size;
    if (!definition->is_macro)
        return start_repeat(as, as->macros.recording);
    if (definition->macro) {
        definition->overload = definition->macro->value;
        definition->macro->value = as->macros.recording;
        as->macros.has_macros = true;
    }
    return true;
}

static int nesting_change(bool in_macro, Span word) {
    if (!word.length || *word.start != '.')
        return 0;
    if (in_macro)
        return span_is(word, ".macro") - span_is(word, ".endm") - ends_rars_macro(word);
    return span_is(word, ".rept") + span_is(word, ".irp") + span_is(word, ".irpc") -
           span_is(word, ".endr");
}

// Indentation only keeps the columns of errors right, so a small board leaves it out.
void record_statement(Assembler *as) {
    Parser *parser = &as->parser;
    const char *start = parser->token.text.start;
    if (start - parser->consumed <= ASM_KEPT_INDENT_BYTES)
        start = parser->consumed;
    Span word = statement_word(start);
    const char *end = skip_statement(start);
    int change = nesting_change(recorded(as)->is_macro, word);
    if (as->macros.nesting + change == 0) {
        lex_from(parser, span_end(word));
        parser_expect_end(parser);
        if (append(as, &as->macros.definitions, span_between(start, word.start)))
            end_definition(as, word);
        return;
    }
    as->macros.nesting += change;
    recorded(as)->has_locals |= as->macros.alternate && span_is(word, "local");
    lex_from(parser, end);
    append(as, &as->macros.definitions, span_trimmed(start, *end == ';' ? end + 1 : end));
}

void record_line_end(Assembler *as) {
    recorded(as)->lines++;
    append(as, &as->macros.definitions, (Span){"\n", 1});
}

void report_unended_block(Assembler *as) {
    parser_fail(&as->parser, (Span){0}, "this %s",
                recorded(as)->is_macro ? "macro has no .end_macro or .endm" : "block has no .endr");
    report_at(as, recorded(as)->at, (Span){0});
}

bool stray_end_directive(Assembler *as, int unused) {
    (void)unused;
    return parser_fail(&as->parser, statement_word(as->line.text),
                       "there is no block for this to end");
}

bool altmacro_directive(Assembler *as, int on) {
    as->macros.alternate = on;
    return true;
}

bool purge_directive(Assembler *as, int unused) {
    (void)unused;
    Span name;
    if (!parser_name(&as->parser, &name))
        return false;
    Symbol *macro = symbol_find(as, name, SPACE_MACROS);
    if (macro)
        macro->value = NO_DEFINITION;
    return macro || parser_fail(&as->parser, name, "'%.*s' is no macro", SPAN(name));
}
