// Makes a program from files of any kind that rvbox loads, or from source as it arrives.
#pragma once

#include "apps/asm/asm.h"

// Give it `arena`, which must be empty, and `options`.
typedef struct Build {
    Arena *arena;
    const AsmOptions *options;
    Assembler *assembler; // once there is source
    Program *loaded;      // or a ready-made program
    const Program *draft; // holds the source text, even after an error
    uint16_t files;
    bool failed;
} Build;

// Starts a source file, for asm_feed. False, after a report, if that is not possible.
bool build_begin_source(Build *build, const char *name);

// Gives 0, or the FileError of reading it; what is wrong inside it is reported.
int32_t build_add_file(Build *build, const char *path);

// NULL if any error was reported.
Program *build_finish(Build *build);
