// "Did you mean ...?": finds the candidate nearest in spelling to a word, ignoring letter case.
//
//     Spelling spelling = {.word = word, .length = length};
//     for (each name)
//         spelling_consider(&spelling, name, strlen(name));
//     if (spelling.best) ...
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Spelling {
    const char *word; // what was typed
    size_t length;
    const char *best; // NULL until a candidate is near enough
    size_t best_length;
    unsigned best_distance;
} Spelling;

// Near enough is one slip, or two in a word of six letters or more. A slip is a letter added, lost
// or changed, or two swapped. Returns whether the candidate is the best so far; the first of
// equals wins.
bool spelling_consider(Spelling *spelling, const char *candidate, size_t length);
