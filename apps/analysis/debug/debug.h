// The debugger's API. It works on the session's guest and gives values and results, never text, so
// the prompt, `view`, GDB and the workbench all share it. Breakpoints are in points.h.
#pragma once

#include "apps/analysis/debug/place.h"
#include "apps/session/session.h"

typedef enum {
    DEBUG_OK,
    DEBUG_REPORTED, // no guest, or a bad expression: an event has already said why
    DEBUG_NO_ROOM,  // for the debugger's own state
    DEBUG_ENDED,    // the guest has exited or faulted, so it can only go back
    DEBUG_NOT_IN_CALL,
    DEBUG_UNMAPPED,
    DEBUG_READ_ONLY,
    DEBUG_NO_ROOM_TO_WRITE,
    DEBUG_TOO_MANY_POINTS,
    DEBUG_CONDITION_TOO_LONG,
    // The past was not recorded, and running the program again would not bring it back.
    DEBUG_PAST_EDITED,
    DEBUG_PAST_OUTSIDE,
    DEBUG_PAST_DEVICES,
    DEBUG_PAST_INPUT,
    // Running it again went wrong. The guest is then at an earlier point, or at its start.
    DEBUG_REPLAY_NO_ROOM,
    DEBUG_REPLAY_STOPPED,
    DEBUG_REPLAY_DIFFERED,
} DebugError;

// Starts following the session's guest, which the functions below do by themselves. If fewer than
// `room` bytes of its arena are then free, the history gives its RAM back.
DebugError debug_attach(size_t room);

// Moving

typedef enum {
    MOVE_FREELY,       // continue, or reverse: to a point, or as far as it goes
    MOVE_INSTRUCTIONS, // `count` of them
    MOVE_LINES,
    MOVE_OVER_CALLS, // lines, with a call counting as part of its line. Forwards only, as are:
    MOVE_INSTRUCTIONS_OVER_CALLS,
    MOVE_OUT, // until the present call returns
    MOVE_TO_ADDRESS,
} MoveKind;

typedef struct Move {
    MoveKind kind;
    uint32_t count, address;
    bool each_step; // emit EVENT_STEPPED for every step that is made or undone
} Move;

// The point that stopped the guest.
typedef struct Hit {
    uint64_t before, after; // a watched value, in the order in which the program changed it
    uint8_t number;         // 0 if there was none
} Hit;

typedef enum {
    MOVE_ARRIVED,
    MOVE_STOPPED,   // by `hit`, a finding of the checks, or what `run` and guest->stop tell
    MOVE_AT_START,  // going back: of the program
    MOVE_FORGOTTEN, // going back: a longer history needs more RAM
} MoveEnd;

typedef struct Moved {
    MoveEnd end;
    RunResult run;
    Hit hit;
    uint64_t instructions, microseconds; // of a move forwards
    // Going back passed something that stays done: a file, the time or another process; or an
    // access to one of the chip's real peripherals.
    bool passed_outside, passed_peripheral;
} Moved;

// The caller ends the command with session_stopped, as after session_run.
DebugError debug_forward(Move move, Moved *moved);

// Looking into the past may replace the guest, so ask the session for it again afterwards.
DebugError debug_backward(Move move, Moved *moved);

// The point that stopped the last move or run.
const Hit *debug_hit(void);

// Changing. Each call is one step of the history, which going back undoes. To read, see place.h.

DebugError debug_set(Place place, uint64_t bits);
DebugError debug_write(uint32_t address, const void *bytes, size_t size);

// Executes instructions as if they stood at pc, which moves only if one jumps. A fault is left in
// guest->fault, with *faulted set, and does not end the guest.
DebugError debug_execute(const uint32_t *words, unsigned count, RunResult *run, bool *faulted);

// What changed

typedef enum { STEP_INSTRUCTION, STEP_TRAP, STEP_EDIT } StepKind;

// The newest step. Where a machine's instructions are whole lines, it is the whole line.
typedef struct LastStep {
    StepKind kind;
    uint32_t pc;
    bool interrupted; // an interrupt entered the handler straight after the instruction
    // The cursor of debug_next_change.
    uint32_t age, offset;
    uint64_t registers_seen;
} LastStep;

typedef struct Changed {
    Place place; // a register, or a word of memory
    uint64_t before, after;
} Changed;

// False if no step is recorded.
bool debug_last_step(LastStep *step);
bool debug_next_change(LastStep *step, Changed *changed);

// The call stack

typedef struct CallFrame {
    uint32_t entry; // of the function
    uint32_t pc;    // where it stands: for all but level 0, the address that it is returned to
    bool called; // false for the outermost frame, the program itself, which has neither of these:
    uint32_t sp, argument; // as they were at the call; the argument is a0
} CallFrame;

// How many calls are open, and how many of the innermost are known. With `may_replay`, a run that
// was not followed is repeated to find out; without, its calls do not count.
DebugError debug_calls(bool may_replay, uint32_t *depth, uint32_t *known);

// Level 0 is the innermost. Levels below `known`, and level `depth` if all are known, exist.
bool debug_frame(uint32_t level, CallFrame *frame);

// Settings, which last until the session's defaults return.

typedef struct DebugSettings {
    bool trace;   // every run emits EVENT_STEPPED for each step
    bool history; // even a plain run can be gone back into, whatever it does
} DebugSettings;

DebugSettings *debug_settings(void);
