// Breakpoints and watchpoints. They outlive the guest, so each guest gets a copy in its arena that
// the sandbox tests quickly; what that test lets through is judged in full outside.
#pragma once

#include "apps/analysis/debug/machine.h"
#include "kernel/limits.h"

typedef enum { POINT_BREAK, POINT_REGISTER, POINT_MEMORY } PointKind;

// The outcomes of comparing two signed values that a condition accepts.
enum { ACCEPT_LESS = 1, ACCEPT_EQUAL = 2, ACCEPT_GREATER = 4, ACCEPT_ALL = 7 };

typedef struct Probe {
    uint64_t seen;  // what a watchpoint last saw, or what a breakpoint adds to `right`
    uint32_t where; // an address or a register
    uint8_t kind;
    union {
        uint8_t size;
        uint8_t accepts;
    };
    uint8_t left, right; // the registers that a breakpoint compares
} Probe;

enum { PROBE_MARKS = BY_RAM(16, 256, 2048) };

typedef struct Probes {
    uint32_t registers; // bit n: xn or fn is watched
    uint32_t low, span; // the stores that may change watched memory
    uint8_t count;
    bool watching;
    bool marks[PROBE_MARKS]; // by a hash of the address: a breakpoint may be there
    Probe list[LIMIT_BREAKPOINTS];
} Probes;

// The point that stopped the guest.
typedef struct Hit {
    uint64_t from, to; // for a watchpoint, in the order in which we met them
    uint8_t index;
    bool any;
} Hit;

static inline bool probes_may_break(const Probes *probes, uint32_t pc) {
    return probes->marks[pc / 4 % PROBE_MARKS];
}

static inline void probes_mark(Probes *probes, uint32_t pc) {
    probes->marks[pc / 4 % PROBE_MARKS] = true;
}

uint64_t probe_value(const Probe *probe, const Guest *guest);
bool probe_suspects(const Probe *probe, const Guest *guest);

// In the sandbox: whether points_hit could be true. Memory is looked at only if asked.
bool probes_suspect(const Probes *probes, const Guest *guest, bool memory);

bool points_exist(void);
bool points_break_at(uint32_t address);
void points_clear(void);

// Copies the points, with the values that the watchpoints see now.
void points_arm(Probes *probes, const Guest *guest);

// Whether a point stops the guest where it stands.
Hit points_hit(Probes *probes, const Guest *guest);
void points_describe_hit(char *text, size_t size, const Hit *hit, const Guest *guest);
bool points_hit_is_watch(const Hit *hit);

// Sets or deletes a plain breakpoint, silently. False if there is no room for one.
bool points_toggle(uint32_t address);

// As session_edit, keeping the breakpoints on their lines.
int points_across_edit(const Program *program, uint32_t line, const char *text);
