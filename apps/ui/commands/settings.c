// The commands that change the Session's options.
#include "apps/machines/machines.h"
#include "apps/session/source.h"
#include "apps/ui/shell.h"
#include "kernel/lib/numbers.h"

#include <string.h>

static void list_options(void) {
    for (const OptionRow *row = option_table; row < option_table + OPTION_ROWS; row++)
        shell_help_row(row->name, row->value, row->meaning);
    puts("The first choice is the default.");
}

static int command_option(char *arguments) {
    const char *name = shell_word(&arguments), *value = shell_word(&arguments);
    if (!name) {
        list_options();
        return 0;
    }
    for (OptionId id = 0; id < OPTION_ROWS; id++)
        if (strcmp(name, option_table[id].name) == 0)
            return options_set(id, value ? value : "");
    return shell_fail("unknown option '%s'; option alone lists them", name);
}

SHELL_COMMAND(option) = {"option",       "[NAME VALUE]", "change a setting, or list them",
                         command_option, GROUP_SETTINGS, false};

static int command_dialect(char *arguments) {
    return options_set(OPTION_DIALECT, arguments);
}

SHELL_COMMAND(dialect) = {"dialect",       "NAME",         "the language of the next program",
                          command_dialect, GROUP_SETTINGS, false};

// The kept text is assembled again for it, so that `machine venus` and then `run` just works.
static int change_machine(const char *name) {
    int status = options_set(OPTION_MACHINE, name);
    if (status == 0 && session.at_prompt && text_file(0))
        source_invalidate();
    return status;
}

static int command_machine(char *arguments) {
    if (*arguments != '\0')
        return change_machine(arguments);
    const Machine *in_use = session.program ? session.program->machine : NULL;
    if (!in_use && !session.options.assembler.choose)
        in_use = session.options.assembler.machine;
    for (const Machine *const *each = machines; *each; each++)
        printf("%c %-8s %s\n", *each == in_use ? '*' : ' ', (*each)->name, (*each)->summary);
    return 0;
}

SHELL_COMMAND(machine) = {"machine",       "[NAME]",       "what the program runs on, or list them",
                          command_machine, GROUP_SETTINGS, false};

static int command_speed(char *arguments) {
    uint64_t hz = 0;
    if (strcmp(arguments, "off") != 0 && (!number_from_word(arguments, &hz) || hz > UINT32_MAX))
        return shell_fail("speed takes instructions a second, or 0 for full speed");
    session.options.speed_hz = (uint32_t)hz;
    return 0;
}

SHELL_COMMAND(speed) = {
    "speed",       "HZ",      "run that many instructions a second; 0 is full speed",
    command_speed, GROUP_RUN, false};

static int command_args(char *arguments) {
    int status = 0;
    if (*arguments == '\0')
        session.options.argument_count = session.options.argument_size = 0;
    for (const char *word; status == 0 && (word = shell_word(&arguments));)
        status = options_add_argument(word);
    return status;
}

SHELL_COMMAND(args) = {"args",       "[WORD...]",    "add program arguments; alone, clear them",
                       command_args, GROUP_SETTINGS, false};
