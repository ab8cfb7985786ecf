// Conditional assembly. Counters stand in for a stack: inside a skipped arm, only depth matters.
#include "apps/asm/assembler.h"

void condition_open(Assembler *as, bool holds) {
    FileState *file = &as->file;
    if (!file->conditions && !file->skipped)
        file->condition_at = as->frame.at;
    if (file->skipped) {
        file->skipped++;
    } else if (holds) {
        file->conditions++;
    } else {
        file->skipped = 1;
        file->arm_taken = false;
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

static bool evaluate(Assembler *as, Test test, bool *holds) {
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
    *holds = test == IF_DEFINED ? name_is_defined(parser, name)
             : test == IF_BELOW ? number < 0
             : test == IF_ABOVE ? number > 0
                                : number != 0;
    return true;
}

bool if_directive(Assembler *as, int test) {
    bool holds = false;
    bool read = as->file.skipped ? skip_rest(as, 0) : evaluate(as, test & ~IF_NOT, &holds);
    condition_open(as, read && holds != (test >= IF_NOT));
    return read;
}

static bool is_open(Assembler *as) {
    return as->file.conditions || as->file.skipped ||
           parser_fail(&as->parser, statement_word(as->line), "no condition is open");
}

bool else_directive(Assembler *as, int has_condition) {
    FileState *file = &as->file;
    if (!is_open(as))
        return false;
    if (!file->skipped) {
        file->conditions--;
        file->skipped = 1;
        file->arm_taken = true;
    }
    if (file->skipped > 1 || file->arm_taken)
        return skip_rest(as, 0);
    bool holds = true;
    if (has_condition && !evaluate(as, IF_TRUE, &holds))
        return false;
    file->skipped = !holds;
    file->conditions += holds;
    return true;
}

bool endif_directive(Assembler *as, int unused) {
    (void)unused;
    if (!is_open(as))
        return false;
    --*(as->file.skipped ? &as->file.skipped : &as->file.conditions);
    return true;
}
