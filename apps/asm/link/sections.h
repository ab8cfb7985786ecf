// Sections: the places that code and data are added to, and how their bytes are kept.
#pragma once

#include "apps/asm/expr/value.h"

// Sections are laid out in the order of their ranks: two in the text, then those of the data.
typedef enum {
    RANK_TEXT,
    RANK_NAMED_TEXT,
    RANK_DATA,
    RANK_NAMED_DATA,
    RANK_INIT_ARRAY, // the addresses of constructors
    RANK_FINI_ARRAY, // and of destructors
    RANK_BSS,
    RANK_DISCARDED, // debugging information
} Rank;

// Sections are numbered from 1. Only the first .text and .data are placed (have their addresses)
// from the start, and not even that .data if it follows the code. In the others, addresses are
// offsets from 0 until link.c places them.
enum { SECTION_TEXT = 1, SECTION_DATA };

typedef struct Section {
    uint32_t base, pc;
    uint32_t end;         // the highest pc before the last section_set_pc
    uint32_t limit;       // of pc
    uint32_t veneers_due; // see veneer.c
    uint16_t priority;    // within its rank, the lower comes first
    uint8_t rank;
    uint8_t alignment; // as a power of two
    bool placed;
    bool flat; // its bytes go to Program.text, and not to the image
} Section;

typedef struct Sections {
    Buffer list; // of Section; the current one's entry is stale
    uint16_t index, previous;
    uint32_t chunk, chunk_end, chunk_section; // the image's last chunk: offset, end and section
    uint32_t extern_size;                     // of the variables that .extern has made
    uint32_t rank_starts[RANK_DISCARDED + 1]; // once placed; the last is the end of them all
    bool has_arrays;                          // of constructors or destructors
    bool lacks_c_lines;                       // there was no room for them
    LineWriter lines;
} Sections;

// section.c
bool sections_begin(Assembler *as);
Section *section_at(Assembler *as, uint32_t index);         // stale after an allocation
uint32_t section_base(const Assembler *as, uint32_t index); // once placed; 0 for index 0
uint32_t section_count(const Assembler *as);
void section_switch(Assembler *as, uint32_t index);
bool section_select(Assembler *as, Span name, Rank rank);    // the file's own section of that name
bool section_set_pc(Assembler *as, Span where, uint32_t pc); // in a placed section
bool section_skip(Assembler *as, Span where, uint64_t size); // zeros, which cost no RAM in data
bool section_put(Assembler *as, const void *bytes, uint32_t size);
bool section_fill(Assembler *as, Span where, uint32_t count, const void *bytes, uint32_t size);
uint8_t *section_reserve(Assembler *as, uint32_t size); // at most 32 KiB, for the caller to fill

// memcpy, with a short cut for the usual size.
static inline void copy_words(void *to, const void *from, uint32_t size) {
    if (size == 4 && !(((uintptr_t)to | (uintptr_t)from) & 3))
        memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 4);
    else
        memcpy(to, from, size);
}

// listing.c. These record what each line made, if the program has a listing.
bool listing_begin(Assembler *as);
void listing_add_line(Assembler *as);
void listing_move_line(Assembler *as); // shows the pc as it is now, unless the line has bytes
void listing_group_next(Assembler *as, uint32_t size); // the next bytes are values of that size
bool listing_add_bytes(Assembler *as, uint32_t pc, uint32_t size);
void listing_place(Assembler *as);
