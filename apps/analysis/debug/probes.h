// The sandbox cannot see the table of points, so each run gets a copy in the guest's arena, with
// the conditions compiled: the probes.
#pragma once

#include "apps/analysis/debug/debug.h"
#include "apps/analysis/debug/guard.h"
#include "apps/vm/memory.h"
#include "apps/vm/semantics.h"
#include "kernel/limits.h"

enum { NO_CONDITION = UINT16_MAX };

typedef struct Probe {
    union {
        uint64_t seen; // by a watchpoint, when it last looked
        Guards guards; // of a breakpoint
    };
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
    Window windows[2]; // that conditions last read, while memory_stamp is still this:
    uint32_t window_stamp;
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

// False unless the word is in one of the windows.
INLINE bool probes_load(const Probes *probes, const Guest *guest, uint32_t address,
                        uint32_t *value) {
    const Window *window = &probes->windows[0];
    if (address % 4 != 0 || probes->window_stamp != memory_stamp(guest) ||
        (!window_holds(*window, address) && !window_holds(*++window, address)))
        return false;
    *value = *(const Word *)(window->bytes + (address - window->low));
    return true;
}

// The breakpoint at the guest's pc, or NULL.
INLINE const Probe *probes_break_here(const Probes *probes, const Guest *guest) {
    for (uint32_t offset = 0; offset < probes->list.size; offset += sizeof(Probe)) {
        const Probe *probe = (const Probe *)(probes->list.bytes + offset);
        if (probe->place.where == guest->pc && probe->place.kind == PLACE_PC)
            return probe;
    }
    return NULL;
}

INLINE bool probes_read_side(const Probes *probes, const Guest *guest, const Side *side,
                             int32_t *value) {
    uint32_t word = guest->x[side->reg] + side->offset;
    *value = (int32_t)word;
    if (side->is_plain)
        return true;
    if (side->loads && !probes_load(probes, guest, word, &word))
        return false;
    *value = side_finish(side, (int32_t)word);
    return true;
}

// Whether there is a breakpoint at the guest's pc, and its guards show that it does not stop there.
INLINE bool probes_rule_out(const Probes *probes, const Guest *guest) {
    const Probe *probe = BOARD_FAVOURS_SIZE ? NULL : probes_break_here(probes, guest);
    if (!probe || probe->guards.count == 0)
        return false;
    const Guard *guard = probe->guards.each, *end = guard + probe->guards.count;
    do {
        int32_t left, right;
        if (!probes_read_side(probes, guest, &guard->left, &left) ||
            !probes_read_side(probes, guest, &guard->right, &right) ||
            guard_accepts(guard, left, right))
            return false;
    } while (++guard != end);
    return true;
}

void probes_clear(Probes *probes);

// Copies the points, with the values that the watchpoints see now. False if there is no room.
bool probes_arm(Probes *probes, const Guest *guest);

// Whether a point stops the guest where it stands, and if so which. `accessed` is what the
// instruction just run, or just undone, did.
bool probes_watch_hit(Probes *probes, const Guest *guest, Accessed accessed, Hit *hit);
bool probes_break_hit(Probes *probes, const Guest *guest, Hit *hit);
