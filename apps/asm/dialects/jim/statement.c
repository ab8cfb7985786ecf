// A line of the Jim dialect: [label [":"]] [mnemonic or directive, operands] [";" comment].
#include "apps/asm/dialects/jim/jim.h"

typedef struct Word {
    Span name;
    const JimDirective *directive;
    JimInstruction instruction;
    bool known;
} Word;

// mnemonic_find is slow to fail, so directives come first.
static Word find_word(Assembler *as, Span name) {
    Word word = {.name = name};
    if (name.length && !char_is(*name.start, CHAR_DIGIT)) {
        word.directive = jim_find_directive(name);
        word.known = word.directive || jim_find_instruction(as, name, &word.instruction);
    }
    return word;
}

static Span name_at(const char *text) {
    text = skip_blanks(text);
    return span_between(text, skip_name(text));
}

// The line's operation, after any label: a first word is one if it has a colon or is not known.
static Word split_line(Assembler *as, const char *line, Span *label) {
    Span first = name_at(line);
    bool has_colon = first.length && *span_end(first) == ':';
    Word word = has_colon ? (Word){0} : find_word(as, first);
    *label = word.known ? (Span){0} : first;
    return word.known ? word : find_word(as, name_at(span_end(first) + has_colon));
}

bool jim_end_line(Parser *parser) {
    const char *rest = parser->token.text.start;
    if (parser->token.kind != TOKEN_END || *rest == '#')
        return parser_fail(parser, text_span(rest), "expected the end of the line, not '%.*s'",
                           SPAN(text_span(rest)));
    lex_from(parser, rest + strlen(rest));
    return true;
}

static bool take_label(Assembler *as, Span label) {
    Jim *jim = jim_of(as);
    jim->label = label;
    jim->local_label = (Span){0};
    if (!label.length)
        return true;
    if (*label.start == '.' || *label.start == '$')
        return parser_fail(&as->parser, label, "'%.*s' is no label or directive of the jim dialect",
                           SPAN(label));
    if (!char_is(*label.start, CHAR_DIGIT))
        return true;
    if (strspn(label.start, "0123456789") != label.length)
        return parser_fail(&as->parser, label, "a label cannot start with a digit");
    jim->local_label = jim_digits(label);
    return *span_end(label) != ':' ||
           parser_fail(&as->parser, label, "a local label is a number without a colon");
}

// In `ad a0, a1, a2` the first word is the mistake, and in `loop ad a0, a1, a2` the second.
static bool refuse_words(Assembler *as, Span label, Span second) {
    const char *after = skip_blanks(span_end(second));
    bool is_operand = !second.length || !*after || *after == ',' || *after == ';' ||
                      char_is(*second.start, CHAR_DIGIT);
    bool blames_label = is_operand && *span_end(label) != ':' && !jim_of(as)->local_label.length;
    Span name = blames_label ? label : second;
    if (!name.length)
        return parser_expected(&as->parser, "an instruction or a directive");
    if (!blames_label)
        jim_define_label(as);
    if (mnemonic_exists(mnemonic_find(name)))
        return parser_fail(&as->parser, name, "the jim dialect has no '%.*s'", SPAN(name));
    return refuse_mnemonic(&as->parser, name);
}

static bool assemble(Assembler *as, Span label, const Word *word) {
    const JimDirective *directive = word->directive;
    if (as->conditions.skipped)
        return !directive || directive->role != CONDITIONAL_TOO ||
               directive->run(as, directive->argument);
    if (!take_label(as, label))
        return false;
    if (!word->known && (word->name.length || as->parser.token.kind != TOKEN_END))
        return refuse_words(as, label, word->name);
    if (!(directive && directive->role == LABEL_IS_ITS_OWN) && !jim_define_label(as))
        return false;
    bool done = directive     ? directive->run(as, directive->argument)
                : word->known ? jim_instruction(as, word->name, word->instruction)
                              : true;
    return done && (as->line.suspended || jim_end_line(&as->parser));
}

static void explain_comments(Parser *parser, const char *line) {
    const char *hash = strchr(line, '#'), *slashes = strstr(line, "//"),
               *at = parser->problem.where.start;
    if ((hash && at >= hash - 1) || (slashes && at >= slashes)) {
        parser->problem.help[0] = '\0';
        parser_help(parser, "a comment starts with ; and #include and #define need cpp first");
    }
}

// No Jim file starts with a dot, and every compiler's does.
static bool starts_gnu_file(Assembler *as) {
    bool is_first = !jim_of(as)->file_has_begun;
    jim_of(as)->file_has_begun = true;
    return is_first && *as->parser.token.text.start == '.';
}

static void statement(Assembler *as) {
    Parser *parser = &as->parser;
    const char *line = parser->token.text.start;
    if (!jim_has_machine(as)) {
        as->stopped = true; // dialect.c has said why
        return;
    }
    if (starts_gnu_file(as)) {
        dialect_select(as, DIALECT_GNU);
        statement_standard(as);
        return;
    }
    Span label;
    Word word = split_line(as, line, &label);
    lex_from(parser, span_end(word.name));
    if (!assemble(as, label, &word))
        explain_comments(parser, line);
    lex_from(parser, line + strlen(line));
}

static void begin_file(Assembler *as) {
    if (!jim_of(as) && (as->dialects.state = arena_alloc(as->arena, sizeof(Jim))))
        *jim_of(as) = (Jim){.lowest = UINT32_MAX};
    if (!jim_of(as)) {
        out_of_memory(as);
        return;
    }
    jim_of(as)->file_has_begun = false;
    jim_move(as, (as->section.pc + 3) & ~3u);
}

static bool has_own_operand(const char *line) {
    for (const char *mark = strpbrk(line, "[%"); mark; mark = strpbrk(mark + 1, "[%")) {
        Span name = name_at(mark + 1);
        if (*mark == '[' ? *span_end(name) == ']' && isa_find_register(name.start, name.length) >= 0
                         : name.length > 1 && strchr("FBfb", *name.start) &&
                               char_is(name.start[1], CHAR_DIGIT))
            return true;
    }
    return false;
}

// `word 5` and `loop addi ...` are more often slips in standard source, which has better advice.
static bool looks_like(const char *line) {
    Span label;
    Word word = split_line(NULL, line, &label);
    if (!word.directive)
        return word.known && has_own_operand(span_end(word.name));
    static const char dotted[][8] = {"word", "byte", "half", "double", "align", "include"};
    for (size_t i = 0; i < sizeof dotted / sizeof *dotted; i++)
        if (span_is(word.name, dotted[i]))
            return false;
    return word.directive->role != CONDITIONAL_TOO;
}

// A label needs no colon, so `step addi ...` is source, and so is `next` after `j next`. Only two
// commands take a mnemonic.
static bool claims(const Assembler *as, const char *line) {
    Span label;
    Word word = split_line(NULL, line, &label);
    if (!word.name.length && label.length)
        return symbol_find(as, label, SPACE_VALUES) != NULL;
    return word.known && label.length && !span_is(label, "explain") && !span_is(label, "help");
}

const Syntax syntax_jim = {
    .name = "jim",
    .statement = statement,
    .operators = jim_operators,
    .operand = jim_operand,
    .looks_like = looks_like,
    .claims = claims,
    .begin_file = begin_file,
    .finish = jim_finish,
    .machine = "jim",
    .delimiters = "/`",
    .comment = ';',
    .wraps = true,
    .meanings = MEANS_ABSOLUTE_TARGETS | MEANS_SHORT_LI | MEANS_TOP_BIT,
};
