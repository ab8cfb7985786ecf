// Lines that start with # and are no comments: the part of C's preprocessor that Venus and the .S
// files of the GNU tools use, and `# rvbox: machine NAME`. A #define works as an .eqv does.
#include "apps/asm/assembler.h"

// Walks a list such as "a=1;b=2". A name without = stands for no text.
static bool next_definition(const char **cursor, Span *name, Span *text) {
    if (!*cursor || !**cursor)
        return false;
    const char *end = *cursor + strcspn(*cursor, ";");
    *name = (Span){*cursor, strcspn(*cursor, "=;")};
    *text = span_end(*name) < end ? span_between(span_end(*name) + 1, end) : (Span){end, 0};
    *cursor = *end ? end + 1 : end;
    return true;
}

static void define_all(Assembler *as, const char *list) {
    for (Span name, text; next_definition(&list, &name, &text);)
        if (name.length && *name.start != '#' && define_text(as, name, text, true))
            symbol_find(as, name, SPACE_VALUES)->hidden = true;
}

void preprocess_begin(Assembler *as, const char *file_name) {
    const char *dot = strrchr(file_name, '.');
    as->file.is_capital_s = dot && !strcmp(dot, ".S");
    as->file.preprocessed =
        as->file.is_capital_s &&
        (assembling_gnu(as) || (as->passes.script && as->passes.script->preprocesses));
    if (as->file.preprocessed)
        define_all(as, "__ASSEMBLER__=1;__riscv=1;__riscv_xlen=32");
    define_all(as, as->options->defines);
}

void preprocess_join(Assembler *as) {
    Line *line = &as->line;
    line->text[line->length] = '\0';
    if (line->text[line->length - 1] == '\\')
        line->length--;
    else if (line->is_note || line->length == LIMIT_LINE_BYTES || !ends_among_arguments(as))
        return;
    line->text[line->length++] = ' ';
    line->ready = false;
}

// A #define that has no effect is remembered, as if it were a purged macro, to explain later
// errors.
typedef enum {
    NOT_DEFINED,
    DEFINED_IN_COMMENT,
    DEFINED_IN_CAPITAL_S,
    DEFINED_WITH_PARAMETERS
} Unheeded;

static bool keep_name(Assembler *as, Span name, Unheeded how) {
    if (symbol_find(as, name, SPACE_MACROS))
        return true;
    Symbol *symbol = symbol_enter(as, name, SPACE_MACROS);
    if (symbol) {
        symbol->value = NO_DEFINITION;
        symbol->flavour = how;
    }
    return symbol != NULL;
}

static Unheeded how_defined(const Assembler *as, Span name) {
    const Symbol *symbol = symbol_find(as, name, SPACE_MACROS);
    return symbol ? symbol->flavour : NOT_DEFINED;
}

static bool define(Assembler *as) {
    Parser *parser = &as->parser;
    Span name;
    if (!as->file.preprocessed && parser->token.kind != TOKEN_NAME)
        return true;
    if (!parser_name(parser, &name))
        return false;
    const char *start = parser->token.text.start;
    if (*span_end(name) != '(')
        return define_text(as, name, span_trimmed(start, start + strcspn(start, "#")), true);
    if (!HAS_DEFINE_PARAMETERS || !as->file.preprocessed)
        return keep_name(as, name, DEFINED_WITH_PARAMETERS);
    if (!is_closed_list(start))
        return parser_fail(parser, name, "the parameters of '%.*s' have no )", SPAN(name));
    if (!define_text(as, name, span_trimmed(start, strchr(start, '\0')), true))
        return false;
    symbol_find(as, name, SPACE_VALUES)->flavour = TEXT_WITH_PARAMETERS;
    return true;
}

static bool undefine(Assembler *as) {
    Span name;
    if (!parser_name(&as->parser, &name))
        return false;
    Symbol *symbol = symbol_find(as, name, SPACE_VALUES);
    return !symbol || symbol_supersede(as, symbol);
}

// The system's headers, in angle brackets, are not here. What they define will be missed by name.
static bool include(Assembler *as) {
    Token file = as->parser.token;
    if (file.kind != TOKEN_STRING || file.text.length < 2)
        return true;
    lex_from(&as->parser, strchr(file.text.start, '\0'));
    return include_source(as, (Span){file.text.start + 1, file.text.length - 2});
}

// In #if, each `defined NAME` is overwritten by 1 or 0, and so is each name that has no #define.
static void overwrite_names(Assembler *as) {
    Parser *parser = &as->parser;
    while (parser->token.kind != TOKEN_END) {
        Token first = parser->token;
        lex_next(parser);
        bool asks = span_equals(first.text, "defined"), holds = false;
        if (first.kind != TOKEN_NAME || (!asks && name_is_defined(parser, first.text)))
            continue;
        if (asks) {
            bool has_parentheses = lex_accept(parser, '(');
            holds = name_is_defined(parser, parser->token.text);
            lex_next(parser);
            if (has_parentheses)
                lex_accept(parser, ')');
        }
        char *place = as->line.text + (first.text.start - as->line.text);
        memset(place, ' ', parser->consumed - place);
        *place = holds ? '1' : '0';
    }
}

