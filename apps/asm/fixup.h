// A place that waits for a value. Shared by fixup.c and veneer.c.
#pragma once

#include "apps/asm/assembler.h"

// Most are an instruction in the first .text that waits for a label. Only the part before `addend`
// is kept of those: the rest follows from `at` and the line table.
typedef struct Fixup {
    Symbol *symbol;
    unsigned at : 27;  // the offset of its bytes, in the text or in the image
    unsigned kind : 4; // FixKind; FIX_NONE once it is done
    bool is_full : 1;
    _Alignas(void *) int32_t addend;
    uint32_t pc, line;
    uint16_t file;
    uint16_t section, target_section; // those that `pc` and `addend` are offsets into, or 0
    bool in_image;
} Fixup;

// Reads the fix-up at an offset into Assembler.fixups, and gives the offset of the next.
uint32_t fixup_load(const Assembler *as, uint32_t offset, Fixup *fixup);
void fixup_store(Assembler *as, uint32_t offset, const Fixup *fixup);

// Patches in a value, or for a relative kind a distance, and reports it if it does not fit.
void fixup_patch(Assembler *as, const Fixup *fixup, int64_t number);

// True if it could be done.
bool fixup_try(Assembler *as, const Fixup *fixup, bool linking);
