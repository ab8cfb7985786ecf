// The life of the prompt's guest.
#include "apps/session/session.h"

#include "apps/session/options.h"
#include "apps/session/process/process.h"
#include "apps/session/run.h"
#include "apps/ui/commands.h"

#include <string.h>

static Guest *guest;
static uint8_t *before_guest; // the arena's mark

void session_reset(void) {
    if (!guest)
        return;
    EACH_TOOL(tool) {
        if (tool->detach)
            tool->detach();
    }
    Process *process = process_of_prompt();
    process_kill_job(process->job);
    process_end(process, SIGNAL_KILLED);
    guest_discard(guest);
    arena_release(session_current_program()->arena, before_guest);
    guest = NULL;
}

static bool pass_arguments(void) {
    const char *each[LIMIT_ARGUMENTS], *next = options.arguments;
    for (size_t i = 0; i < options.argument_count; i++) {
        each[i] = next;
        next += strlen(next) + 1;
    }
    return services_set_arguments(guest, options.argument_count, each);
}

static bool start_tools(void) {
    EACH_TOOL(tool) {
        if (tool->start && !tool->start(guest))
            return false;
    }
    return true;
}

static void create_guest(const Program *program) {
    before_guest = arena_mark(program->arena);
    guest = guest_create(program, options.smc);
    if (guest)
        options_apply(guest);
    if (!guest || !pass_arguments()) {
        shell_fail("out of memory: the program leaves no room to run in this board's %zu bytes",
                   arena_size(program->arena));
        arena_release(program->arena, before_guest);
        guest = NULL;
        return;
    }
    const char *name = program_file_name(program, 0);
    process_begin(process_of_prompt(), guest, NULL, name ? name : "program");
    process_of_prompt()->state = PROCESS_PAUSED;
    run_reset();
    if (!start_tools())
        session_reset();
}

Guest *session_guest(void) {
    const Program *program = session_program();
    if (program && !guest)
        create_guest(program);
    return guest;
}

Guest *session_current_guest(void) {
    return guest;
}

static int command_run(char *arguments) {
    if (*arguments != '\0')
        return shell_fail("run takes nothing; load reads a file, and args sets arguments");
    if (guest && (guest_has_ended(guest) || session_at_limit()))
        session_reset();
    if (!session_guest())
        return session_failure();
    return session_report(guest, session_run(guest, RUN_UNBOUNDED));
}

SHELL_COMMAND(run) = {"run",       "",        "run the program; from its start if it has ended",
                      command_run, GROUP_RUN, false};

static int command_reset(char *arguments) {
    (void)arguments;
    session_reset();
    return 0;
}

SHELL_COMMAND(reset) = {"reset",       "",        "go back to the start of the program",
                        command_reset, GROUP_RUN, false};
