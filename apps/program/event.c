// Hands each event to the listeners, and makes the commonest kind: a diagnostic.
#include "apps/program/event.h"

#include "apps/program/c_lines.h"
#include "apps/program/program.h"
#include "kernel/facts.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"

#include <stdarg.h>
#include <stdio.h>

static Listener *listeners;

void event_forget_listeners(void) {
    listeners = NULL;
}

void event_listen(Listener *listener) {
    listener->next = listeners;
    listeners = listener;
}

void event_unlisten(Listener *listener) {
    Listener **link = &listeners;
    while (*link && *link != listener)
        link = &(*link)->next;
    if (*link)
        *link = listener->next;
}

void event_emit(const Event *event) {
    for (Listener *listener = listeners; listener; listener = listener->next)
        if (listener->hear(listener, event))
            return;
}

void event_diagnose(const Diagnostic *diagnostic) {
    event_emit(&(Event){EVENT_DIAGNOSTIC, .diagnostic = diagnostic});
}

// For code that has no source lines, such as an ELF file's.
static void name_address(const Program *program, uint32_t pc) {
    char place[72];
    SymbolInfo label;
    int length = snprintf(place, sizeof place, "the instruction is at 0x%08x", pc);
    if (program_label_at(program, pc, &label))
        snprintf(place + length, sizeof place - (size_t)length, ", %.*s+%u",
                 (int)MIN_OF(label.length, 24), label.name, pc - label.value);
    event_diagnose(&(Diagnostic){.severity = SEVERITY_NOTE, .message = place});
}

static void diagnose_at_instruction(const Program *program, uint32_t pc, Diagnostic diagnostic) {
    SourceLine place;
    bool has_line = program_line_at(program, pc, &place);
    if (has_line) {
        diagnostic.file = program_file_name(program, place.file);
        diagnostic.line = place.line;
        diagnostic.text = program_line_text(program, place, &diagnostic.text_length);
    }
    event_diagnose(&diagnostic);
    if (!has_line)
        name_address(program, pc);
}

// Compiled code is placed at its line of C, and the instruction follows in a note.
void event_diagnose_at(const Program *program, uint32_t pc, Diagnostic diagnostic) {
    CLine c_line;
    if (!BOARD_HAS_DEBUG_INFO || !program_c_line_at(program, pc, &c_line)) {
        diagnose_at_instruction(program, pc, diagnostic);
        return;
    }
    diagnostic.file = c_line.file;
    diagnostic.line = c_line.line;
    event_diagnose(&diagnostic);
    if (diagnostic.severity == SEVERITY_NOTE)
        return;
    if (program_line_at(program, pc, &(SourceLine){0}))
        diagnose_at_instruction(program, pc,
                                (Diagnostic){SEVERITY_NOTE, .message = "this is the instruction"});
    else
        name_address(program, pc);
}

int event_fail(const char *format, ...) {
    char message[LIMIT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    event_diagnose(&(Diagnostic){.message = message});
    return STATUS_FAILED;
}
