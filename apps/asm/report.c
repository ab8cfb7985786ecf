// Turns the parser's problem into diagnostics, with the macros and includes that led to it.
#include "apps/asm/assembler.h"

enum { NOTES_SHOWN = 6 };

static void deliver(Assembler *as, Diagnostic *diagnostic, SourceLine line) {
    diagnostic->file = line.line ? program_file_name(as->program, line.file) : NULL;
    diagnostic->line = line.line;
    if (as->options->report)
        as->options->report(diagnostic);
}

// Counts the problem and takes it from the parser. False if there have been too many.
static bool admit(Assembler *as) {
    Problem *problem = &as->parser.problem;
    uint8_t *count =
        problem->severity == SEVERITY_ERROR ? &as->report.errors : &as->report.warnings;
    bool admitted = problem->present && !passes_withhold(as) && *count < LIMIT_ERRORS;
    problem->present = false;
    *count += admitted;
    return admitted;
}

static void stop_if_too_many(Assembler *as) {
    if (as->report.errors < LIMIT_ERRORS || as->stopped)
        return;
    as->stopped = true;
    Problem *problem = &as->parser.problem;
    snprintf(problem->message, sizeof problem->message, "stopping at the limit of %d errors",
             LIMIT_ERRORS);
    deliver(as, &(Diagnostic){.severity = SEVERITY_NOTE, .message = problem->message},
            (SourceLine){0});
}

static void note(Assembler *as, const InputFrame *inner, SourceLine line) {
    Problem *problem = &as->parser.problem;
    Diagnostic diagnostic = {.severity = SEVERITY_NOTE, .message = "included from here"};
    if (inner->kind == FRAME_MACRO) {
        snprintf(problem->message, sizeof problem->message, "in the macro '%.*s', used here",
                 SPAN(symbol_name(frame_macro(as, inner))));
        diagnostic.message = problem->message;
    }
    diagnostic.text = program_line_text(as->program, line, &diagnostic.text_length);
    deliver(as, &diagnostic, line);
}

// Of a long chain, the innermost links and the outermost are shown.
static void report_chain(Assembler *as) {
    int left = as->input.macro_depth + as->input.include_depth, shown = 0;
    InputFrame inner = as->input.frame;
    for (InputFrame outer = inner; input_parent(as, &outer); inner = outer) {
        if (inner.kind == FRAME_REST)
            continue;
        left--;
        if (inner.kind != FRAME_REPEAT && (++shown < NOTES_SHOWN || !left))
            note(as, &inner, outer.at);
    }
}

// The line is shown as it was written, comment and all, unless substitution has changed it.
void report_statement(Assembler *as) {
    if (!as->parser.problem.present || !admit(as))
        return;
    Diagnostic diagnostic = parser_diagnostic(&as->parser, as->line.text);
    if (!as->line.rewritten)
        diagnostic.text =
            program_line_text(as->program, as->input.frame.at, &diagnostic.text_length);
    if (!diagnostic.text && as->line.text[0]) {
        diagnostic.text = as->line.text;
        diagnostic.text_length = strlen(as->line.text);
    }
    deliver(as, &diagnostic, as->input.frame.at);
    report_chain(as);
    stop_if_too_many(as);
}

// The column of the name's last use as a whole word before any comment, or 0.
static uint32_t find_column(const char *text, size_t length, Span name) {
    uint32_t column = 0;
    for (size_t i = 0; i + name.length <= length && text[i] != '#'; i++) {
        size_t end = i + name.length;
        if (!memcmp(text + i, name.start, name.length) && !(i && char_is(text[i - 1], CHAR_NAME)) &&
            (end == length || char_is(*name.start, CHAR_DIGIT) || !char_is(text[end], CHAR_NAME)))
            column = i + 1;
    }
    return column;
}

void report_at(Assembler *as, SourceLine line, Span name) {
    if (!admit(as))
        return;
    Diagnostic diagnostic = parser_diagnostic(&as->parser, NULL);
    diagnostic.text = program_line_text(as->program, line, &diagnostic.text_length);
    if (diagnostic.text && name.length)
        diagnostic.column = find_column(diagnostic.text, diagnostic.text_length, name);
    diagnostic.width = name.length;
    deliver(as, &diagnostic, line);
    stop_if_too_many(as);
}

bool stop_at_limit(Assembler *as, Span where, const char *what, unsigned limit) {
    if (!as->stopped)
        parser_past_limit(&as->parser, where, what, limit);
    as->stopped = true;
    return false;
}

bool out_of_memory(Assembler *as) {
    if (!as->stopped)
        parser_fail(&as->parser, (Span){0},
                    "out of memory: the program does not fit this board's %u bytes",
                    (unsigned)arena_size(as->arena));
    as->stopped = true;
    return false;
}

void *grow(Assembler *as, Buffer *buffer, size_t size) {
    void *added = buffer_extend(as->arena, buffer, size);
    if (!added)
        out_of_memory(as);
    return added;
}

bool append(Assembler *as, Buffer *buffer, Span bytes) {
    return buffer_append(as->arena, buffer, bytes.start, bytes.length) || out_of_memory(as);
}
