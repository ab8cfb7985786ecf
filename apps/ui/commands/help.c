// `help` and `info`.
#include "apps/machines/services/table.h"
#include "apps/session/session.h"
#include "apps/ui/commands.h"
#include "kernel/board.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"
#include "kernel/lib/bytes.h"
#include "kernel/receive.h"

#include <string.h>

enum { MEANING_COLUMN = 26, LAST_COLUMN = 79 };

void shell_help_row(const char *name, const char *arguments, const char *meaning) {
    int width = printf("  %s %s", name, arguments);
    if (width >= MEANING_COLUMN) {
        putchar('\n');
        width = 0;
    }
    for (const size_t room = LAST_COLUMN - MEANING_COLUMN; *meaning; width = 0) {
        size_t length = strnlen(meaning, room + 1);
        while (length > room || (length > 1 && meaning[length] != '\0' && meaning[length] != ' '))
            length--;
        printf("%*s%.*s\n", MEANING_COLUMN - width, "", (int)length, meaning);
        meaning += length + (meaning[length] == ' ');
    }
}

static void describe(const Command *command) {
    shell_help_row(command->name, command->arguments, command->summary);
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
         "a leading colon always makes a command. Ctrl-C brings the prompt back.\n"
         "GDB's short forms work: s, n, c, si, ni, fin, bt, p, x, l and r.");
    for (size_t group = 0; group < COUNT_OF(titles); group++) {
        printf("\n%s\n", titles[group]);
        for (const Command *command = next_by_name(group, ""); command;
             command = next_by_name(group, command->name))
            describe(command);
    }
}

static void list_services(void) {
    const Program *program = session_current_program();
    const Machine *machine = program ? program->machine : session.options.assembler.machine;
    const ServiceTable *table = service_table(machine, session.options.convention);
    uint32_t number = 0;
    printf("Put the number in %s, then ecall:\n", isa_register_names[table->number_register]);
    for (const char *name; (name = service_after(table, &number));)
        printf("%6u  %s\n", number, name);
}

static bool describe_mnemonic(const char *name) {
    size_t count = 0;
    for (FormHelp form; asm_describe(name, count, &form); count++) {
        printf("%-26s %s", form.text, form.meaning);
        printf(form.expansion[0] ? " (pseudo: %s)\n" : "%s\n", form.expansion);
    }
    return count != 0;
}

static int command_help(char *arguments) {
    const Command *command = command_find(arguments, strlen(arguments));
    if (*arguments == '\0')
        list_commands();
    else if (strcmp(arguments, "services") == 0)
        list_services();
    else if (command)
        describe(command);
    else if (!describe_mnemonic(arguments))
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

static const char *describe_walls(void) {
    if (!BOARD_HAS_PMP)
        return "no second wall: the engines' checks are the only one";
    return sandbox_enforced() ? "U-mode and PMP enforced, as probed at boot"
                              : "PMP not enforced: the engines' checks are the only wall";
}

static int command_info(char *arguments) {
    (void)arguments;
    printf("rvbox     " VERSION "\nboard     %s: %s\n", board.name, board.description);
    if (board.cpu_hz != 0)
        printf("clock     %u Hz\n", board.cpu_hz);
    printf("timer     %u Hz\nconsole   %s\n", timer_hz(), receive_port()->name);
    printf("sandbox   %s\n", describe_walls());
    printf("memory    %zu bytes for a program and its guest\n", process_of_prompt()->sandbox.size);
    if (board_stack_size() != 0)
        printf("stack     %zu of %zu bytes used at most\n", board_stack_peak(), board_stack_size());
    if (session_current_program())
        print_program(session_current_program());
    return 0;
}

SHELL_COMMAND(info) = {"info",         "",   "the board, its memory and its sandbox", command_info,
                       GROUP_SETTINGS, false};
