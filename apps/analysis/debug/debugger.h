// The debugger's own state, shared by the files of this folder. It lives in the guest's arena,
// where its observer can reach it from the sandbox.
#pragma once

#include "apps/analysis/debug/history.h"
#include "apps/analysis/debug/leap.h"
#include "apps/analysis/debug/probes.h"

typedef enum { GOAL_NONE, GOAL_INSTRUCTIONS, GOAL_LINES, GOAL_ADDRESS } GoalKind;

// Where a move ends, unless a breakpoint or the program's end comes first.
typedef struct Goal {
    GoalKind kind;
    union {
        uint32_t count;
        uint32_t address;
    };
    bool over_calls; // nothing counts while more than `depth` calls are open
    int32_t depth;
} Goal;

typedef enum {
    MODE_DETACHED,  // the guest runs as if there were no debugger
    MODE_RECORDING, // the observer sees every instruction
    MODE_LEAPING,   // see leap.h
} Mode;

typedef struct Debugger {
    Observer observer;
    Breaks breaks;
    uint8_t mode;        // Mode
    uint8_t short_leaps; // in a row
    bool careful;        // the next instruction needs the observer's full hook, not the quick one
    bool commanded;      // the run under way is debug_forward's
    bool showing;        // every step is an event
    bool arrived;        // at the goal
    bool refused;        // it was the debugger that stopped the guest
    bool by_lines;       // the machine's instructions are whole lines, with no state inside one
    bool edited;         // by debug_set and the like, so that a replay would differ
    bool replayed;       // history is as long as a replay can make it
    // Where the guest was last looked at. It is let through there, or it could never leave.
    uint32_t passed_count, passed_pc;
    uint32_t run_began;  // guest->instructions
    uint32_t showing_us; // of that run, spent by the listeners of its steps
    uint32_t
        planned; // a checksum of the probes and the goal, which the engines' caches have built in
    uint32_t outside_calls; // as last seen while recording
    uint64_t leap_due;      // guest->instructions
    Accessed accessed;      // by the last instruction
    Goal goal;
    Hit hit;
    // While `end` is not 0, breakpoints do not stop a leap. The last hit before `end` is noted.
    struct {
        uint64_t end, after_last_hit;
    } scan;
    struct {
        Guest *guest;
        uint32_t word;
    } pending;           // for debug_execute, since arguments for the sandbox must lie in the arena
    uint32_t leap_count; // that have ended and not been undone
    Leap leaps[LIMIT_LEAPS];
    Journal journal; // of the leap that is running, or running again
    Call calls[CALLS_STORAGE];
    History history;
    Probes probes;
    uint32_t line_cache[LIMIT_LINE_CACHE]; // addresses, with bit 0 set where a line starts
} Debugger;

// debugger.c

// The guest's debugger, or NULL if it has none yet.
Debugger *debugger_current(void);

// The session's guest and its debugger, which is now recording. If it had to be created, history
// starts here.
DebugError debugger_open(Guest **guest, Debugger **debugger);

// observer.c

void debugger_init_observer(Debugger *debugger);

// The guest must run for a while, recorded, before the next leap.
void debugger_postpone_leap(Debugger *debugger, const Guest *guest);

// Whether the goal needs a look at every instruction, where the guest now stands.
bool debugger_is_counting(const Debugger *debugger, const Guest *guest);

// False half-way through an instruction of a machine whose instructions are whole lines.
bool debugger_between_instructions(Debugger *debugger, const Guest *guest);

// In the sandbox or out of it: counts the guest's position towards the goal.
bool debugger_reaches_goal(Debugger *debugger, const Guest *guest);

// Lets the guest leave the place where it stands, even if a breakpoint is there.
static inline void debugger_pass(Debugger *debugger, const Guest *guest) {
    debugger->passed_count = (uint32_t)guest->instructions;
    debugger->passed_pc = guest->pc;
}

// changes.c: emits EVENT_STEPPED for the newest step, if there is one.
void debugger_emit_step(const Guest *guest, bool backwards);

// leap.c

// False if the guest must go on being recorded.
bool leap_begin(Debugger *debugger, Guest *guest);
void leap_end(Debugger *debugger, Guest *guest);
void leap_tick(Debugger *debugger, Guest *guest);

// Leaps again from the checkpoint of leap number `leap_count`, which has just been restored.
void leap_resume(Debugger *debugger, Guest *guest);

// NULL if it can no longer be run again.
Leap *leap_at(Debugger *debugger, uint32_t index);

// replay.c

// How often the guest has used the outside world, whether or not a journal could repeat it.
static inline uint32_t outside_uses(const Guest *guest) {
    return guest->csr.outside_calls + guest->csr.journal_uses;
}

// Why running the program again from its start would not bring it to where it stands.
DebugError replay_obstacle(const Guest *guest);

// Turns the end of a leap, which has been taken off the undo log, into recorded steps. If the leap
// was cut, that takes the guest back over the cut. With `to_last_hit`, it goes back as far as it
// can without passing a breakpoint.
DebugError replay_leap(Leap *leap, bool to_last_hit);
