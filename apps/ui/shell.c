// The shell's main loop: serves the terminal until a host attaches, and then the host until it
// leaves. The Session starts afresh at each change, so neither sees the other's program or
// settings.
#include "apps/session/source.h"
#include "apps/ui/commands.h"
#include "apps/ui/panel/panel.h"
#include "apps/ui/prompt/prompt.h"
#include "apps/ui/terminal.h"
#include "kernel/board.h"
#include "kernel/console.h"
#include "kernel/link.h"
#include "kernel/store/store.h"

#include <string.h>

OUT_OF_LINE static void start_afresh(void) {
    session_start_afresh();
    line_forget_history();
    link_forget_input();
    shell_drop_key();
    console_clear_interrupt();
}

static int execute_frame(const Frame *frame) {
    char *line = prompt_line.line;
    if (frame->size > LIMIT_COMMAND_BYTES)
        return command_refuse_too_long((const char *)frame->payload);
    memcpy(line, frame->payload, frame->size);
    line[frame->size] = '\0';
    console_clear_interrupt();
    link_begin_command();
    return command_execute(line);
}

static void serve_host(void) {
    console_begin();
    for (Frame frame; link_await(FRAME_COMMAND, &frame);) {
        int status = execute_frame(&frame);
        shell_drop_key();
        console_end_message();
        link_done(status);
    }
}

static int command_prompt(char *arguments) {
    (void)arguments;
    if (session.at_prompt)
        return shell_fail("this is the prompt already");
    session.files = &files_host_then_board;
    int status = prompt_loop();
    if (console_is_terminal()) {
        console_fresh_line();
        fputs("\033[?2004l", stdout);
        return 0;
    }
    return status;
}

SHELL_COMMAND(prompt) = {"prompt",       "",         "read commands from the host's input",
                         command_prompt, GROUP_HOST, false};

OUT_OF_LINE static void run_power_on_file(void) {
    char name[STORE_NAME_SIZE];
    if (!store_autorun(name, sizeof name))
        return;
    printf("running %s; Ctrl-C stops it\n", name);
    session.at_prompt = true;
    if (source_add_file(name) == 0 && !console_interrupted())
        command_execute((char[]){"run"});
    console_clear_interrupt();
}

void shell_main(void) {
    static const FrontEnd front = {shell_tools, terminal_read, terminal_write, terminal_has_input,
                                   panel_pins};
    event_forget_listeners(); // the fuzzers start the shell again and again
    event_listen(&shell_listener);
    session_init(&front);
    start_afresh();
    printf("\nrvbox " VERSION " on %s. Paste a RISC-V program and type run, or type help.\n",
           board.name);
    run_power_on_file();
    for (;;) {
        prompt_loop();
        start_afresh();
        serve_host();
        start_afresh();
    }
}
