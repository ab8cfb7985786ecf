// A message about a place in the source, from the assembler, a fault or a check.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef struct Diagnostic {
    Severity severity;
    const char *file;             // NULL when it has no place
    uint32_t line, column, width; // from 1, in bytes; column 0 draws no caret
    const char *message;
    const char *help; // or NULL
    const char *text; // the source line, or NULL
    size_t text_length;
} Diagnostic;

const char *diagnostic_severity_name(Severity severity);
void diagnostic_print(FILE *out, const Diagnostic *diagnostic);
