// The commands that move the guest forwards.
#include "apps/analysis/debug/debugger.h"
#include "apps/analysis/debug/expression.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/shell.h"
#include "apps/ui/timing/diagram.h"
#include "kernel/console.h"

enum { DIAGRAM_ROWS = 6, DIAGRAM_COLUMNS = 79 };

static void print_diagram_line(void *context, const char *text) {
    (void)context;
    puts(text);
}

static int fail_ended(const Guest *guest) {
    return shell_fail("the program has %s; `back` goes back into it, and `reset` starts it afresh",
                      guest->stop == STOP_EXIT ? "ended" : "faulted");
}

static void show_cost(uint64_t instructions, uint64_t microseconds) {
    timing_diagram(DIAGRAM_ROWS, DIAGRAM_COLUMNS, print_diagram_line, NULL);
    printf("(%llu instruction%s in %llu us)\n", (unsigned long long)instructions,
           plural(instructions), (unsigned long long)microseconds);
}

// Whether the guest is about to run a line that calls: `next` then shows no single instructions.
static bool line_calls(const Guest *guest) {
    Insn insn;
    for (uint32_t pc = guest->pc; fetch_instruction(guest, pc, &insn); pc += insn.size) {
        if (pc != guest->pc && starts_line(guest->program, pc))
            break;
        if (is_call(&insn))
            return true;
    }
    return false;
}

static void show_result(const Guest *guest) {
    const Program *program = guest->program;
    if (terms_of(program)->native)
        printf("returned with a0 = %s\n", value_text(program, guest->x[REG_A0]).text);
}

static int advance(Goal goal, bool show) {
    Guest *guest;
    Debugger *debugger;
    int status = debugger_open(&guest, &debugger);
    if (status != 0)
        return status;
    if (guest_has_ended(guest))
        return fail_ended(guest);
    if (show && goal.over_calls && line_calls(guest)) {
        show = false;
        show_code(guest, guest->pc, "");
    }
    uint64_t first = guest->instructions, began_us = session_elapsed_us();
    RunResult result = debugger_run(debugger, guest, goal, show);
    bool arrived = result == RUN_STOPPED && debugger->arrived, hit = debugger->hit.any;
    status = session_report(guest, result);
    if (!arrived)
        return status;
    console_fresh_line();
    if (goal.depth < 0)
        show_result(guest);
    if (!hit)
        show_position(guest);
    show_cost(guest->instructions - first, session_elapsed_us() - began_us - debugger->showing_us);
    return status;
}

static int advance_by(GoalKind kind, const char *arguments, bool over_calls) {
    Goal goal = {.kind = kind, .over_calls = over_calls};
    if (!parse_count(arguments, 1, &goal.count))
        return STATUS_FAILED;
    return advance(goal, goal.count <= (over_calls ? 1 : STEPS_SHOWN));
}

static int command_step(char *arguments) {
    return advance_by(GOAL_LINES, arguments, false);
}

static int command_stepi(char *arguments) {
    return advance_by(GOAL_INSTRUCTIONS, arguments, false);
}

static int command_next(char *arguments) {
    return advance_by(GOAL_LINES, arguments, true);
}

static int command_continue(char *arguments) {
    return *arguments ? shell_fail("continue takes no arguments") : advance((Goal){0}, false);
}

static int command_finish(char *arguments) {
    Guest *guest;
    Debugger *debugger;
    if (*arguments)
        return shell_fail("finish takes no arguments");
    int status = debugger_open(&guest, &debugger);
    if (status != 0)
        return status;
    if (!calls_can_return(&debugger->history.calls) && !guest->program->entry_is_function)
        return shell_fail("the program is not inside a call; `continue` runs it to its end");
    return advance(GOAL_FINISH, false);
}

static int command_until(char *arguments) {
    if (!*arguments)
        return shell_fail("until where? Give a label, a line or an address");
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    Goal goal = {.kind = GOAL_ADDRESS};
    return evaluate_code_address(guest, arguments, &goal.address) ? advance(goal, false)
                                                                  : STATUS_FAILED;
}

SHELL_COMMAND(step) = {"step", "[N]", "execute N lines", command_step, GROUP_RUN, true};
SHELL_COMMAND(stepi) = {"stepi", "[N]", "execute N instructions", command_stepi, GROUP_RUN, true};
SHELL_COMMAND(next) = {"next", "[N]", "execute N lines, over calls", command_next, GROUP_RUN, true};
SHELL_COMMAND(finish) = {"finish",       "",        "run until this call returns",
                         command_finish, GROUP_RUN, true};
SHELL_COMMAND(continue) = {"continue", "", "run on from here", command_continue, GROUP_RUN, true};
SHELL_COMMAND(until) = {"until", "LABEL|LINE|ADDRESS", "run on to there", command_until, GROUP_RUN,
                        false};
