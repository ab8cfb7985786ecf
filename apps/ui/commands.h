// The table that SHELL_COMMAND fills, as the shell itself uses it.
#pragma once

#include "apps/ui/shell.h"

#ifdef __APPLE__
extern const Command __start_shell_commands[] __asm__("section$start$__DATA$shell_commands");
extern const Command __stop_shell_commands[] __asm__("section$end$__DATA$shell_commands");
#else
extern const Command __start_shell_commands[], __stop_shell_commands[];
#endif
extern const Tool *const shell_tools[]; // NULL ends it

// Prints events as text, and passes them on to a host.
extern Listener shell_listener;

#define EACH_COMMAND(name)                                                                         \
    for (const Command *(name) = __start_shell_commands; (name) < __stop_shell_commands; (name)++)

// The length of the word that a line starts with.
size_t command_word_length(const char *line);

const Command *command_find(const char *word, size_t length);

// The command that one slip of the fingers would turn into this word, or NULL.
const Command *command_near(const char *word, size_t length);

// Runs a line that starts with a command's name, with or without a colon.
int command_execute(char *line);

// Says that a line is past LIMIT_COMMAND_BYTES, and returns the status.
int command_refuse_too_long(const char *start);
