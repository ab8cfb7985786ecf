// The debugger's own state, shared by the files of this folder. It lives in the guest's arena,
// where its observer can reach it from the sandbox.
#pragma once

#include "apps/analysis/debug/history.h"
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

typedef struct Debugger {
    Observer observer;
    bool attached;  // the observer is on the guest
    bool commanded; // the run under way is debug_forward's
    bool attentive; // every step needs a look, not only those at a breakpoint
    bool showing;   // every step is an event
    bool arrived;   // at the goal
    bool refused;   // it was this observer that stopped the guest
    bool by_lines;  // the machine's instructions are whole lines, with no state inside one
    bool stored;    // the last instruction may have written memory
    bool edited;    // by debug_set and the like, so that a replay would differ
    bool replayed;  // history is as long as a replay can make it
    // Where the guest was last looked at. It is let through there, or it could never leave.
    uint32_t passed_count, passed_pc;
    uint32_t run_began;  // guest->instructions
    uint32_t showing_us; // of that run, spent by the listeners of its steps
    Goal goal;
    Hit hit;
    struct {
        Guest *guest;
        uint32_t word;
    } pending; // for debug_execute, since arguments for the sandbox must lie in the arena
    Cache sprint_cache;
    uint32_t sprint_mask;
    History history;
    Probes probes;
    uint32_t line_cache[LIMIT_LINE_CACHE]; // addresses, with bit 0 set where a line starts
} Debugger;

// debugger.c

// The guest's debugger, or NULL if it has none yet.
Debugger *debugger_current(void);

// The session's guest and its debugger, which is created if need be: history then starts here.
DebugError debugger_open(Guest **guest, Debugger **debugger);

// observer.c

void debugger_init_observer(Debugger *debugger);
uint32_t debugger_sprint(Observer *self, Guest *guest, uint32_t fuel);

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
