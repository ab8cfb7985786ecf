// The one place that decides whether a file may be overwritten. It knows every file that the
// command reads, and every writer asks it first. Any thread may call it.
#pragma once

#include "tools/text.h"

typedef enum {
    INPUT_SOURCE = 1 << 0, // assembled or loaded: only `save` replaces it
    INPUT_DATA = 1 << 1,   // read by the guest, which may also rewrite it
    INPUT_FIXED = 1 << 2,  // the disk image, a test case, a script: nothing replaces it
} InputKind;

typedef enum {
    WRITER_COMMAND, // a report, a picture, a log, an assembled program
    WRITER_GUEST,
    WRITER_SAVE, // the user's `save`, or a copy from the board
} Writer;

// Records that a file is read, and how it looks now. NULL is ignored.
void input_note(const char *path, InputKind kind);

bool input_is_source(const char *path);

// Whether something else has written to an input since it was last noted.
bool input_has_changed(const char *path);

// NULL if the writer may replace the file. Otherwise why not, to follow the file's name.
const char *output_obstacle(const char *path, Writer writer);

// Announces an output before the work starts, and exits if it cannot be written. NULL is ignored.
void output_declare(const char *path);

// Writes an output; "-" is standard output. Returns 0, or STATUS_FAILED after saying why.
int output_save(const char *path, const Text *text);
