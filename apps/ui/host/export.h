// What `export` shares with the queries.
#pragma once

#include "apps/isa/isa.h"
#include "apps/program/program.h"

#include <stdio.h>

// "text", "data" or "const".
const char *export_symbol_kind(const Program *program, const SymbolInfo *symbol);

// The instruction at an address in the text, and its 16 or 32 bits. Data there is OP_ILLEGAL.
Insn export_instruction(const Program *program, uint32_t address, uint32_t *bits);

// export_kmd.c. The first gives why a program cannot be written as KMD, or NULL.
const char *kmd_obstacle(const Program *program);
void kmd_write(FILE *out, const Program *program);
