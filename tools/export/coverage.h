// How often each source line ran, gathered from the board, in lcov's format or as Venus writes it.
#pragma once

#include "tools/link/link.h"

typedef struct CoveredLine {
    uint32_t address, end; // of its code
    uint32_t file, line;   // `file` is an index into Coverage.files
    uint64_t runs;
} CoveredLine;

// Zeroed means empty.
typedef struct Coverage {
    Strings files;
    CoveredLine *lines;
    size_t count;
} Coverage;

// Adds the counts of a guest that ran after `profile on`, in the order of their addresses. Its
// files' names start at `folder`, unless that is NULL. False if the board refused.
bool coverage_fetch(Link *link, const char *folder, Coverage *coverage);

// Sorts by file and line, and adds up the counts for each line.
void coverage_merge(Coverage *coverage);

// A record for each file that exists on the host. The coverage must have been merged.
void format_lcov(Text *out, const Coverage *coverage);

void coverage_free(Coverage *coverage);
