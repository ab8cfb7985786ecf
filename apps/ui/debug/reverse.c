// The commands that look into the past: back, reverse and backtrace.
#include "apps/ui/debug/reverse.h"

#include "apps/analysis/debug/expression.h"
#include "apps/analysis/debug/replay.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/shell.h"
#include "apps/ui/timing/diagram.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"

enum { STEPS_BETWEEN_POLLS = 4096, CALLS_SHOWN = 16 };

static ReverseResult why_exhausted(const Debugger *debugger, const Guest *guest) {
    if (guest->instructions == 0)
        return REVERSE_AT_START;
    return guest->instructions == debugger->history.began_at && !debugger->replayed
               ? REVERSE_UNRECORDED
               : REVERSE_FORGOTTEN;
}

// Points stop `reverse` only: `back N` undoes exactly N steps.
static ReverseResult undo_steps(Debugger *debugger, Guest *guest, bool show) {
    for (uint32_t steps = 1;; steps++) {
        if (show && (steps == 1 || debugger_between_instructions(debugger, guest)))
            show_last_step(&debugger->history, guest, SHOW_UNDOING);
        if (!history_undo(&debugger->history, guest))
            return why_exhausted(debugger, guest);
        guest->stop = STOP_STEPS;
        if (!debugger_between_instructions(debugger, guest))
            continue;
        if (debugger_reaches_goal(debugger, guest))
            return REVERSE_ARRIVED;
        if (debugger->goal.kind == GOAL_NONE && probes_suspect(&debugger->probes, guest, true) &&
            (debugger->hit = points_hit(&debugger->probes, guest)).any)
            return REVERSE_HIT;
        if (steps % STEPS_BETWEEN_POLLS == 0 && console_interrupted())
            return REVERSE_INTERRUPTED;
    }
}

ReverseResult reverse_run(Debugger *debugger, Guest *guest, Goal *goal, bool show) {
    debugger->goal = *goal;
    history_rewinding(&debugger->history, guest);
    points_arm(&debugger->probes, guest);
    debugger->hit.any = false;
    ReverseResult result = undo_steps(debugger, guest, show);
    history_rewound(&debugger->history, guest);
    *goal = debugger->goal;
    debugger->goal.kind = GOAL_NONE;
    debugger_pass(debugger, guest);
    timing_rewound();
    // A watchpoint is told as the program did it, not as we met it.
    Hit hit = debugger->hit;
    debugger->hit.from = hit.to;
    debugger->hit.to = hit.from;
    return result;
}

void reverse_explain(ReverseResult result) {
    if (result == REVERSE_AT_START)
        puts("this is the start of the program");
    else if (result == REVERSE_INTERRUPTED)
        puts("interrupted");
    else if (result == REVERSE_FORGOTTEN)
        puts("history goes back no further: a longer one needs more RAM");
}

static int retreat(Goal goal) {
    bool show = goal.kind != GOAL_NONE && goal.count <= STEPS_SHOWN;
    for (;;) {
        Guest *guest;
        Debugger *debugger;
        int status = debugger_open(&guest, &debugger);
        if (status != 0)
            return status;
        uint32_t outside_calls = guest->csr.outside_calls;
        ReverseResult result = reverse_run(debugger, guest, &goal, show);
        if (outside_calls != guest->csr.outside_calls)
            puts("note: files, the time and other processes do not go back with the program");
        reverse_explain(result);
        if (result != REVERSE_UNRECORDED) {
            if (!debugger_report_hit(debugger, guest, true))
                show_position(guest);
            return 0;
        }
        if ((status = replay_aloud(guest, REPLAY_HISTORY, "history on")) != 0)
            return status;
    }
}

static int retreat_by(GoalKind kind, const char *arguments) {
    Goal goal = {.kind = kind};
    return parse_count(arguments, 1, &goal.count) ? retreat(goal) : STATUS_FAILED;
}

static int command_back(char *arguments) {
    return retreat_by(GOAL_LINES, arguments);
}

static int command_backi(char *arguments) {
    return retreat_by(GOAL_INSTRUCTIONS, arguments);
}

static int command_reverse(char *arguments) {
    return *arguments ? shell_fail("reverse takes no arguments") : retreat((Goal){0});
}

static void print_frame(const Guest *guest, const Calls *calls, uint32_t level) {
    const Program *program = guest->program;
    uint32_t pc = level == 0 ? guest->pc : calls_at(calls, level - 1)->link - 2;
    printf("#%-3u", level);
    if (level < calls->known) {
        const Call *call = calls_at(calls, level);
        fputs(name_text(program, call->entry).text, stdout);
        if (terms_of(program)->native)
            printf(" (a0 = %s)", value_text(program, call->argument).text);
    } else {
        fputs(name_text(program, program->entry).text, stdout);
    }
    SourceLine line;
    if (program_line_at(program, pc & ~3u, &line))
        printf(" at %s\n", line_name(program, line).text);
    else
        printf(" at %s\n", address_text(program, level == 0 ? pc : pc + 2).text);
}

// The innermost calls, and the outermost if they are known.
static void print_frames(const Guest *guest, const Calls *calls, uint32_t most) {
    uint32_t depth = (uint32_t)calls->depth;
    uint32_t inner = MIN_OF(calls->known, most), outer = depth + 1;
    if (calls->known == depth)
        outer = depth <= inner + 2 ? inner : depth - 1;
    for (uint32_t level = 0; level < inner; level++)
        print_frame(guest, calls, level);
    if (outer > inner)
        printf("... %u more call%s\n", MIN_OF(outer, depth) - inner,
               plural(MIN_OF(outer, depth) - inner));
    for (uint32_t level = outer; level <= depth; level++)
        print_frame(guest, calls, level);
}

static int command_backtrace(char *arguments) {
    Guest *guest;
    Debugger *debugger;
    uint32_t most;
    if (!parse_count(arguments, CALLS_SHOWN, &most))
        return STATUS_FAILED;
    int status = debugger_open(&guest, &debugger);
    if (status == 0 && debugger->history.calls.partial &&
        (status = replay_aloud(guest, REPLAY_ALL, "history on")) == 0)
        status = debugger_open(&guest, &debugger);
    if (status == 0)
        print_frames(guest, &debugger->history.calls, most);
    return status;
}

SHELL_COMMAND(back) = {"back", "[N]", "undo N lines", command_back, GROUP_RUN, true};
SHELL_COMMAND(backi) = {"backi", "[N]", "undo N instructions", command_backi, GROUP_RUN, true};
SHELL_COMMAND(reverse) = {"reverse",       "",        "run backwards to a breakpoint or watchpoint",
                          command_reverse, GROUP_RUN, true};
SHELL_COMMAND(backtrace) = {"backtrace",       "[N]",         "the calls that have not returned",
                            command_backtrace, GROUP_INSPECT, false};
