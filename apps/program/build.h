// The side of a Program that only the assembler and the loaders see: how its tables are laid out
// and filled.
#pragma once

#include "apps/program/program.h"
#include "kernel/limits.h"

typedef enum {
    KIND_UNDEFINED,
    KIND_LABEL,
    KIND_CONSTANT,
    KIND_DEFERRED, // defined by an expression that cannot be computed yet
    KIND_REGISTER, // a dialect's name for register number `value`
    KIND_TEXT,     // .eqv; `value` is where its text is kept
    KIND_MACRO,    // `value` is where its latest definition is kept
    KIND_SECTION,  // `value` is its index
} NameKind;

// How a constant was defined, for a listing that shows it.
typedef enum { FLAVOUR_PLAIN, FLAVOUR_VALUE, FLAVOUR_CONSTANT, FLAVOUR_OFFSET } Flavour;

struct Symbol {
    Symbol *next; // in order of definition
    uint32_t value;
    unsigned length : SYMBOL_LENGTH_BITS;
    unsigned scope : SYMBOL_SCOPE_BITS;
    unsigned section : SYMBOL_SECTION_BITS; // if not 0, `value` is an offset into that section
    unsigned kind : 3;                      // NameKind
    unsigned flavour : 2;                   // Flavour
    bool negative : 1;                      // the constant is value - 2^32
    bool global : 1;
    bool weak : 1;
    bool local : 1;    // named by .local
    bool hidden : 1;   // users are not shown it
    bool variable : 1; // may be defined again
    bool awaited : 1;  // was used before it had a value
    char name[];
};

// An undefined symbol that is in no list yet. NULL when the arena is full.
Symbol *program_new_symbol(Program *program, const char *name, size_t length);
void program_list_symbol(Program *program, Symbol *symbol);

// In the image, each of these is followed by its bytes, so it may stand at any alignment.
typedef struct __attribute__((packed)) ChunkHeader {
    uint32_t address;
    uint16_t size;
    uint16_t section; // if not 0, `address` is an offset into that section
} ChunkHeader;

// Makes the text reach `size` bytes from `offset`, with zeros in any gap, and returns that place.
uint8_t *program_text_at(Program *program, uint32_t offset, uint32_t size);

// Of sorted records that each start with an address, how many are at or below this one.
static inline size_t count_up_to(const void *records, size_t count, size_t size, uint32_t address) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (*(const uint32_t *)((const uint8_t *)records + middle * size) <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

// Addresses must ascend.
bool program_add_wide_immediate(Program *program, uint32_t address, uint32_t value);

// Where the line table ended. Zero it before the first line.
typedef struct LineWriter {
    uint32_t address, section; // of the next word, if it follows on
    SourceLine line;
    uint32_t room; // runs until the next anchor
} LineWriter;

// Notes the line that made the word at an address, or at an offset into a section that is not 0.
bool program_add_line(Program *program, LineWriter *writer, uint32_t section, uint32_t address,
                      SourceLine line);

// program_line_at for a table that is still being written; slow.
bool program_search_lines(const Program *program, uint32_t address, SourceLine *line);

// The lowest address in the text that one of these files made code for. False leaves it alone.
bool program_first_instruction(const Program *program, uint32_t first_file, uint32_t end_file,
                               uint32_t *address);

// Turns offsets into addresses, given each section's base.
void program_place_lines(Program *program, uint32_t (*base_of)(const void *user, uint32_t section),
                         const void *user);

typedef struct SourceFile {
    struct SourceFile *next;
    // The arena may drop these two when it is short of room.
    Buffer text;
    Buffer starts; // the offset of every LINES_PER_START'th line
    bool compiled : 1;
    bool kept : 1;             // by Program.kept_text, so `text` stays empty
    bool named : 1, typed : 1; // how the assembler was given it; neither if it was included
    char name[];
} SourceFile;

enum { LINES_PER_START = 32 };

// Appends a file without text. NULL when the arena is full.
SourceFile *program_add_file(Program *program, const char *name);
SourceFile *program_file(const Program *program, uint32_t index);

// Room for more of a file's text, or NULL once the board has given up keeping it.
uint8_t *program_extend_source(Program *program, SourceFile *file, size_t size);

// Notes where the line after a multiple of LINES_PER_START begins.
void program_mark_line(Program *program, SourceFile *file, uint32_t offset);
