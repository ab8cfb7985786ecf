// The tables that SHELL_COMMAND and SHELL_TOOL fill, as the shell itself uses them.
#pragma once

#include "apps/ui/shell.h"

extern const Command __start_shell_commands[], __stop_shell_commands[];
extern const Tool __start_shell_tools[], __stop_shell_tools[];

#define EACH_COMMAND(name)                                                                         \
    for (const Command *(name) = __start_shell_commands; (name) < __stop_shell_commands; (name)++)
#define EACH_TOOL(name)                                                                            \
    for (const Tool *(name) = __start_shell_tools; (name) < __stop_shell_tools; (name)++)

// The length of the word that a line starts with.
size_t command_word_length(const char *line);

const Command *command_find(const char *word, size_t length);

// The command that one slip of the fingers would turn into this word, or NULL.
const Command *command_near(const char *word, size_t length);

// Runs a line that starts with a command's name, with or without a colon.
int command_execute(char *line);

// Says that a line is past LIMIT_COMMAND_BYTES, and returns the status.
int command_refuse_too_long(void);
