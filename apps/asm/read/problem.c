// Records what is wrong with a statement. It is reported after the statement, when there is more
// room on the C stack.
#include "apps/asm/read/parser.h"

#include <stdarg.h>

static void record(Parser *parser, Severity severity, Span where, const char *format,
                   va_list arguments) {
    Problem *problem = &parser->problem;
    if (problem->present && problem->severity <= severity)
        return;
    problem->present = true;
    problem->clue = CLUE_COUNT;
    problem->severity = severity;
    problem->where = where;
    problem->help[0] = '\0';
    vsnprintf(problem->message, sizeof problem->message, format, arguments);
}

bool parser_fail(Parser *parser, Span where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(parser, SEVERITY_ERROR, where, format, arguments);
    va_end(arguments);
    return false;
}

void parser_warn(Parser *parser, Span where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(parser, SEVERITY_WARNING, where, format, arguments);
    va_end(arguments);
}

bool parser_help(Parser *parser, const char *format, ...) {
    char *help = parser->problem.help;
    size_t used = strlen(help);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(help + used, sizeof parser->problem.help - used, format, arguments);
    va_end(arguments);
    return false;
}

bool parser_suggest(Parser *parser, const Spelling *spelling) {
    if (spelling->best)
        parser_help(parser, "did you mean '%.*s'?", (int)spelling->best_length, spelling->best);
    return spelling->best != NULL;
}

static bool refuse_stray(Parser *parser) {
    Span text = parser->token.text;
    const uint8_t *byte = (const uint8_t *)text.start;
    if (byte[0] < ' ')
        return parser_fail(parser, text, "stray control character 0x%02x", byte[0]);
    if (byte[0] <= 0x94 || (byte[0] == 0xe2 && byte[1] == 0x80 && (byte[2] & 0xf8) == 0x98)) {
        parser_fail(parser, text, "this is a curly quote, as word processors make");
        return parser_help(parser, "retype it as a straight \" or '");
    }
    parser_fail(parser, text, "this is a typographic character, not ASCII");
    return parser_help(parser, "retype it; a minus sign is -");
}

bool parser_expected(Parser *parser, const char *what) {
    Span text = parser->token.text;
    if (parser->token.kind == TOKEN_STRAY)
        return refuse_stray(parser);
    if (parser->token.kind == TOKEN_END)
        return parser_fail(parser, (Span){parser->consumed, 1}, "expected %s", what);
    return parser_fail(parser, text, "expected %s, not '%.*s'", what, SPAN(text));
}

bool parser_past_limit(Parser *parser, Span where, const char *what, unsigned limit) {
    return parser_fail(parser, where, "past this board's limit of %u %s", limit, what);
}

bool parser_expect(Parser *parser, int punctuation) {
    const char quoted[] = {'\'', (char)punctuation, '\'', '\0'};
    return lex_accept(parser, punctuation) || parser_expected(parser, quoted);
}

bool parser_expect_end(Parser *parser) {
    return !lex_more(parser) || parser_expected(parser, "the end of the line");
}

bool parser_name(Parser *parser, Span *name) {
    lex_more(parser);
    *name = parser->token.text;
    return lex_accept(parser, TOKEN_NAME) || parser_expected(parser, "a name");
}

// `line` is the text that the problem's span lies in, if it has one.
Diagnostic parser_diagnostic(const Parser *parser, const char *line) {
    const Problem *problem = &parser->problem;
    return (Diagnostic){.severity = problem->severity,
                        .column =
                            line && problem->where.start ? problem->where.start - line + 1 : 0,
                        .width = problem->where.length,
                        .message = problem->message,
                        .help = problem->help[0] ? problem->help : NULL};
}
