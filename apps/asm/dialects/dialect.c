// The source languages. To add one, write its Syntax and put it in the table below.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

const Syntax syntax_standard = {
    .name = "standard",
    .statement = statement_standard,
    .operators = gnu_operators,
    .comment = '#',
};

const Syntax syntax_gnu = {
    .name = "gnu",
    .statement = statement_standard,
    .operators = gnu_operators,
    .comment = '#',
    .absolute_targets = true,
};

extern const Syntax syntax_jim, syntax_wisc;

static const Syntax *const syntaxes[] = {
    [DIALECT_STANDARD] = &syntax_standard,
    [DIALECT_GNU] = &syntax_gnu,
    &syntax_jim,
    &syntax_wisc,
};

static int find_dialect(Span name) {
    for (size_t i = 0; i < COUNT_OF(syntaxes); i++)
        if (span_is(name, syntaxes[i]->name))
            return (int)i;
    return -1;
}

int asm_find_dialect(const char *name) {
    return find_dialect(text_span(name));
}

const char *asm_dialect_name(unsigned dialect) {
    return dialect < COUNT_OF(syntaxes) ? syntaxes[dialect]->name : NULL;
}

static bool nothing_assembled(const Assembler *as) {
    const Program *program = as->program;
    return !program->text.size && !program->image.size && !program->first_symbol;
}

static bool use_machine(Assembler *as, const Syntax *syntax) {
    if (!syntax->machine || strcmp(syntax->machine, as->program->machine->name) == 0)
        return true;
    if (!nothing_assembled(as))
        return parser_fail(&as->parser, (Span){0},
                           "a %s file has a memory map of its own, so it must come first",
                           syntax->name);
    as->program->machine = machine_named(as->options->machines, syntax->machine);
    as->program->map = as->program->machine->maps[0];
    return sections_begin(as);
}

void dialect_select(Assembler *as, Dialect dialect) {
    const Syntax *syntax = syntaxes[dialect < COUNT_OF(syntaxes) ? dialect : DIALECT_STANDARD];
    as->parser.syntax = syntax;
    as->dialects.used |= 1u << dialect;
    if (use_machine(as, syntax) && select_text(as) && syntax->begin_file)
        syntax->begin_file(as);
}

bool dialect_directive(Assembler *as, int unused) {
    (void)unused;
    Span name;
    if (!parser_name(&as->parser, &name) || !parser_expect_end(&as->parser))
        return false;
    int dialect = find_dialect(name);
    if (dialect >= 0) {
        dialect_select(as, dialect);
        return true;
    }
    parser_fail(&as->parser, name, "unknown dialect '%.*s'", SPAN(name));
    for (size_t i = 0; i < COUNT_OF(syntaxes); i++)
        parser_help(&as->parser, "%s%s", i ? ", " : "the dialects are ", syntaxes[i]->name);
    return false;
}

// Replaces the advice about a line that failed, if the line belongs to another language.
void dialect_suggest(Assembler *as) {
    for (size_t i = 0; i < COUNT_OF(syntaxes); i++) {
        const Syntax *syntax = syntaxes[i];
        if (syntax != as->parser.syntax && syntax->looks_like &&
            syntax->looks_like(as->line.text)) {
            char *help = as->parser.problem.help;
            if (strncmp(help, MIPS_HELP, strlen(MIPS_HELP)) != 0) // a dialect may have $ too
                help[0] = '\0';
            parser_help(&as->parser, "%sif this is the %s dialect, use --dialect %s",
                        help[0] ? "; " : "", syntax->name, syntax->name);
            return;
        }
    }
}

void dialects_finish(Assembler *as) {
    for (size_t i = 0; i < COUNT_OF(syntaxes); i++)
        if (as->dialects.used >> i & 1 && syntaxes[i]->finish)
            syntaxes[i]->finish(as);
}
