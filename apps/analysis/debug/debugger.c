// The debugger's life beside the guest's, and its side of each stop.
#include "apps/analysis/debug/debugger.h"

#include "apps/ui/debug/check.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/cpu.h"

// A plain `run` that goes on from a stepped guest stops recording after so many instructions, and
// gets the translator back.
enum { RECORDED_UNASKED = 1000000 };

static Debugger *current;
static bool tracing, always_recording;

Debugger *debugger_current(void) {
    return current;
}

Debugger *debugger_attach(Guest *guest) {
    if (!current && !(current = arena_alloc(guest->arena, sizeof *current)))
        return NULL;
    if (current->attached)
        return current;
    current->attached = true;
    current->replayed = false;
    current->by_lines = !terms_of(guest->program)->native;
    debugger_pass(current, guest);
    current->passed_count -= guest->instructions == 0; // `run` stops at a first line's breakpoint
    debugger_init_observer(current);
    history_begin(&current->history, guest);
    guest_observe(guest, &current->observer);
    return current;
}

static int fail_no_room(const Guest *guest) {
    shell_fail("the debugger needs more RAM: %u bytes, and this program leaves %u",
               (unsigned)sizeof(Debugger), (unsigned)arena_room(guest->arena));
    if (guest->instructions != 0)
        puts("   help: `history on`, `reset` and `run` let the debugger take its share first");
    return STATUS_FAILED;
}

int debugger_open(Guest **guest, Debugger **debugger) {
    *guest = session_guest();
    if (!*guest)
        return session_failure();
    *debugger = debugger_attach(*guest);
    return *debugger ? 0 : fail_no_room(*guest);
}

static bool is_wanted(void) {
    return points_exist() || tracing || always_recording || check_stops();
}

static void show_step(Debugger *debugger, const Guest *guest) {
    uint64_t began_us = timer_now_us();
    show_last_step(&debugger->history, guest, SHOW_DONE);
    console_flush();
    debugger->showing_us += (uint32_t)(timer_now_us() - began_us);
}

// A run that ends by itself does so after a step that the observer had no chance to stop at.
static void finish_run(Debugger *debugger, Guest *guest) {
    history_settle(&debugger->history, guest);
    bool moved = debugger->passed_count != (uint32_t)guest->instructions;
    if (debugger->showing && (moved || guest->stop == STOP_EXIT))
        show_step(debugger, guest);
    debugger->showing = false;
    debugger->goal.kind = GOAL_NONE;
}

RunResult debugger_run(Debugger *debugger, Guest *guest, Goal goal, bool show) {
    goal.depth += debugger->history.calls.depth;
    debugger->goal = goal;
    debugger->showing = show;
    debugger->commanded = true;
    debugger->showing_us = 0;
    debugger_pass(debugger, guest);
    RunResult result = session_run(guest, RUN_UNBOUNDED);
    debugger->commanded = false;
    if (result != RUN_BROKEN)
        finish_run(debugger, guest);
    return result;
}

void debugger_begin_edit(Debugger *debugger, Guest *guest) {
    history_settle(&debugger->history, guest);
    if (guest_has_ended(guest))
        guest->stop = STOP_STEPS;
    history_open_forced(&debugger->history, guest, CHANGE_EDIT);
}

void debugger_end_edit(Debugger *debugger, Guest *guest) {
    debugger->edited = true;
    guest->resync = true;
    check_forget_past(guest);
}

bool debugger_report_hit(Debugger *debugger, const Guest *guest, bool backwards) {
    if (!debugger->hit.any)
        return false;
    char text[MESSAGE_SIZE];
    points_describe_hit(text, sizeof text, &debugger->hit, guest);
    console_fresh_line();
    puts(text);
    if (points_hit_is_watch(&debugger->hit) && !backwards)
        show_last_step(&debugger->history, guest, SHOW_WITH_LINE);
    show_position(guest);
    return true;
}

static bool start(Guest *guest) {
    guest->services->keep_input = true;
    return true;
}

static bool prepare(Guest *guest) {
    if (guest->muted)
        return true;
    if (is_wanted() && !debugger_attach(guest))
        return !fail_no_room(guest);
    if (!current)
        return true;
    points_arm(&current->probes, guest);
    if (current->goal.kind == GOAL_ADDRESS)
        probes_mark(&current->probes, current->goal.address);
    current->showing |= tracing && current->view.size == 0;
    current->attentive =
        current->showing || current->goal.kind != GOAL_NONE || current->probes.watching;
    current->sprint_cache.stamp--; // it knows where the points were
    current->hit.any = current->arrived = false;
    current->run_began = (uint32_t)guest->instructions;
    return true;
}

static void tick(Guest *guest) {
    if (!current || !current->attached || guest->muted)
        return;
    if (guest_has_ended(guest)) {
        finish_run(current, guest);
    } else if (!current->commanded && !is_wanted() &&
               (uint32_t)guest->instructions - current->run_began > RECORDED_UNASKED) {
        guest_unobserve(guest, &current->observer);
        history_release(&current->history, guest);
        current->attached = false;
    }
}

static bool resume(Guest *guest) {
    if (!current || !current->refused)
        return false;
    current->refused = false;
    history_settle(&current->history, guest);
    if (current->showing)
        show_step(current, guest);
    current->hit = points_hit(&current->probes, guest);
    return !current->arrived && !current->hit.any;
}

static int stopped(Guest *guest) {
    if (current) {
        finish_run(current, guest);
        debugger_report_hit(current, guest, false);
    }
    return 0;
}

static void detach(void) {
    current = NULL;
}

static void defaults(void) {
    tracing = always_recording = false;
    points_clear();
}

SHELL_TOOL(debugger) = {.defaults = defaults,
                        .forget = points_clear,
                        .detach = detach,
                        .start = start,
                        .prepare = prepare,
                        .tick = tick,
                        .resume = resume,
                        .stopped = stopped};

static int set_switch(const char *name, const char *argument, bool *setting) {
    static const char *const states[] = {"off", "on", NULL};
    int state = *argument ? shell_choice(argument, states) : *setting;
    if (state < 0)
        return STATUS_FAILED;
    *setting = state;
    printf("%s is %s\n", name, states[state]);
    return 0;
}

static int command_trace(char *arguments) {
    return set_switch("trace", *arguments ? arguments : tracing ? "off" : "on", &tracing);
}

static int command_history(char *arguments) {
    return set_switch("history", arguments, &always_recording);
}

SHELL_COMMAND(trace) = {"trace",       "[on|off]", "show every instruction and what it changed",
                        command_trace, GROUP_RUN,  false};
SHELL_COMMAND(history) = {"history",       "[on|off]", "record even a plain run, for `back`",
                          command_history, GROUP_RUN,  false};
