// Further passes, for a dialect in which the size of a line may depend on a later one. Such a value
// is guessed, and checked at the link. If a guess was wrong, the caller assembles the same source
// again with the values that were found. Other source never costs more than one pass.
#pragma once

#include "apps/asm/assembler.h"
#include "kernel/limits.h"

typedef struct Guess {
    Value value;
    SourceLine line;
    uint32_t number; // what was used; after the link, what was found
} Guess;

// It lies in the arena, and outlasts asm_finish.
typedef struct Passes {
    Buffer guesses;
    const uint32_t *known; // the numbers of the pass before
    uint32_t known_count;
    SourceLine wrong; // the last wrong guess; line 0 if there was none
    // A wrong guess may cause mistakes, so those after the first guess wait for a last pass. Those
    // before it were shown by the first pass.
    bool is_last, muted, withheld;
    uint16_t errors;
} Passes;

// Makes this a later pass. `known` must lie outside the arena.
bool passes_resume(Assembler *as, const uint32_t *known, uint32_t count, bool is_last);

// Gives a value a number now, `first_guess` if there is no better. Where passes cannot be
// repeated, it stays unknown.
bool foresee(Assembler *as, Value *value, uint32_t first_guess);
