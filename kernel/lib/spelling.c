// The nearest spelling, by Damerau and Levenshtein's edit distance.
#include "kernel/lib/spelling.h"

#include "kernel/lib/bytes.h"

#include <string.h>

enum { LONGEST_COMPARED = 32, SLIP_WEIGHT = 8 };

static bool same_letter(char a, char b) {
    return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

// row[j] is the number of slips between the first i letters of `a` and the first j of `b`. A row
// needs only the two before it, so three take turns.
static unsigned count_slips(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint8_t rows[3][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++) {
        uint8_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *older = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = (uint8_t)(i + j);
                continue;
            }
            unsigned changed = above[j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1);
            row[j] = MIN_OF(changed, MIN_OF(above[j], row[j - 1]) + 1u);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN_OF(row[j], older[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

static unsigned letters_missing(const char *word, size_t length, const char *from, size_t size) {
    unsigned missing = 0;
    for (size_t i = 0; i < length; i++)
        if (!memchr(from, word[i], size) && !memchr(from, word[i] ^ 0x20, size))
            missing++;
    return missing;
}

bool spelling_consider(Spelling *spelling, const char *candidate, size_t length) {
    const char *word = spelling->word;
    size_t typed = spelling->length, allowed = typed < 6 ? 1 : 2;
    if (MAX_OF(typed, length) > LONGEST_COMPARED || typed > length + allowed ||
        length > typed + allowed)
        return false;
    unsigned lost = letters_missing(word, typed, candidate, length);
    if (lost > allowed) // a quick test that spares most candidates the slow one
        return false;
    unsigned slips = count_slips(word, typed, candidate, length);
    // Among candidates with as many slips, the one that shares more letters with the word wins.
    unsigned distance =
        SLIP_WEIGHT * slips + lost + letters_missing(candidate, length, word, typed);
    if (slips > allowed || slips >= typed ||
        (spelling->best && distance >= spelling->best_distance))
        return false;
    *spelling = (Spelling){word, typed, candidate, length, distance};
    return true;
}
