// The full-screen editor of the kept text.
#pragma once

#include <stdint.h>

typedef enum {
    EDITOR_FAILED, // after saying why
    EDITOR_LEFT,
    EDITOR_RUN, // the user asked to run the program, and it assembles
} EditorEnd;

// Takes the terminal, at a line of one of the program's files; NULL is the first file. Line 0 means
// the first error, or else where the guest stands. The guest is gone if the text was changed.
EditorEnd editor_open(const char *file, uint32_t line);

// `edit` or `edit FILE`, and then `run` if that was asked for. Returns 0 or an ExitStatus.
int editor_command(const char *file);
