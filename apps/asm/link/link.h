// The link: after the last line, the files' sections and names are joined into one program.
#pragma once

#include "apps/asm/read/parser.h"

// Where execution starts, if a dialect has its own rule for that.
typedef struct Entry {
    uint32_t address;
    bool is_set;
} Entry;

// link.c
void link_program(Assembler *as);

// libc/library.c
bool library_serves(const Assembler *as, const Symbol *user);
void library_advise(Assembler *as, const Symbol *missing); // replaces the help, if it knows better
void library_link(Assembler *as);
