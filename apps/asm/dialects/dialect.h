// The source languages, as the rest of the assembler sees them.
#pragma once

#include "apps/asm/encode/instruction.h"

// What starts afresh with each file that is named, but not with one that is included.
typedef struct FileState {
    uint16_t pushed[LIMIT_SECTION_DEPTH][2]; // by .pushsection: the current and previous section
    uint8_t pushed_count;
    uint8_t list_kind; // the directive that a line of bare values continues
    bool open;
    bool ended;        // by .end
    bool compiled;     // a compiler wrote it
    bool is_capital_s; // its name ends in .S, which gcc would give to the preprocessor
    bool preprocessed; // and so it is read as the preprocessor would
    bool in_c_line;    // a .loc has come since the last function ended
    bool gnu_idioms;   // it has used a directive that RARS does not know
    bool packed;       // `.align 0` turned RARS's alignment of data off
} FileState;

typedef struct Dialects {
    uint8_t used; // a bit for each Dialect that a file has had
    void *state;  // for the one dialect that keeps more between lines; in the arena
    Mnemonic word_cache[ASM_WORD_CACHE_SLOTS]; // see standard/statement.c
} Dialects;

// dialect.c
void dialect_select(Assembler *as, Dialect dialect);
bool dialect_directive(Assembler *as, int unused); // .dialect NAME
void dialect_suggest(Assembler *as); // advises another dialect, if the failed line is like one
void dialects_finish(Assembler *as);

// These parts of standard/ serve the other dialects too.
void statement_standard(Assembler *as);
bool statement_is_list(Assembler *as);            // whether the line so far is data that may be cut
Mnemonic find_mnemonic(Assembler *as, Span name); // mnemonic_find, but quick
bool select_text(Assembler *as);
bool skip_rest(Assembler *as, int unused); // of the statement
