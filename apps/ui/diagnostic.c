// Prints a diagnostic: its place, its source line, a caret under the spot, and advice.
#include "apps/program/diagnostic.h"

#include "kernel/lib/bytes.h"
#include "kernel/lib/utf8.h"

#include <stdbool.h>

// Of a long line, only this many bytes around the caret are shown.
enum { SHOWN_BYTES = 160, SHOWN_BEFORE_CARET = 60 };

const char *diagnostic_severity_name(Severity severity) {
    static const char *const names[] = {"error", "warning", "note"};
    return names[severity];
}

static void print_place(FILE *out, const Diagnostic *diagnostic) {
    if (!diagnostic->file)
        return;
    fprintf(out, "%s:", diagnostic->file);
    if (diagnostic->line)
        fprintf(out, "%u:", diagnostic->line);
    if (diagnostic->line && diagnostic->column)
        fprintf(out, "%u:", diagnostic->column);
    fputc(' ', out);
}

// Control characters in the source must not reach the terminal.
static void print_text(FILE *out, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        fputc((uint8_t)text[i] < ' ' && text[i] != '\t' ? '?' : text[i], out);
}

// Tabs are copied, so the caret lines up whatever their width.
static void print_caret(FILE *out, const char *text, size_t length, size_t caret, size_t width) {
    for (size_t i = 0; i < MIN_OF(caret, length); i++)
        if (!utf8_continues(text[i]))
            fputc(text[i] == '\t' ? '\t' : ' ', out);
    fputc('^', out);
    for (size_t i = caret + 1; i < MIN_OF(caret + width, length); i++)
        if (!utf8_continues(text[i]))
            fputc('~', out);
    fputc('\n', out);
}

static void print_source(FILE *out, const Diagnostic *diagnostic) {
    size_t caret = diagnostic->column ? MIN_OF(diagnostic->column - 1, diagnostic->text_length) : 0;
    size_t first = 0;
    if (diagnostic->text_length > SHOWN_BYTES && caret > SHOWN_BEFORE_CARET)
        first = caret - SHOWN_BEFORE_CARET;
    size_t length = MIN_OF(diagnostic->text_length - first, SHOWN_BYTES);
    const char *cut = first ? "..." : "";
    int margin = fprintf(out, "%5u | %s", diagnostic->line, cut);
    print_text(out, diagnostic->text + first, length);
    fputs(first + length < diagnostic->text_length ? "...\n" : "\n", out);
    if (!diagnostic->column)
        return;
    fprintf(out, "%*s", margin, first ? "|    " : "| ");
    print_caret(out, diagnostic->text + first, length, caret - first, diagnostic->width);
}

void diagnostic_print(FILE *out, const Diagnostic *diagnostic) {
    print_place(out, diagnostic);
    fprintf(out, "%s: %s\n", diagnostic_severity_name(diagnostic->severity), diagnostic->message);
    if (diagnostic->text)
        print_source(out, diagnostic);
    if (diagnostic->help)
        fprintf(out, "   help: %s\n", diagnostic->help);
}
