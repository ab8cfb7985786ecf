// How often each instruction has run, for `profile` and coverage. While guest->tallies is set,
// every engine keeps them.
//
// The engines count only jumps. An instruction runs as often as the one before it, less the times
// that one jumped away, plus the times that something jumped to it. So tallies_settle can work out
// every count in one pass.
#pragma once

#include "apps/vm/guest.h"

typedef struct Tally {
    uint64_t runs;  // completed; up to date after tallies_settle, as `calls` is
    uint32_t calls; // jumps here that set a link register
    // Since the last settling, modulo 2^32:
    uint32_t change; // how many more times this ran than the place before it
    uint32_t taken;  // the times that it jumped, where generated code has not put that in `change`
} Tally;

// A zeroed block of the guest's arena, with the first three fields set.
typedef struct Tallies {
    uint32_t base, slots;
    uint32_t shift; // slot n is for the address base + (n << shift); 1 for compressed code, else 2
    uint32_t settled_at; // the low word of guest->instructions
    Tally each[];
} Tallies;

// NULL outside the range.
static inline Tally *tally_at(Tallies *tallies, uint32_t address) {
    uint32_t slot = (address - tallies->base) >> tallies->shift;
    return slot < tallies->slots ? &tallies->each[slot] : NULL;
}

// Execution starts at an address (1), or stops just before it (-1).
static inline void tallies_flow(Tallies *tallies, uint32_t address, int32_t change) {
    Tally *tally = tallies ? tally_at(tallies, address) : NULL;
    if (tally)
        tally->change += (uint32_t)change;
}

// Execution goes on at `to` instead of `straight`.
static inline void tallies_divert(Tallies *tallies, uint32_t straight, uint32_t to, bool calls) {
    tallies_flow(tallies, straight, -1);
    tallies_flow(tallies, to, 1);
    if (calls && tally_at(tallies, to))
        tally_at(tallies, to)->calls++;
}

// While the guest is not running. It is safe outside the sandbox. In compressed code, the slot in
// the middle of a four-byte instruction has that instruction's count too.
void tallies_settle(Guest *guest);
