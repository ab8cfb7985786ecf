// The observer that records history and stops the guest, and the ways to move a guest with it.
#pragma once

#include "apps/analysis/debug/history.h"
#include "apps/analysis/debug/points.h"
#include "apps/session/session.h"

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

#define GOAL_FINISH ((Goal){.kind = GOAL_INSTRUCTIONS, .count = 1, .over_calls = true, .depth = -1})

enum { STEPS_SHOWN = 20 }; // a longer move shows only where it ends
enum { LINE_CACHE_SIZE = BY_RAM(4, 256, 4096) };

typedef struct Debugger {
    Observer observer;
    bool attached;  // the observer is on the guest
    bool commanded; // the run under way is debugger_run's
    bool attentive; // every step needs a look, not only those at a breakpoint
    bool showing;   // every step is printed
    bool arrived;   // at the goal
    bool refused;   // it was this observer that stopped the guest
    bool by_lines;  // the machine's instructions are whole lines, with no state inside one
    bool stored;    // the last instruction may have written memory
    bool edited;    // by `set` or `do`, so that a replay would differ
    bool replayed;  // history is as long as a replay can make it
    // Where the guest was last looked at. It is let through there, or it could never leave.
    uint32_t passed_count, passed_pc;
    uint32_t run_began;  // guest->instructions
    uint32_t showing_us; // of that run, spent printing
    Goal goal;
    Hit hit;
    struct {
        Guest *guest;
        uint32_t word;
    } pending; // for `do`, whose arguments must lie in the arena
    Buffer view;
    Cache sprint_cache;
    uint32_t sprint_mask;
    History history;
    Probes probes;
    uint32_t line_cache[LINE_CACHE_SIZE]; // addresses, with bit 0 set where a line starts
} Debugger;

// The guest's debugger, if it has one.
Debugger *debugger_current(void);

// The same, created if need be: history then starts here. NULL if it does not fit.
Debugger *debugger_attach(Guest *guest);

// The session's guest with a debugger. Gives 0, or an ExitStatus after saying why not.
int debugger_open(Guest **guest, Debugger **debugger);

// Runs towards a goal, whose depth counts from the present one; debugger->hit tells if a point came
// first. `show` prints each step.
RunResult debugger_run(Debugger *debugger, Guest *guest, Goal goal, bool show);

// Begins a change from the prompt, which `back` can undo; the caller saves what it will overwrite.
void debugger_begin_edit(Debugger *debugger, Guest *guest);
void debugger_end_edit(Debugger *debugger, Guest *guest);

// False half-way through one of a WISC program's instructions.
bool debugger_between_instructions(Debugger *debugger, const Guest *guest);

// In the sandbox or out of it: counts the guest's position towards the goal.
bool debugger_reaches_goal(Debugger *debugger, const Guest *guest);

void debugger_init_observer(Debugger *debugger);
uint32_t debugger_sprint(Observer *self, Guest *guest, uint32_t fuel);

// Prints debugger->hit, if there is one, with the place where the guest stands.
bool debugger_report_hit(Debugger *debugger, const Guest *guest, bool backwards);

// Lets the guest leave the place where it stands, even if a breakpoint is there.
static inline void debugger_pass(Debugger *debugger, const Guest *guest) {
    debugger->passed_count = (uint32_t)guest->instructions;
    debugger->passed_pc = guest->pc;
}
