// An assembled or loaded program: its bytes, symbols and source lines. It lives in an arena, and
// does not change once built.
#pragma once

#include "apps/program/machine.h"
#include "kernel/lib/arena.h"

typedef struct Symbol Symbol;

typedef enum { SYMBOL_LABEL, SYMBOL_CONSTANT } SymbolKind;

typedef struct SymbolInfo {
    const char *name; // not terminated; stays valid as long as the program
    size_t length;
    uint32_t value;
    SymbolKind kind;
    bool global;
} SymbolInfo;

typedef struct SourceLine {
    uint32_t file; // an index for program_file_name
    uint32_t line; // from 1; for code from a macro, the line that used the macro
} SourceLine;

typedef struct Program {
    Arena *arena;
    const Machine *machine;
    const MemoryMap *map; // one of the machine's, or one fitted to an executable
    Buffer text;          // the bytes at map->text, which a guest reads in place
    Buffer image;         // every other initial byte that is not zero, see program_next_chunk
    uint32_t entry;
    uint32_t data_start, data_end; // of the declared data, which on some machines follows the text
    uint32_t heap;                 // the first break
    uint32_t library_start, library_end; // the C library's code
    bool entry_is_function;              // a global main: returning from it exits with a0
    bool compressed;                     // instructions may be two bytes long and two-byte aligned
    // Optional: a file's text, if someone else keeps it, or NULL. Stale after an allocation.
    const char *(*kept_text)(const char *name, size_t *size);
    // The rest is private to apps/program.
    Symbol *first_symbol, *last_symbol;
    Buffer labels;           // Symbol pointers by address; empty unless there are many
    Buffer anchors, runs;    // the line table, see lines.c
    Buffer c_lines, c_files; // see c_lines.c
    struct SourceFile *files;
    Buffer wide_immediates;
    struct Listing *listing; // or NULL, see listing.h
} Program;

// NULL when the arena is full.
Program *program_create(Arena *arena, const Machine *machine, const MemoryMap *map);

// For loaders. False when the arena is full.
bool program_add_bytes(Program *program, uint32_t address, const void *bytes, size_t size);
bool program_add_symbol(Program *program, const SymbolInfo *symbol);

// After the last symbol: makes program_label_at quick, if the arena has room.
void program_index_labels(Program *program);

// Walks the image. Start with *cursor = 0; `bytes` is stale after an allocation in the arena.
typedef struct Chunk {
    uint32_t address, size;
    const uint8_t *bytes;
} Chunk;
bool program_next_chunk(const Program *program, uint32_t *cursor, Chunk *chunk);

// Walks the labels and constants in the order of their definition. Start with *cursor = NULL.
bool program_next_symbol(const Program *program, const Symbol **cursor, SymbolInfo *symbol);

// A global of that name, else one of any file.
bool program_find_symbol(const Program *program, const char *name, size_t length,
                         SymbolInfo *symbol);

// The nearest label at or below the address, in the same region.
bool program_label_at(const Program *program, uint32_t address, SymbolInfo *symbol);

// The line that made the instruction at an address.
bool program_line_at(const Program *program, uint32_t address, SourceLine *line);

// The first instruction made by that line, or by the next line of the file that made any.
bool program_address_of(const Program *program, SourceLine line, uint32_t *address);

static inline bool program_is_library(const Program *program, uint32_t address) {
    return address >= program->library_start && address < program->library_end;
}

// Whether the code at an address is a compiler's, the C library's, or came without source.
bool program_is_compiled(const Program *program, uint32_t address);

// RARS encodes five bits of the value in csrwi, csrsi and csrci, but executes all twelve. True if
// the instruction at an address was written with a value outside 0 to 31.
bool program_wide_immediate(const Program *program, uint32_t address, uint32_t *value);

// Compiled code needs the ABI's 16-byte alignment of sp, which RARS's first sp lacks.
uint32_t program_align_sp(const Program *program, uint32_t sp);

// NULL past the last file.
const char *program_file_name(const Program *program, uint32_t file);

// A line's text without its end, or NULL if there is no such line or the board had no RAM to keep
// it. Not terminated, and stale after an allocation in the arena.
const char *program_line_text(const Program *program, SourceLine line, size_t *length);
