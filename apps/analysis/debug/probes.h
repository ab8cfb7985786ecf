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
    uint8_t number, trigger;
} Probe;

// A load or store, for the watchpoints that stop at any use.
typedef struct Accessed {
    uint32_t address;
    uint8_t size; // 0 if the instruction made none
    bool loads;
} Accessed;

typedef struct Probes {
    Buffer list;       // of Probe
    Buffer conditions; // of FormulaStep
    // Quick tests, which tell when no watchpoint need be looked at.
    uint32_t registers; // bit n: xn or fn is watched
    uint32_t low, span; // the addresses at which an access may touch watched memory
    bool watching;
    uint32_t break_count;
    uint32_t breaks[LIMIT_BREAKPOINTS + 1]; // the breakpoints' addresses, and that of a goal
} Probes;

static inline bool probes_break_at(const Probes *probes, uint32_t pc) {
    for (uint32_t i = 0; i < probes->break_count; i++)
        if (probes->breaks[i] == pc)
            return true;
    return false;
}

static inline Accessed accessed_by(const Step *step) {
    return (Accessed){step->address, step->insn.access, insn_loads(&step->insn)};
}

void probes_clear(Probes *probes);

// Copies the points, with the values that the watchpoints see now. False if there is no room.
bool probes_arm(Probes *probes, const Guest *guest);

// Whether a point stops the guest where it stands, and if so which. `accessed` is what the
// instruction just run, or just undone, did.
bool probes_watch_hit(Probes *probes, const Guest *guest, Accessed accessed, Hit *hit);
bool probes_break_hit(const Probes *probes, const Guest *guest, Hit *hit);
