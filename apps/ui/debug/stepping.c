// The commands that move the guest forwards, and the switches that change how.
#include "apps/ui/debug/arguments.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/timing/report.h"
#include "apps/vm/calls.h"
#include "kernel/console.h"

enum { DIAGRAM_ROWS = 6, DIAGRAM_COLUMNS = 79 };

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

// Not inlined: what it prints with would stay on the stack while the guest runs.
static __attribute__((noinline)) void show_arrival(const Guest *guest, Move move,
                                                   const Moved *moved) {
    console_fresh_line();
    if (move.kind == MOVE_OUT && terms_of(guest->program)->native)
        printf("returned with a0 = %s\n", value_text(guest->program, guest->x[REG_A0]).text);
    if (!moved->hit.number)
        show_position(guest);
    report_diagram(DIAGRAM_ROWS, DIAGRAM_COLUMNS, NULL, NULL);
    printf("(%llu instruction%s in %llu us)\n", (unsigned long long)moved->instructions,
           plural(moved->instructions), (unsigned long long)moved->microseconds);
}

static int advance(Move move) {
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    bool over_calls = move.kind == MOVE_OVER_CALLS || move.kind == MOVE_INSTRUCTIONS_OVER_CALLS;
    if (move.each_step && over_calls && !guest_has_ended(guest) && line_calls(guest)) {
        move.each_step = false;
        show_code(guest, guest->pc, "");
    }
    Moved moved;
    DebugError error = debug_forward(move, &moved);
    if (error)
        return debug_fail(error);
    int status = shell_report(guest, moved.run);
    if (moved.end == MOVE_ARRIVED)
        show_arrival(guest, move, &moved);
    return status;
}

static int advance_by(MoveKind kind, const char *arguments, uint32_t most_shown) {
    Move move = {.kind = kind};
    if (!parse_count(arguments, 1, &move.count))
        return STATUS_FAILED;
    move.each_step = move.count <= most_shown;
    return advance(move);
}

static int command_step(char *arguments) {
    return advance_by(MOVE_LINES, arguments, STEPS_SHOWN);
}

static int command_stepi(char *arguments) {
    return advance_by(MOVE_INSTRUCTIONS, arguments, STEPS_SHOWN);
}

static int command_next(char *arguments) {
    return advance_by(MOVE_OVER_CALLS, arguments, 1);
}

static int command_nexti(char *arguments) {
    return advance_by(MOVE_INSTRUCTIONS_OVER_CALLS, arguments, 1);
}

static int command_continue(char *arguments) {
    return *arguments ? shell_fail("continue takes no arguments")
                      : advance((Move){.kind = MOVE_FREELY});
}

static int command_finish(char *arguments) {
    return *arguments ? shell_fail("finish takes no arguments") : advance((Move){.kind = MOVE_OUT});
}

static int command_until(char *arguments) {
    if (!*arguments)
        return shell_fail("until where? Give a label, a line or an address");
    const Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    Move move = {.kind = MOVE_TO_ADDRESS};
    return parse_code_address(guest, arguments, &move.address) ? advance(move) : STATUS_FAILED;
}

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
    bool *trace = &debug_settings()->trace;
    if (!*arguments)
        *trace = !*trace;
    return set_switch("trace", arguments, trace);
}

static int command_history(char *arguments) {
    return set_switch("history", arguments, &debug_settings()->history);
}

SHELL_COMMAND(step) = {"step", "[N]", "execute N lines", command_step, GROUP_RUN, true};
SHELL_COMMAND(stepi) = {"stepi", "[N]", "execute N instructions", command_stepi, GROUP_RUN, true};
SHELL_COMMAND(next) = {"next", "[N]", "execute N lines, over calls", command_next, GROUP_RUN, true};
SHELL_COMMAND(finish) = {"finish",       "",        "run until this call returns",
                         command_finish, GROUP_RUN, true};
SHELL_COMMAND(continue) = {"continue", "", "run on from here", command_continue, GROUP_RUN, true};
SHELL_COMMAND(until) = {"until", "LABEL|LINE|ADDRESS", "run on to there", command_until, GROUP_RUN,
                        false};
SHELL_COMMAND(nexti) = {"nexti",       "[N]",     "execute N instructions, over calls",
                        command_nexti, GROUP_RUN, true};
SHELL_COMMAND(trace) = {"trace",       "[on|off]", "show every instruction and what it changed",
                        command_trace, GROUP_RUN,  false};
SHELL_COMMAND(history) = {"history",       "[on|off]", "record even a plain run, for `back`",
                          command_history, GROUP_RUN,  false};
