// Moving backwards, through the undo log.
#include "apps/analysis/debug/debugger.h"
#include "apps/analysis/debug/replay.h"
#include "apps/analysis/timing/timing.h"
#include "kernel/console.h"

enum { STEPS_BETWEEN_POLLS = 4096 };

// False if the log ran out first. Points stop only a free move: a count is undone exactly.
static bool undo_steps(Debugger *debugger, Guest *guest, bool each_step, Moved *moved) {
    for (uint32_t steps = 1;; steps++) {
        if (each_step && (steps == 1 || debugger_between_instructions(debugger, guest)))
            debugger_emit_step(guest, true);
        if (!history_undo(&debugger->history, guest))
            return false;
        guest->stop = STOP_STEPS;
        if (!debugger_between_instructions(debugger, guest))
            continue;
        if (debugger_reaches_goal(debugger, guest)) {
            moved->end = MOVE_ARRIVED;
            return true;
        }
        if (debugger->goal.kind == GOAL_NONE &&
            probes_hit(&debugger->probes, guest, true, &moved->hit))
            return true;
        if (steps % STEPS_BETWEEN_POLLS == 0 && console_interrupted()) {
            moved->run = RUN_INTERRUPTED;
            return true;
        }
    }
}

// As undo_steps, counting the goal down, with all that comes before and after.
static bool rewind_log(Debugger *debugger, Guest *guest, Goal *goal, bool each_step, Moved *moved) {
    uint32_t outside_calls = guest->csr.outside_calls;
    uint64_t instructions = guest->instructions;
    debugger->goal = *goal;
    history_rewinding(&debugger->history, guest);
    bool is_done = undo_steps(debugger, guest, each_step, moved);
    history_rewound(&debugger->history, guest);
    *goal = debugger->goal;
    debugger->goal.kind = GOAL_NONE;
    debugger_pass(debugger, guest);
    timing_rewound();
    moved->instructions += instructions - guest->instructions;
    moved->passed_outside |= outside_calls != guest->csr.outside_calls;
    // We met a watched value's change the wrong way round.
    moved->hit = debugger->hit = (Hit){moved->hit.after, moved->hit.before, moved->hit.number};
    return is_done;
}

DebugError debug_backward(Move move, Moved *moved) {
    Goal goal = {.count = move.count};
    if (move.kind != MOVE_FREELY)
        goal.kind = move.kind == MOVE_INSTRUCTIONS ? GOAL_INSTRUCTIONS : GOAL_LINES;
    *moved = (Moved){MOVE_STOPPED, .run = RUN_STOPPED};
    for (;;) {
        Guest *guest;
        Debugger *debugger;
        DebugError error = debugger_open(&guest, &debugger);
        if (error || !probes_arm(&debugger->probes, guest))
            return error ? error : DEBUG_NO_ROOM;
        if (rewind_log(debugger, guest, &goal, move.each_step, moved))
            return DEBUG_OK;
        if (guest->instructions == 0 || guest->instructions != debugger->history.began_at ||
            debugger->replayed) {
            moved->end = guest->instructions == 0 ? MOVE_AT_START : MOVE_FORGOTTEN;
            return DEBUG_OK;
        }
        if ((error = replay(LIMIT_HISTORY_CHANGES)))
            return error;
    }
}
