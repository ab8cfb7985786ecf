// The assembler's part in choosing a machine, when the user has named none.
//
// The first pass assembles for the default machine. It notes clues as it goes, and holds its
// messages back, since an error may only mean that the source is for another tool. After the link,
// AsmOptions.choose decides. For the same machine the messages are let out; for another they are
// dropped, and a second pass assembles the source again.
#pragma once

#include "apps/asm/read/parser.h"

typedef struct Choice {
    Clues clues;
    const Machine *machine;  // that this pass is for, if it is not the default
    bool is_open;            // `choose` is still to be asked
    bool needs_preprocessor; // a .S file has #include, or fails for want of its #defines
} Choice;

// Notes a clue at the line being assembled. Without an assembler it does nothing.
void note_clue(const Parser *parser, Clue clue);
void note_clue_at(Assembler *as, Clue clue, SourceLine line);

// Looks for clues in the parser's error, which is about that line and that word.
void choice_examine_error(Assembler *as, SourceLine line, Span word);

// Changes the machine at once, which is only possible while nothing has been assembled.
bool choice_switch(Assembler *as, const Machine *machine);

// For what stands at the top of a file: these spare the second pass if they come early enough.
bool choice_name_machine(Assembler *as, Span name);
void choice_expect_compiler(Assembler *as);

// Asks `choose`, and returns the machine. If that is the program's, the choice is closed.
const Machine *choice_make(Assembler *as);
void choice_close(Assembler *as);

// The dialect that files start in: the machine's, unless the user has named another.
Dialect choice_dialect(const Assembler *as);
