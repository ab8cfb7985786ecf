// What the assembler noticed in a source that hints at the tool it was written for. apps/machines
// weighs these, with the program's own words, to choose a machine.
#pragma once

#include "apps/program/program.h"

typedef enum {
    CLUE_COMPILED,        // a compiler wrote the file
    CLUE_GNU_DIRECTIVE,   // one that RARS lacks: .option, .type, .section .text, .skip, .rept...
    CLUE_GNU_FORM,        // `1:`, %got_pcrel_hi, a name that only a linker defines
    CLUE_GLOBAL_START,    // a global _start
    CLUE_LIBRARY_CALL,    // one of SysY's routines, such as putint, is used and not defined
    CLUE_DATA_IN_TEXT,    // a string, a .space or a .byte among the code
    CLUE_RARS_FORM,       // .eqv, .end_macro, `value:count`
    CLUE_DEFINE,          // a name is used that only a #define defines
    CLUE_IMPORT,          // .import
    CLUE_ODD_NAME,        // a name with @ or -, or `label::`
    CLUE_RAW_WORD,        // a bare number as an instruction
    CLUE_OFFSET_OPERAND,  // `lw t1 4 t0`, `sw t1 4 t0`
    CLUE_WIDE_MASK,       // `andi a0, t0, 0xF00`
    CLUE_FAR_BRANCH,      // a conditional branch past 4 KiB
    CLUE_LABEL_TWICE,     // a label is defined again
    CLUE_MACHINE_SYMBOL,  // a name is used that only `symbol_of` defines
    CLUE_MACHINE_COMMENT, // `# rvbox: machine NAME`, which names `named`
    CLUE_COUNT
} Clue;

typedef struct Clues {
    SourceLine first[CLUE_COUNT]; // where each was first seen; line 0 if never
    const Machine *named, *symbol_of;
    bool failed; // the draft has errors, so some of its words are missing or incomplete
} Clues;

static inline bool clue_seen(const Clues *clues, Clue clue) {
    return clues->first[clue].line != 0;
}
