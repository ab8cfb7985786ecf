// Reporting: the parser's problem becomes a Diagnostic, with its place in the source.
#pragma once

#include "apps/asm/read/parser.h"

typedef struct Report {
    uint8_t errors, warnings; // that have been shown or held
    uint16_t unseen_errors;   // that were withheld, or came after the limit
    bool is_holding;          // messages go to `held`: see dialects/choice.h
    Buffer held;
} Report;

// Both do nothing unless the parser has a problem, and then take it from the parser. They move no
// buffer.
void report_statement(Assembler *as);                      // at the line being assembled
void report_at(Assembler *as, SourceLine line, Span name); // with a caret under `name`

// These stop the assembly, and return false.
bool stop_at_limit(Assembler *as, Span where, const char *what, unsigned limit);
bool out_of_memory(Assembler *as);

// buffer_extend and buffer_append, with out_of_memory when they fail.
void *grow(Assembler *as, Buffer *buffer, size_t size);
bool append(Assembler *as, Buffer *buffer, Span bytes);
