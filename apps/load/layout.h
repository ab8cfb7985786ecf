// Fits a memory map around the places that a linker chose.
#pragma once

#include "apps/program/program.h"
#include "kernel/limits.h"

typedef struct Span {
    uint32_t start, end;
} Span;

typedef struct Segment {
    Span span;
    uint32_t file_offset, file_size;
    uint8_t access; // REGION_ flags
} Segment;

typedef struct Layout {
    Segment segments[LIMIT_ELF_SEGMENTS]; // in order of address
    unsigned count;
    Span text; // in whole words
} Layout;

static inline bool span_holds(Span span, uint32_t address) {
    return address >= span.start && address < span.end;
}

static inline bool spans_overlap(Span a, Span b) {
    return a.start < b.end && b.start < a.end;
}

static inline Span span_in_words(Span span) {
    return (Span){span.start & ~3u, (span.end + 3) & ~3u};
}

// False if the segment overlaps another, or there are too many.
bool layout_add(Layout *layout, Segment segment);

// Where the program's data ends.
uint32_t layout_data_end(const Layout *layout);

// A copy of the usual map if the program lies within it. False if the segments are too scattered.
bool layout_map(const Layout *layout, const MemoryMap *usual, MemoryMap *map);
