// The C line table: which line of the compiler's source each address came from. The assembler fills
// it from .loc directives, and the ELF loader from DWARF.
#pragma once

#include "apps/program/program.h"

typedef struct CLine {
    const char *file; // as the compiler was given it; stale after an allocation in the arena
    uint32_t line;
} CLine;

bool program_c_line_at(const Program *program, uint32_t address, CLine *line);

// The lowest address of that line, or of the next line of the file that made code. The name may
// leave out the file's folders.
bool program_c_address_of(const Program *program, const char *name, size_t length, uint32_t line,
                          uint32_t *address);

// Filling it. The first two give false when the arena or the table is full.

// Gives the number by which rows name the file. The name must not lie in a buffer of the arena.
bool program_add_c_file(Program *program, const char *name, size_t length, uint32_t *file);

// The code from this address up to the next row's came from that line. Line 0 says that it came
// from none. If `section` is not 0, the address is an offset into that section.
bool program_add_c_line(Program *program, uint32_t section, uint32_t address, uint32_t file,
                        uint32_t line);

// After the last row. `base_of` gives each section's address; it is not called for section 0.
void program_place_c_lines(Program *program,
                           uint32_t (*base_of)(const void *user, uint32_t section),
                           const void *user);

// For a table that could not be finished, and so would name wrong lines.
void program_drop_c_lines(Program *program);