static bool condition(Assembler *as, bool is_else) {
    size_t offset = as->parser.consumed - as->line.text;
    overwrite_names(as);
    uint32_t skipped = as->conditions.skipped;
    as->conditions.skipped = 0; // or nothing would be substituted for an #elif
    bool substituted = substitute_texts(as);
    as->conditions.skipped = skipped;
    lex_from(&as->parser, as->line.text + offset);
    return substituted && (is_else ? else_directive(as, true) : if_directive(as, IF_TRUE));
}

static bool obey(Assembler *as, Span word) {
    if (span_equals(word, "ifdef") || span_equals(word, "ifndef"))
        return if_directive(as, word.length == 5 ? IF_DEFINED : IF_DEFINED | IF_NOT);
    bool is_open = as->conditions.open || as->conditions.skipped;
    if (is_open && span_equals(word, "else"))
        return else_directive(as, false);
    if (is_open && span_equals(word, "endif"))
        return endif_directive(as, 0);
    // Outside a .S file, these two are nearly always the start of a comment.
    if (as->file.preprocessed && (span_equals(word, "if") || span_equals(word, "elif")))
        return condition(as, word.length == 4);
    if (as->conditions.skipped)
        return true;
    if (span_equals(word, "define"))
        return define(as);
    if (span_equals(word, "undef"))
        return undefine(as);
    if (as->file.preprocessed && span_equals(word, "include"))
        return include(as);
    return !as->file.preprocessed || !span_equals(word, "error") ||
           parser_fail(&as->parser, word, "%s", as->parser.token.text.start);
}

static void remember(Assembler *as, Span word) {
    Token next = as->parser.token;
    if (span_equals(word, "include") && next.kind == TOKEN_STRING)
        as->choice.needs_preprocessor |= as->file.is_capital_s;
    if (!span_equals(word, "define") || next.kind != TOKEN_NAME)
        return;
    Unheeded how = *span_end(next.text) == '(' ? DEFINED_WITH_PARAMETERS : DEFINED_IN_COMMENT;
    keep_name(as, next.text, as->file.is_capital_s ? DEFINED_IN_CAPITAL_S : how);
}

// An error may be found at the link, so every file is searched.
bool was_defined_in_comment(Assembler *as, Span name) {
    uint32_t scope = as->names.scope;
    Unheeded how = NOT_DEFINED;
    for (as->names.scope = 0; as->names.scope <= scope && !how; as->names.scope++)
        how = how_defined(as, name);
    as->names.scope = scope;
    as->choice.needs_preprocessor |= how == DEFINED_IN_CAPITAL_S;
    return how == DEFINED_IN_COMMENT || how == DEFINED_IN_CAPITAL_S;
}

void preprocess_advise(Assembler *as) {
    for (const char *next = as->line.text, *end; *next; next = *end ? end + 1 : end) {
        end = skip_name(next);
        if (*end != '(' || how_defined(as, span_between(next, end)) != DEFINED_WITH_PARAMETERS)
            continue;
        as->parser.problem.help[0] = '\0';
        parser_help(&as->parser, HAS_DEFINE_PARAMETERS
                                     ? "a #define with parameters works only in a file named .S"
                                     : "this board has no #define with parameters: use gcc -E");
        return;
    }
}

// note = "rvbox" ":" "machine" NAME
static void read_own_note(Assembler *as) {
    Parser *parser = &as->parser;
    Span name;
    if (!lex_accept(parser, ':') || !span_is(parser->token.text, "machine"))
        return;
    lex_next(parser);
    if (as->options->choose && parser_name(parser, &name))
        choice_name_machine(as, name);
}

// Venus's --def may give a meaning to a comment, as in "#HOOK=li a0 0".
static bool replace_by_definition(Assembler *as, const char *hash) {
    const char *list = as->options->defines;
    for (Span name, text; next_definition(&list, &name, &text);) {
        if (name.length && !strncmp(name.start, hash, name.length) &&
            !char_is(hash[name.length], CHAR_NAME) && text.length <= LIMIT_LINE_BYTES) {
            as->line.length = text.length;
            ((char *)memcpy(as->line.text, text.start, text.length))[text.length] = '\0';
            return as->line.rewritten = true;
        }
    }
    return false;
}

void preprocess_note(Assembler *as) {
    Parser *parser = &as->parser;
    const char *hash = skip_blanks(as->line.text);
    as->line.too_long = false;
    if (*hash != '#' || replace_by_definition(as, hash))
        return;
    lex_from(parser, hash + 1);
    Span word = parser->token.text;
    lex_next(parser);
    bool is_glued = word.start == hash + 1;
    if (span_is(word, "rvbox"))
        read_own_note(as);
    else if (is_glued && (as->file.preprocessed || parser_means(parser, MEANS_DEFINES)))
        obey(as, word);
    else if (is_glued && as->choice.is_open)
        remember(as, word);
    as->line.length = 0;
}
