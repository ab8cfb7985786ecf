// The one table of options. The firmware's `option` command and the host command's flags are both
// made from it, so this file and option_table.c are compiled into both and need nothing else.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    OPTION_MACHINE,
    OPTION_DIALECT,
    OPTION_ENTRY,
    OPTION_RARS_ENTRY,
    OPTION_DRIVERS,
    OPTION_DEFINE,
    OPTION_LIBC,
    OPTION_PSEUDO,
    OPTION_MAP,
    OPTION_LISTING,
    OPTION_ENGINE,
    OPTION_SERVICES,
    OPTION_SMC,
    OPTION_EBREAK,
    OPTION_MAX_STEPS,
    OPTION_TIMEOUT,
    OPTION_TIMEOUT_COUNTS,
    OPTION_MAX_OUTPUT,
    OPTION_FLOW,
    OPTION_COUNT,
    OPTION_QUIET,
    OPTION_CALENDAR,
    OPTION_INPUT,
    OPTION_ROWS
} OptionId;

// Which of the host's subcommands offer the option as --NAME.
typedef enum {
    FLAG_NONE,       // none: the host sets it by itself, or has a flag in other units
    FLAG_ASSEMBLING, // all that assemble
    FLAG_RUNNING,    // all that run a program
} OptionFlag;

typedef struct OptionRow {
    const char *name;
    // Choices, as in "a|b" with the default first; or N or MILLISECONDS for a number; or any
    // other word in capitals for text. On the host "off|on" is --NAME, and "on|off" is --no-NAME.
    const char *value;
    const char *meaning;
    OptionFlag flag;
} OptionRow;

extern const OptionRow option_table[OPTION_ROWS];

// The place of a word among choices such as "a|b", whatever its letter case; or -1.
int option_choice(const char *choices, const char *word);
