// Conditional assembly: .if and its kin, .else and .endif.
#include "apps/asm/assembler.h"

void condition_open(Assembler *as, bool holds) {
    Conditions *ifs = &as->conditions;
    if (!ifs->open && !ifs->skipped)
        ifs->at = as->input.frame.at;
    if (ifs->skipped) {
        ifs->skipped++;
    } else if (holds) {
        ifs->open++;
    } else {
        ifs->skipped = 1;
        ifs->arm_taken = false;
    }
}

static Span compared_text(Parser *parser) {
    const char *start = parser->token.text.start;
    while (parser->token.kind != ',' && parser->token.kind != TOKEN_END)
        lex_next(parser);
    Span text = lex_since(parser, start);
    lex_accept(parser, ',');
    return text;
}

static bool texts_are_same(Parser *parser) {
    Span left = compared_text(parser), right = compared_text(parser);
    return left.length == right.length && !memcmp(left.start, right.start, left.length);
}

static bool evaluate(Assembler *as, IfTest test, bool *holds) {
    Parser *parser = &as->parser;
    Span name;
    int64_t number;
    if (test == IF_BLANK || test == IF_SAME) {
        *holds = test == IF_SAME ? texts_are_same(parser) : parser->token.kind == TOKEN_END;
        return skip_rest(as, 0);
    }
    if (test == IF_DEFINED ? !parser_name(parser, &name)
                           : !parse_constant(parser, INT64_MIN, INT64_MAX, &number))
        return false;
    switch (test) {
    case IF_DEFINED: *holds = name_is_defined(parser, name); break;
    case IF_BELOW: *holds = number < 0; break;
    case IF_ABOVE: *holds = number > 0; break;
    default: *holds = number != 0; break;
    }
    return true;
}

bool if_directive(Assembler *as, int test) {
    bool holds = false;
    bool read = as->conditions.skipped ? skip_rest(as, 0) : evaluate(as, test & ~IF_NOT, &holds);
    condition_open(as, read && (test & IF_NOT ? !holds : holds));
    return read;
}

static bool is_open(Assembler *as) {
    return as->conditions.open || as->conditions.skipped ||
           parser_fail(&as->parser, statement_word(as->line.text), "no condition is open");
}

bool else_directive(Assembler *as, int has_condition) {
    Conditions *ifs = &as->conditions;
    if (!is_open(as))
        return false;
    if (!ifs->skipped) {
        ifs->open--;
        ifs->skipped = 1;
        ifs->arm_taken = true;
    }
    if (ifs->skipped > 1 || ifs->arm_taken)
        return skip_rest(as, 0);
    bool holds = true;
    if (has_condition && !evaluate(as, IF_TRUE, &holds))
        return false;
    ifs->skipped = !holds;
    ifs->open += holds;
    return true;
}

bool endif_directive(Assembler *as, int unused) {
    (void)unused;
    if (!is_open(as))
        return false;
    if (as->conditions.skipped)
        as->conditions.skipped--;
    else
        as->conditions.open--;
    return true;
}
