// Fix-ups: how one pass over the source copes with a label that comes later.
//
//         beqz a0, done       the word is emitted with an offset of 0, and a fix-up notes:
//         ...                 "at this place, a branch, waiting for `done`"
//     done:                   now the distance is known, and is ORed into the word
//
// Nothing that is emitted ever changes its size, so no address has to be worked out twice. Where
// the size would depend on the value, the longer form is used: `li` of a later name is two words.
//
// Labels do not keep lists of their users. Whenever the fix-ups have grown by some fraction, a
// sweep patches all that can be done and drops them. Most labels are near, so the list stays short
// however long the program is. The link does the rest, or reports the name as undefined.
#pragma once

#include "apps/asm/encode/instruction.h"

// Most are an instruction in the first .text that waits for a plain label. Of those only the part
// before `addend` is stored: the rest follows from `at` and the line table.
typedef struct Fixup {
    Symbol *symbol;
    unsigned at : 26;  // the offset of its bytes, in the text or in the image
    unsigned kind : 5; // FixKind; FIX_NONE once it is done
    bool is_full : 1;  // the fields below are stored too
    _Alignas(void *) int32_t addend;
    uint32_t pc, line;
    uint16_t file;
    uint16_t section, target_section; // those that `pc` and `addend` are offsets into, or 0
    bool in_image;
} Fixup;

typedef struct Fixups {
    Buffer list;           // short and full ones, in the order of their making
    uint32_t sweep_due;    // the size of the list at which it is swept again
    uint32_t first_branch; // no conditional branch waits before this offset; for veneer.c
} Fixups;

// fixup.c. Emits code or a datum, and fills in its value now or as soon as that is known.
bool emit_code(Assembler *as, Code *code, bool has_line); // a datum has a `count` of 0
void fixups_sweep(Assembler *as);
void fixups_link(Assembler *as);

// Reads the fix-up at an offset into the list, and returns the offset of the next.
uint32_t fixup_load(const Assembler *as, uint32_t offset, Fixup *fixup);
void fixup_store(Assembler *as, uint32_t offset, const Fixup *fixup);

// Patches in a value, or for a relative kind a distance, and reports it if it does not fit.
void fixup_patch(Assembler *as, const Fixup *fixup, int64_t number);

// veneer.c. Call it before emitting each instruction to allow conditional branches of any length.
bool veneer_prepare(Assembler *as, Code *code);
