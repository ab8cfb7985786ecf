// The debugger's life beside the guest's, and moving forwards.
#include "apps/analysis/debug/debugger.h"

#include "apps/analysis/check/check.h"
#include "apps/analysis/debug/points.h"
#include "kernel/cpu.h"

// A plain `run` that goes on from a stepped guest, and cannot leap, stops recording after so many
// instructions.
enum { RECORDED_UNASKED = 1000000 };

static Debugger *current;
static DebugSettings settings;

DebugSettings *debug_settings(void) {
    return &settings;
}

Debugger *debugger_current(void) {
    return current;
}

const Hit *debug_hit(void) {
    static const Hit none;
    return current ? &current->hit : &none;
}

// Has the debugger record, whatever it was doing.
static bool attach(Guest *guest) {
    if (!current && !(current = arena_alloc(guest->arena, sizeof *current)))
        return false;
    if (current->mode == MODE_LEAPING)
        leap_end(current, guest);
    if (current->mode == MODE_RECORDING)
        return true;
    current->mode = MODE_RECORDING;
    current->replayed = false;
    current->by_lines = !terms_of(guest->program)->native;
    debugger_pass(current, guest);
    if (guest->instructions == 0)
        current->passed_count--; // so that `run` stops at a breakpoint on the first line
    debugger_init_observer(current);
    history_begin(&current->history, guest);
    guest->breaks = &current->breaks; // the engines heed them only while it has no observer
    calls_begin(&guest->calls, current->calls, guest->instructions != 0);
    guest_observe(guest, &current->observer);
    guest_forget_code(guest);
    return true;
}

static void let_go(Guest *guest) {
    guest_unobserve(guest, &current->observer);
    history_release(&current->history, guest);
    guest->breaks = NULL;
    calls_end(&guest->calls);
    guest_forget_code(guest);
    current->mode = MODE_DETACHED;
}

DebugError debugger_open(Guest **guest, Debugger **debugger) {
    if (!(*guest = session_guest()))
        return DEBUG_REPORTED;
    if (!attach(*guest))
        return DEBUG_NO_ROOM;
    *debugger = current;
    return DEBUG_OK;
}

DebugError debug_attach(size_t room) {
    Guest *guest;
    Debugger *debugger;
    DebugError error = debugger_open(&guest, &debugger);
    if (!error && arena_room(guest->arena) < room)
        buffer_free(guest->arena, &guest->steps.buffer);
    if (!error && arena_room(guest->arena) < room)
        history_release(&debugger->history, guest);
    return error;
}

static void show_step(const Guest *guest) {
    uint64_t began_us = timer_now_us();
    debugger_emit_step(guest, false);
    current->showing_us += (uint32_t)(timer_now_us() - began_us);
}

// A run that ends by itself does so after a step that the observer had no chance to stop at.
static void finish_run(Guest *guest) {
    if (current->mode == MODE_LEAPING)
        leap_end(current, guest);
    history_settle(&current->history, guest);
    bool moved = current->passed_count != (uint32_t)guest->instructions;
    if (current->showing && (moved || guest->stop == STOP_EXIT))
        show_step(guest);
    current->showing = false;
    current->goal = (Goal){0};
}

static Goal goal_of(Move move, int32_t depth) {
    switch (move.kind) {
    case MOVE_INSTRUCTIONS: return (Goal){GOAL_INSTRUCTIONS, .count = move.count};
    case MOVE_LINES: return (Goal){GOAL_LINES, .count = move.count};
    case MOVE_OVER_CALLS: return (Goal){GOAL_LINES, {move.count}, true, depth};
    case MOVE_INSTRUCTIONS_OVER_CALLS: return (Goal){GOAL_INSTRUCTIONS, {move.count}, true, depth};
    case MOVE_OUT: return (Goal){GOAL_INSTRUCTIONS, {1}, true, depth - 1};
    case MOVE_TO_ADDRESS: return (Goal){GOAL_ADDRESS, .address = move.address};
    default: return (Goal){.kind = GOAL_NONE};
    }
}

// Leaves the count and the time of the start in `moved`.
OUT_OF_LINE static DebugError begin_move(const Move *move, Moved *moved) {
    Guest *guest;
    Debugger *debugger;
    DebugError error = debugger_open(&guest, &debugger);
    if (error)
        return error;
    const Calls *calls = &guest->calls;
    if (move->kind == MOVE_OUT && !calls_can_return(calls) && !guest->program->entry_is_function)
        return DEBUG_NOT_IN_CALL;
    if (guest_has_ended(guest))
        return DEBUG_ENDED;
    debugger->goal = goal_of(*move, calls_depth(calls));
    debugger->showing = move->each_step;
    debugger->commanded = true;
    debugger->showing_us = 0;
    debugger_pass(debugger, guest);
    *moved = (Moved){MOVE_STOPPED, .instructions = guest->instructions,
                     .microseconds = session_elapsed_us()};
    return DEBUG_OK;
}

