// Loads a statically linked RV32 ELF executable, with its symbols and its C line table.
#pragma once

#include "apps/asm/asm.h"

// Whether a file that starts with these bytes claims to be ELF. Four are enough.
bool elf_recognise(const uint8_t *first_bytes, size_t size);

// Builds the program in an empty arena, or reports one error and gives NULL. The handle may stand
// anywhere in the file, and stays open. A bare-metal machine takes only a file that was linked for
// its memory; any other takes one that was linked anywhere.
Program *elf_load(Arena *arena, const Machine *machine, const FileSystem *files, int32_t handle,
                  const char *name, void (*report)(const Diagnostic *diagnostic));

// The same for options->machine, and then again if options->choose finds that another suits it.
Program *elf_load_chosen(Arena *arena, const AsmOptions *options, int32_t handle, const char *name);
