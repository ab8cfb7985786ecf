// Loads a statically linked RV32 ELF executable, wherever it was linked.
#pragma once

#include "apps/program/diagnostic.h"
#include "apps/program/program.h"
#include "kernel/files.h"

// Whether a file that starts with these bytes claims to be ELF. Four are enough.
bool elf_recognise(const uint8_t *first_bytes, size_t size);

// Builds the program in an empty arena, or reports one error and gives NULL. The handle may stand
// anywhere in the file, and stays open.
Program *elf_load(Arena *arena, const Machine *machine, const FileSystem *files, int32_t handle,
                  const char *name, void (*report)(const Diagnostic *diagnostic));