OUT_OF_LINE static void end_move(Guest *guest, Moved *moved) {
    current->commanded = false;
    if (moved->run == RUN_BROKEN)
        return;
    finish_run(guest);
    if (moved->run == RUN_STOPPED && current->arrived)
        moved->end = MOVE_ARRIVED;
    moved->hit = current->hit;
    moved->instructions = guest->instructions - moved->instructions;
    moved->microseconds = session_elapsed_us() - moved->microseconds - current->showing_us;
}

DebugError debug_forward(Move move, Moved *moved) {
    DebugError error = begin_move(&move, moved);
    if (error)
        return error;
    moved->run = session_run(session_current_guest(), RUN_UNBOUNDED);
    end_move(session_current_guest(), moved);
    return DEBUG_OK;
}

// The tool

static bool is_wanted(void) {
    return points_exist() || settings.trace || settings.history || check_mode() == CHECK_STOP;
}

static bool start(Guest *guest) {
    guest->services->keep_input = true;
    points_place(guest);
    return true;
}

static bool refuse_no_room(const Guest *guest) {
    event_fail("the debugger needs more RAM than the %u bytes that this program leaves",
               (unsigned)arena_room(guest->arena));
    return false;
}

// A replay passes every point, unless it is scanning for one.
static bool arm(Guest *guest) {
    Probes *probes = &current->probes;
    if (guest->muted && !current->scan.end)
        probes_clear(probes);
    else if (!probes_arm(probes, guest))
        return false;
    if (current->goal.kind == GOAL_ADDRESS)
        probes->breaks[probes->break_count++] = current->goal.address;
    uint32_t planned =
        crc32_update(probes->registers, probes->breaks, probes->break_count * sizeof(uint32_t));
    planned += current->goal.over_calls;
    current->breaks.count = probes->break_count;
    if (planned != current->planned)
        guest_forget_code(guest);
    current->planned = planned;
    return true;
}

static bool prepare(Guest *guest) {
    bool is_followed = current && current->mode != MODE_DETACHED;
    if (!guest->muted && (is_wanted() || is_followed) && !attach(guest))
        return refuse_no_room(guest);
    if (!current)
        return true;
    if (!arm(guest))
        return refuse_no_room(guest);
    debugger_postpone_leap(current, guest);
    current->showing |= settings.trace && !guest->muted;
    current->careful = true;
    current->accessed.size = 0;
    current->hit.number = 0;
    current->arrived = false;
    current->run_began = (uint32_t)guest->instructions;
    return true;
}

static void tick(Guest *guest) {
    if (!current || current->mode == MODE_DETACHED)
        return;
    if (guest_has_ended(guest) && !guest->muted)
        finish_run(guest);
    else if (current->mode == MODE_LEAPING)
        leap_tick(current, guest);
    else if (!guest->muted && !current->commanded && !is_wanted() &&
             (uint32_t)guest->instructions - current->run_began > RECORDED_UNASKED)
        let_go(guest);
}

// A leap pauses when the guest uses the outside world, or returns to the goal's depth. Recording
// pauses when it is time to leap. Neither happens while another tool is observing.
static bool change_mode(Guest *guest) {
    if (current->mode == MODE_LEAPING) {
        leap_end(current, guest);
        return true;
    }
    if (guest->observers != &current->observer || current->observer.next ||
        guest->instructions < current->leap_due)
        return false;
    if (!leap_begin(current, guest))
        current->leap_due = guest->instructions + RECORDED_UNASKED;
    return true;
}

static bool resume(Guest *guest) {
    if (!current || current->mode == MODE_DETACHED)
        return false;
    current->careful = true;
    if (!current->refused)
        return change_mode(guest);
    current->refused = false;
    history_settle(&current->history, guest);
    if (current->showing)
        show_step(guest);
    return !current->arrived && !current->hit.number;
}

static void explain(Guest *guest, StoppedEvent *stopped) {
    if (!current)
        return;
    finish_run(guest);
    const Point *point = points_numbered(current->hit.number);
    if (!point)
        return;
    stopped->reason = point->place.kind == PLACE_PC ? REASON_BREAKPOINT : REASON_WATCHPOINT;
    stopped->number = point->number;
    stopped->address = point->place.where;
}

static void detach(void) {
    current = NULL;
}

static void defaults(void) {
    settings = (DebugSettings){0};
    points_clear();
}

const Tool tool_debugger = {.defaults = defaults,
                            .forget = points_clear,
                            .belongings = points_table,
                            .restore = points_restore,
                            .invalidated = points_unplace,
                            .edited = points_follow_edit,
                            .detach = detach,
                            .start = start,
                            .prepare = prepare,
                            .tick = tick,
                            .resume = resume,
                            .explain = explain};
