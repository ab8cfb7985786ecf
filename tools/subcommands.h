// The subcommands. Each returns the exit status.
#pragma once

#include "tools/options.h"

typedef struct Subcommand {
    const char *name, *operands, *summary;
    const char *details; // more for its --help, or NULL
    Use use;
    int (*run)(Settings *settings);
} Subcommand;

extern const Subcommand subcommands[];
extern const size_t subcommand_count;

int subcommand_run(Settings *settings);
int subcommand_console(Settings *settings);
int subcommand_asm(Settings *settings);
int subcommand_explain(Settings *settings);
int subcommand_test(Settings *settings);
int subcommand_rars(Settings *settings);
int subcommand_gdb(Settings *settings);
int subcommand_gdbserver(Settings *settings);
int subcommand_venus(Settings *settings);
int subcommand_cp(Settings *settings);
int subcommand_flash(Settings *settings);

// Exits if there is none of that name.
const Subcommand *subcommand_find(const char *name);

void help_overview(FILE *out);
void help_subcommand(const Subcommand *subcommand);
void help_manual(void); // the man page

// Prints the words that may follow these, one a line; nothing where a file name belongs.
void help_complete(const char *subcommand, const char *previous, const char *current);
