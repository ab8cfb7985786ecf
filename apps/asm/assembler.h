// The assembler's state: one member for each of its rooms, whose headers explain them.
//
//   read/      bytes to lines and tokens; includes, macros, conditional assembly
//   dialects/  what a statement means in each source language
//   expr/      numbers, names and expressions
//   encode/    a mnemonic and its operands to words
//   link/      where the words go, and the patching of those that waited for a label
//
// Two rules hold everywhere. A function that returns false or NULL has recorded why, as the
// parser's problem. And any function that allocates may move every Buffer of the arena, so keep
// offsets across such a call, never pointers. docs/internals/source-to-word.md follows one line.
#pragma once

#include "apps/asm/dialects/choice.h"
#include "apps/asm/dialects/dialect.h"
#include "apps/asm/expr/names.h"
#include "apps/asm/link/fixups.h"
#include "apps/asm/link/link.h"
#include "apps/asm/link/sections.h"
#include "apps/asm/passes.h"
#include "apps/asm/read/input.h"
#include "apps/asm/read/macros.h"
#include "apps/asm/report.h"

struct Assembler {
    Parser parser;
    const AsmOptions *options;
    Arena *arena;
    Program *program;
    bool stopped; // by a limit, or on request: no more lines are read

    FileState file;
    Input input;
    Macros macros;
    Conditions conditions;
    Names names;
    Section section; // the current one; the others are in `sections`
    Sections sections;
    Fixups fixups;
    Entry entry;
    Report report;
    Passes passes;
    Choice choice;
    Dialects dialects;
    Line line;
};

// asm.c
Assembler *asm_begin_for(Arena *arena, const AsmOptions *options, const Machine *machine);
void asm_end_file(Assembler *as);
bool asm_import(Assembler *as, Span path); // assembles that file too, later, unless it has been

static inline bool assembling_gnu(const Assembler *as) {
    return parser_means(&as->parser, MEANS_GNU);
}

static inline bool in_code(const Assembler *as) {
    return as->section.rank <= RANK_NAMED_TEXT;
}

// The address of the next byte: the value of `.`.
static inline Value here(const Assembler *as) {
    return (Value){.number = as->section.pc,
                   .section = as->section.placed ? 0 : as->sections.index,
                   .is_address = true};
}
