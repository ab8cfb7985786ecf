// The command line. One table of options drives parsing, --help and shell completion.
#pragma once

#include "apps/session/option_table.h"
#include "kernel/lib/numbers.h"
#include "tools/link/wire.h"

#include <stdio.h>

typedef enum {
    FOR_RUN = 1 << 0,
    FOR_ASM = 1 << 1,
    FOR_CONSOLE = 1 << 2,
    FOR_TEST = 1 << 3,
    FOR_FLASH = 1 << 4,
    FOR_EXPLAIN = 1 << 5,
    FOR_RARS = 1 << 6,
    FOR_CP = 1 << 7,
    FOR_CASE = 1 << 8, // may also be a line of a test case
    FOR_GDB = 1 << 9,
    FOR_GDBSERVER = 1 << 10,
    FOR_VENUS = 1 << 11,
} Use;

typedef struct Settings {
    Target target;
    Strings operands;
    Strings arguments; // the guest's, after --
    Strings allowed;   // folders
    Strings setup;     // firmware commands, sent before the sources
    Strings chosen_sources, gdb_words;
    const char *output, *format, *section;
    const char *json, *junit, *csv, *gradescope, *coverage, *bitmap, *pins_in, *pins_out;
    const char *timeout, *jobs, *drive, *listen, *input, *gdb;
    bool timing_lines, project, quiet, show_hidden, openocd;
} Settings;

typedef struct Option {
    const char *name;
    const char *value; // as help shows it: N, SECONDS, FILE, "a|b" and so on; NULL for a switch
    unsigned uses;
    const char *help;
    // What it does: any of the following.
    const char *command;  // a firmware command for `setup`, with %s for the value
    const char *switched; // for a switch: what stands for that %s, if anything
    size_t field;         // the offset of a string in Settings, or of a bool for a switch
    void (*apply)(Settings *settings, const char *value);
} Option;

// Walks the options that serve a use: the firmware's, then the host's own. Start with NULL.
const Option *option_next(const Option *last, Use use);
#define EACH_OPTION(name, use)                                                                     \
    for (const Option *(name) = NULL; ((name) = option_next((name), (use)));)

// NULL if no option of that name serves that use.
const Option *option_find(const char *name, Use use);

// Returns NULL, or what the value should have been. The value must outlive the settings.
const char *option_apply(const Option *option, const char *value, Settings *settings);

// The values that an option takes, separated by "|"; NULL if they are not a fixed set.
const char *option_choices(const Option *option);

// Fills `settings` from a subcommand's words, or exits after saying what is wrong.
void options_parse(const char *subcommand, Use use, char **words, Settings *settings);
