// The Session itself, and the life of its guest.
#include "apps/session/session.h"

#include "apps/session/source.h"
#include "kernel/link.h"
#include "kernel/peripheral.h"

#include <string.h>

Session session;

void session_init(const FrontEnd *front) {
    session.front = front;
    processes_init();
}

void session_start_afresh(void) {
    processes_kill_all();
    source_forget_all();
    options_reset();
    EACH_TOOL(tool) {
        if (tool->defaults)
            tool->defaults();
    }
}

void session_reset(void) {
    if (!session.guest)
        return;
    EACH_TOOL(tool) {
        if (tool->detach)
            tool->detach();
    }
    Process *process = process_of_prompt();
    process_kill_job(process->job);
    process_end(process, SIGNAL_KILLED);
    peripheral_release();
    if (!session.at_prompt)
        link_forget_input();
    session.input_holder = NULL;
    guest_discard(session.guest);
    arena_release(session.program->arena, session.before_guest);
    session.guest = NULL;
}

static bool pass_arguments(void) {
    const char *each[LIMIT_ARGUMENTS], *next = session.options.arguments;
    for (size_t i = 0; i < session.options.argument_count; i++) {
        each[i] = next;
        next += strlen(next) + 1;
    }
    return services_set_arguments(session.guest, session.options.argument_count, each);
}

static bool start_tools(void) {
    EACH_TOOL(tool) {
        if (tool->start && !tool->start(session.guest))
            return false;
    }
    return true;
}

static void create_guest(const Program *program) {
    session.before_guest = arena_mark(program->arena);
    session.guest = guest_create(program, session.options.smc);
    if (session.guest)
        options_apply(session.guest);
    if (!session.guest || !pass_arguments()) {
        event_fail("out of memory: the program leaves no room to run in this board's %zu bytes",
                   arena_size(program->arena));
        arena_release(program->arena, session.before_guest);
        session.guest = NULL;
        return;
    }
    const char *name = program_file_name(program, 0);
    process_begin(process_of_prompt(), session.guest, NULL, name ? name : "program");
    process_of_prompt()->state = PROCESS_PAUSED;
    session.at_limit = false;
    session.elapsed_us = session.firmware_instructions = 0;
    session.foreground = (Foreground){0};
    if (!start_tools())
        session_reset();
}

Guest *session_guest(void) {
    const Program *program = session_program();
    if (program && !session.guest)
        create_guest(program);
    return session.guest;
}
