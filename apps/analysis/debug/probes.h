// The sandbox cannot see the table of points, so each run gets a copy in the guest's arena, with
// the conditions compiled: the probes.
#pragma once

#include "apps/analysis/debug/debug.h"
#include "kernel/limits.h"

enum { NO_CONDITION = UINT16_MAX };

typedef struct Probe {
    uint64_t seen; // by a watchpoint, when it last looked
    Place place;
    uint16_t condition; // the index of its first step, or NO_CONDITION
    uint8_t number;
} Probe;

typedef struct Probes {
    Buffer list;       // of Probe
    Buffer conditions; // of FormulaStep
    // Quick tests, which tell when no probe need be looked at.
    uint32_t registers; // bit n: xn or fn is watched
    uint32_t low, span; // the addresses at which a store may change watched memory
    bool watching;
    bool marks[LIMIT_BREAK_MARKS]; // by a hash of the address: a breakpoint may be there
} Probes;

static inline bool probes_may_break(const Probes *probes, uint32_t pc) {
    return probes->marks[pc / 4 % LIMIT_BREAK_MARKS];
}

static inline void probes_mark(Probes *probes, uint32_t pc) {
    probes->marks[pc / 4 % LIMIT_BREAK_MARKS] = true;
}

// Copies the points, with the values that the watchpoints see now. False if there is no room.
bool probes_arm(Probes *probes, const Guest *guest);

// Whether a point stops the guest where it stands, and if so which: a watchpoint before a
// breakpoint. Watched memory is looked at only if `memory` is set.
bool probes_hit(Probes *probes, const Guest *guest, bool memory, Hit *hit);
