// The source languages. To add one, write its Syntax and put it in the table below.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

// The tools that share one language differ only in what they mean by it.
#define STANDARD(title, set)                                                                       \
    {                                                                                              \
        .name = (title), .statement = statement_standard, .operators = gnu_operators,              \
        .comment = '#', .meanings = (set)                                                          \
    }

const Syntax syntax_standard = STANDARD("standard", 0);

static const Syntax syntax_gnu =
    STANDARD("gnu", MEANS_GNU | MEANS_ADDI_MOVE | MEANS_CALL_BY_RA | MEANS_SHORT_LI |
                        MEANS_ABSOLUTE_TARGETS | MEANS_FAR_BRANCHES | MEANS_PACKED_DATA);

static const Syntax syntax_venus =
    STANDARD("venus", MEANS_ADDI_MOVE | MEANS_OFFSET_STORES | MEANS_WIDE_MASKS | MEANS_PACKED_DATA |
                          MEANS_DECIMAL_ZEROS | MEANS_FLOAT_BITS | MEANS_DASH_NAMES |
                          MEANS_DEFINES | MEANS_DIGIT_NAMES);

static const Syntax syntax_ripes = STANDARD(
    "ripes", MEANS_ADDI_MOVE | MEANS_CALL_BY_RA | MEANS_OFFSET_STORES | MEANS_SHORT_LI |
                 MEANS_WIDE_MASKS | MEANS_PACKED_DATA | MEANS_ALIGN_BYTES | MEANS_DECIMAL_ZEROS);

static const Syntax syntax_fpgrars =
    STANDARD("fpgrars", MEANS_CALL_BY_RA | MEANS_FAR_BRANCHES | MEANS_DECIMAL_ZEROS |
                            MEANS_NAMES_AGAIN | MEANS_ANY_IMMEDIATE | MEANS_DIGIT_NAMES);

extern const Syntax syntax_jim, syntax_wisc;

static const Syntax *const syntaxes[] = {
    [DIALECT_STANDARD] = &syntax_standard,
    [DIALECT_GNU] = &syntax_gnu,
    &syntax_venus,
    &syntax_ripes,
    &syntax_fpgrars,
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

// A dialect that has a machine of its own leaves nothing to choose.
static bool use_machine(Assembler *as, const Syntax *syntax) {
    if (!syntax->machine)
        return true;
    choice_close(as);
    return choice_switch(as, machine_named(as->options->machines, syntax->machine)) ||
           parser_fail(&as->parser, (Span){0},
                       "a %s file has a memory map of its own, so it must come first",
                       syntax->name);
}

void dialect_select(Assembler *as, Dialect dialect) {
    const Syntax *syntax = syntaxes[dialect < COUNT_OF(syntaxes) ? dialect : DIALECT_STANDARD];
    as->parser.syntax = syntax;
    as->parser.meanings = syntax->meanings | (as->parser.meanings & MEANS_ZBB);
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
