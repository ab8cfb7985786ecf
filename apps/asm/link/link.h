// The link: after the last line, the files' sections and names are joined into one program.
#pragma once

#include "apps/asm/read/parser.h"

// The entry rule's facts, gathered while the files are read.
typedef struct Entry {
    uint32_t address, scope; // if `is_set`: a dialect's own choice, and the file that made it
    bool is_set;
    uint16_t files_given; // by the caller, and not by .include or .import
    uint32_t drivers_end; // the index of the first file after the drivers; 0 if there are none
} Entry;

// link.c
void link_program(Assembler *as);

// The value of a name that a linker script would define, such as _end. Once sections are placed.
bool link_supplies(const Assembler *as, Span name, uint32_t *value);

// entry.c
bool entry_choose(Assembler *as);

// Whether a driver has defined this entry label, so that the file being read may not export it.
bool entry_is_drivers(const Assembler *as, Span name);

// library.c: what the C library needs from the link. It is added after the program's own sections.
enum { LIBRARY_SCOPE = (1 << SYMBOL_SCOPE_BITS) - 1 };
#define LIBRARY_START "__start_main" // runs the constructors, main and the destructors

bool library_serves(const Assembler *as, const Symbol *user);
void library_advise(Assembler *as, const Symbol *missing); // replaces the help, if it knows better

// Whether a name is used, by a file that the library serves, and defined by none.
bool link_is_wanted(Assembler *as, Span name);
bool link_next_wanted(Assembler *as, uint32_t *cursor, Span *name); // start with *cursor = 0

// Adds to the text or the data. With NULL for `bytes`, zeros.
bool link_add_bytes(Assembler *as, bool is_code, unsigned align_power, const void *bytes,
                    uint32_t size, uint32_t *address);
bool link_define(Assembler *as, Span name, uint32_t address); // a program's own global still wins
bool link_find(Assembler *as, Span name, uint32_t *value);    // a global, or a linker's symbol

// libc/library.c
bool library_has(Span name);
bool library_is_for_any_source(Span name); // hand-written source gets it without asking
const char *library_absence(Span name);    // why this build may lack it, or NULL
void library_link(Assembler *as);
void library_finish(Program *program);
