// Further passes over the source. Most programs take one, with fix-ups for the labels that come
// later. But in some dialects the size of a line may depend on a later line. Such a value is
// guessed, and checked at the link. If a guess was wrong, the same source is assembled again in the
// emptied arena, with the values that were found, until none changes. A change of machine takes
// another pass too: see dialects/choice.h.
#pragma once

#include "apps/asm/expr/value.h"

typedef struct Guess {
    Value value;
    SourceLine line;
    uint32_t number; // what was used; after the link, what was found
} Guess;

// All that one pass hands to the next. The struct lies outside the arena, so that its buffers stay
// when the arena is cleared.
typedef struct Script {
    Buffer known;           // the numbers that were found, in the order of the guesses
    Buffer files;           // those that the assembler was given: see script.c
    const Machine *machine; // once one has been chosen
    bool preprocesses;      // .S files, in whatever dialect
} Script;

typedef struct Passes {
    const Script *script; // NULL in the first pass
    Buffer guesses;
    SourceLine wrong; // the last wrong guess; line 0 if there was none
    bool single;      // the source cannot be had again, so nothing may be guessed
    // A wrong guess may cause false errors. So from the first guess on, messages are withheld, and
    // if there were any, one last pass shows them.
    bool muted, withheld, is_last;
    uint8_t number; // from 0
} Passes;

// passes.c. Gives a value a number now: the last pass's, or else `first_guess`. If there can be no
// other pass, it stays unknown.
bool foresee(Assembler *as, Value *value, uint32_t first_guess);
bool passes_withhold(Assembler *as); // true if the parser's problem must not be shown in this pass
void passes_review(Assembler *as);   // checks the guesses, during the link

// Reports the parser's problem, even if messages are being withheld, and allows no further pass.
void passes_give_up(Assembler *as, SourceLine line);

// After the link: whether to assemble again. If so, *as is the next pass's assembler, which has
// read the source, or NULL after an error.
bool passes_repeat(Assembler **as, Script *script);

// script.c
bool script_write(Assembler *as, Script *script); // false if memory does not allow it
void script_replay(Assembler *as);                // assembles the files of the pass's script
