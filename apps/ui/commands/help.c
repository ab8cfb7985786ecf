// `help` and `info`.
#include "apps/session/options.h"
#include "apps/session/process/process.h"
#include "apps/session/session.h"
#include "apps/ui/commands.h"
#include "kernel/board.h"
#include "kernel/cpu.h"
#include "kernel/lib/bytes.h"
#include "kernel/receive.h"

#include <string.h>

static void describe(const Command *command) {
    int width = printf("  %s %s", command->name, command->arguments);
    if (width > 25)
        width = printf("\n") - 1;
    printf("%*s%s\n", 26 - width, "", command->summary);
}

// The first command of the group whose name comes after this one's.
static const Command *next_by_name(CommandGroup group, const char *name) {
    const Command *next = NULL;
    EACH_COMMAND(command) {
        if (command->group == group && strcmp(command->name, name) > 0 &&
            (!next || strcmp(command->name, next->name) < 0))
            next = command;
    }
    return next;
}

static void list_commands(void) {
    static const char *const titles[] = {
        [GROUP_PROGRAM] = "The program",       [GROUP_RUN] = "Running",
        [GROUP_INSPECT] = "Looking",           [GROUP_DEVICES] = "Devices",
        [GROUP_FILES] = "Files and processes", [GROUP_SETTINGS] = "Settings"};
    puts("Paste or type a program, then run. A line that is not a command is source;\n"
         "a leading colon always makes a command. Ctrl-C brings the prompt back.");
    for (size_t group = 0; group < COUNT_OF(titles); group++) {
        printf("\n%s\n", titles[group]);
        for (const Command *command = next_by_name(group, ""); command;
             command = next_by_name(group, command->name))
            describe(command);
    }
}

static void list_services(void) {
    size_t cursor = 0;
    uint32_t number;
    puts("Put the number in a7, then ecall:");
    for (const char *name; (name = service_next(options.convention, &cursor, &number));)
        printf("%6u  %s\n", number, name);
}

static int command_help(char *arguments) {
    const Command *command = command_find(arguments, strlen(arguments));
    if (*arguments == '\0')
        list_commands();
    else if (strcmp(arguments, "services") == 0)
        list_services();
    else if (command)
        describe(command);
    else if (!asm_describe(stdout, arguments))
        return shell_fail("'%s' is neither a command nor a mnemonic", arguments);
    return 0;
}

SHELL_COMMAND(help) = {
    "help",       "[WORD]",       "this list; or a command, a mnemonic, or services",
    command_help, GROUP_SETTINGS, false};

static void print_program(const Program *program) {
    printf("program   %u bytes of text, entry 0x%08x; %zu bytes of memory free\n",
           program->text.size, program->entry, arena_room(program->arena));
}

static int command_info(char *arguments) {
    (void)arguments;
    printf("rvbox     " VERSION "\nboard     %s: %s\n", board.name, board.description);
    if (board.cpu_hz != 0)
        printf("clock     %u Hz\n", board.cpu_hz);
    printf("timer     %u Hz\nconsole   %s\n", timer_hz(), receive_port()->name);
    printf("sandbox   %s\n", sandbox_enforced()
                                 ? "U-mode and PMP enforced, as probed at boot"
                                 : "PMP not enforced: the engines' checks are the only wall");
    printf("memory    %zu bytes for a program and its guest\n", process_of_prompt()->sandbox.size);
    printf("stack     %zu of %zu bytes used at most\n", board_stack_peak(), board_stack_size());
    if (session_current_program())
        print_program(session_current_program());
    return 0;
}

SHELL_COMMAND(info) = {"info",         "",   "the board, its memory and its sandbox", command_info,
                       GROUP_SETTINGS, false};
