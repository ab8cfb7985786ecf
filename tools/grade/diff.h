// Compares output with what was expected, and shows where they part.
#pragma once

#include "tools/text.h"

typedef enum {
    COMPARE_LINES, // CRLF is LF, and the last line need not end
    COMPARE_EXACT,
    COMPARE_WORDS, // any white space is any other
} Comparison;

// False if they agree. Otherwise adds a short diff, in printable lines, to `out`.
bool diff_texts(const Text *expected, const Text *actual, Comparison comparison, Text *out);
