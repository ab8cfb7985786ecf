// Moving backwards: through the undo log and, where that ends, by running the program again.
#include "apps/analysis/debug/debugger.h"
#include "apps/analysis/debug/replay.h"
#include "apps/analysis/profile/profile.h"
#include "apps/analysis/timing/timing.h"
#include "apps/machines/devices/device.h"
#include "kernel/console.h"

enum { STEPS_BETWEEN_POLLS = 4096 };

// The state of a move, which outlives a guest that a replay replaces.
typedef struct Retreat {
    Goal goal;
    bool each_step;
    bool has_moved; // by a replay, to a place that has not been looked at
    bool on_chip;   // the guest has used real peripherals
    Moved *moved;
} Retreat;

static bool hits_point(Debugger *debugger, const Guest *guest, Hit *hit) {
    Accessed accessed = {0};
    if (debugger->probes.span != 0) {
        Insn insn = guest_instruction_at(guest, guest->pc);
        Step step = guest_step_at_pc(guest, &insn);
        accessed = accessed_by(&step);
    }
    if (!probes_watch_hit(&debugger->probes, guest, accessed, hit))
        return probes_break_hit(&debugger->probes, guest, hit);
    *hit = (Hit){hit->after, hit->before, hit->number}; // we met the change the wrong way round
    return true;
}

// Points stop only a free move: a count is undone exactly.
static bool stops_here(Debugger *debugger, const Guest *guest, Moved *moved) {
    if (!debugger_between_instructions(debugger, guest))
        return false;
    if (debugger->goal.kind == GOAL_NONE)
        return hits_point(debugger, guest, &moved->hit);
    if (debugger_reaches_goal(debugger, guest))
        moved->end = MOVE_ARRIVED;
    return moved->end == MOVE_ARRIVED;
}

static bool has_used_chip(const Guest *guest) {
    return guest->devices && guest->devices->bench.used & USES_REAL_PERIPHERALS;
}

// The guest has just gone back over a use of the outside world.
static void note_outside(const Guest *guest, const Retreat *retreat) {
    bool is_peripheral = retreat->on_chip && guest_instruction_at(guest, guest->pc).access;
    retreat->moved->passed_peripheral |= is_peripheral;
    retreat->moved->passed_outside |= !is_peripheral;
}

// False if the log ran out first.
static bool undo_steps(Debugger *debugger, Guest *guest, const Retreat *retreat) {
    if (retreat->has_moved && stops_here(debugger, guest, retreat->moved))
        return true;
    for (uint32_t steps = 0;; steps++) {
        if (steps % STEPS_BETWEEN_POLLS == 0 && console_interrupted()) {
            retreat->moved->run = RUN_INTERRUPTED;
            return true;
        }
        if (retreat->each_step && (steps == 0 || debugger_between_instructions(debugger, guest)))
            debugger_emit_step(guest, true);
        uint32_t uses = outside_uses(guest);
        if (!history_undo(&debugger->history, guest))
            return false;
        if (uses != outside_uses(guest))
            note_outside(guest, retreat);
        guest->stop = STOP_STEPS;
        if (stops_here(debugger, guest, retreat->moved))
            return true;
    }
}

// As undo_steps, with all that comes before and after.
OUT_OF_LINE static bool rewind_log(Debugger *debugger, Guest *guest, Retreat *retreat) {
    retreat->on_chip |= has_used_chip(guest);
    if (retreat->has_moved)
        note_outside(guest, retreat);
    debugger->goal = retreat->goal;
    profile_rewinding(guest);
    history_rewinding(&debugger->history, guest);
    bool is_done = undo_steps(debugger, guest, retreat);
    history_rewound(&debugger->history, guest);
    retreat->goal = debugger->goal;
    debugger->goal = (Goal){0};
    debugger->hit = retreat->moved->hit;
    debugger_pass(debugger, guest);
    timing_rewound();
    return is_done;
}

// Makes more history, or sets moved->end.
static DebugError look_further(Debugger *debugger, Guest *guest, Retreat *retreat) {
    uint32_t index;
    bool is_leap = history_take_leap(&debugger->history, &index);
    Leap *leap = is_leap && guest->services->keep_input ? leap_at(debugger, index) : NULL;
    retreat->has_moved = leap && leap->is_cut;
    if (leap && !(leap->from_start && debugger->replayed))
        return replay_leap(leap, retreat->goal.kind == GOAL_NONE && !debugger->probes.watching);
    bool is_unrecorded = !is_leap && guest->instructions == debugger->history.began_at;
    bool was_given_up = is_leap || debugger->history.ring.dropped;
    if (is_leap)
        history_release(&debugger->history, guest); // what it holds is before the leap
    if (guest->instructions == 0)
        retreat->moved->end = MOVE_AT_START;
    else if (debugger->replayed || !(is_unrecorded || (was_given_up && !replay_obstacle(guest))))
        retreat->moved->end = MOVE_FORGOTTEN;
    else
        return replay(true);
    return DEBUG_OK;
}

DebugError debug_backward(Move move, Moved *moved) {
    Retreat retreat = {{.count = move.count}, move.each_step, .moved = moved};
    if (move.kind != MOVE_FREELY)
        retreat.goal.kind = move.kind == MOVE_INSTRUCTIONS ? GOAL_INSTRUCTIONS : GOAL_LINES;
    *moved = (Moved){MOVE_STOPPED, .run = RUN_STOPPED};
    DebugError error = DEBUG_OK;
    while (!error && moved->end == MOVE_STOPPED) {
        Guest *guest;
        Debugger *debugger;
        if ((error = debugger_open(&guest, &debugger)))
            return error;
        if (!probes_arm(&debugger->probes, guest))
            return DEBUG_NO_ROOM;
        if (rewind_log(debugger, guest, &retreat))
            break;
        error = look_further(debugger, guest, &retreat);
    }
    return error;
}
