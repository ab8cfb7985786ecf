// Turns the parser's problem into diagnostics, with the macros and includes that led to it.
#include "apps/asm/assembler.h"

enum { NOTES_SHOWN = 6, MOST_UNSEEN_ERRORS = 1000 };

// In Report.held, each of these is followed by its message, its help and its text, each with a NUL.
// The text is left empty if it is the source's own.
typedef struct __attribute__((packed)) HeldMessage {
    SourceLine line;
    uint32_t column, width;
    uint8_t severity;
} HeldMessage;

static void show(Assembler *as, Diagnostic *diagnostic, SourceLine line) {
    diagnostic->file = line.line ? program_file_name(as->program, line.file) : NULL;
    diagnostic->line = line.line;
    if (!diagnostic->text)
        diagnostic->text = program_line_text(as->program, line, &diagnostic->text_length);
    if (as->options->report)
        as->options->report(diagnostic);
}

static bool hold(Assembler *as, const Diagnostic *diagnostic, SourceLine line) {
    HeldMessage message = {line, diagnostic->column, diagnostic->width, diagnostic->severity};
    const char *help = diagnostic->help ? diagnostic->help : "";
    const char *text = diagnostic->text ? diagnostic->text : "";
    size_t size = sizeof message + strlen(diagnostic->message) + strlen(help) + strlen(text) + 3;
    Buffer *held = &as->report.held;
    if (size > held->capacity - held->size)
        return false;
    char *out = (char *)held->bytes + held->size;
    held->size += size;
    held->spare = false;
    memcpy(out, &message, sizeof message);
    stpcpy(stpcpy(stpcpy(out + sizeof message, diagnostic->message) + 1, help) + 1, text);
    return true;
}

// The room is taken beforehand, because reporting must not move the buffers of its callers. The
// arena may have it back for as long as it is empty.
void asm_hold(Assembler *as) {
    as->report.held.spare = !as->report.held.size;
    buffer_reserve(as->arena, &as->report.held, ASM_HELD_BYTES);
    as->report.is_holding = true;
}

unsigned asm_error_count(const Assembler *as) {
    return as->report.errors;
}

void asm_flush(Assembler *as) {
    Buffer *held = &as->report.held;
    for (const char *next = (const char *)held->bytes;
         held->size && next < (const char *)held->bytes + held->size;) {
        HeldMessage message;
        memcpy(&message, next, sizeof message);
        const char *words = next + sizeof message, *help = strchr(words, '\0') + 1;
        const char *text = strchr(help, '\0') + 1;
        show(as,
             &(Diagnostic){.severity = message.severity,
                           .column = message.column,
                           .width = message.width,
                           .message = words,
                           .help = *help ? help : NULL,
                           .text = *text ? text : NULL,
                           .text_length = strlen(text)},
             message.line);
        next = strchr(text, '\0') + 1;
    }
    held->size = 0;
    held->spare = true;
    as->stopped |= as->report.is_holding && as->report.errors >= LIMIT_ERRORS;
    as->report.is_holding = false;
}

// A diagnostic without a `text` gets the source's. One with a text must end that in a NUL.
static void deliver(Assembler *as, Diagnostic *diagnostic, SourceLine line) {
    if (as->report.is_holding && hold(as, diagnostic, line))
        return;
    asm_flush(as);
    show(as, diagnostic, line);
}

// Counts the problem and takes it from the parser. False if it is not to be shown.
static bool admit(Assembler *as, SourceLine line, Span word) {
    Problem *problem = &as->parser.problem;
    if (!problem->present)
        return false;
    problem->present = false;
    bool is_error = problem->severity == SEVERITY_ERROR;
    if (is_error && as->choice.is_open)
        choice_examine_error(as, line, word);
    uint8_t *count = is_error ? &as->report.errors : &as->report.warnings;
    if (!passes_withhold(as) && *count < LIMIT_ERRORS) {
        ++*count;
        return true;
    }
    as->stopped |= is_error && ++as->report.unseen_errors >= MOST_UNSEEN_ERRORS;
    return false;
}

// While messages are held, the rest of the source is still read for its clues.
static void stop_if_too_many(Assembler *as) {
    if (as->report.errors < LIMIT_ERRORS || as->parser.problem.severity != SEVERITY_ERROR)
        return;
    as->stopped |= !as->report.is_holding;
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
    if (!admit(as, as->input.frame.origin, as->parser.problem.where))
        return;
    Diagnostic diagnostic = parser_diagnostic(&as->parser, as->line.text);
    size_t length;
    if (as->line.text[0] &&
        (as->line.rewritten || !program_line_text(as->program, as->input.frame.at, &length))) {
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
    if (!admit(as, line, name))
        return;
    Diagnostic diagnostic = parser_diagnostic(&as->parser, NULL);
    size_t length;
    const char *text = program_line_text(as->program, line, &length);
    if (text && name.length)
        diagnostic.column = find_column(text, length, name);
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
