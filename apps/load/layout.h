// Fits a memory map around the places that a linker chose.
#pragma once

#include "apps/program/program.h"
#include "kernel/limits.h"

typedef struct AddressRange {
    uint32_t start, end;
} AddressRange;

typedef struct Segment {
    AddressRange range; // in memory; past file_size it holds zeros
    uint32_t file_offset, file_size;
    uint8_t access; // REGION_ flags
} Segment;

typedef struct SegmentList {
    Segment segments[LIMIT_ELF_SEGMENTS]; // in order of address
    unsigned count;
    AddressRange text; // in whole words
} SegmentList;

static inline bool range_holds(AddressRange range, uint32_t address) {
    return address >= range.start && address < range.end;
}

static inline bool ranges_overlap(AddressRange a, AddressRange b) {
    return a.start < b.end && b.start < a.end;
}

static inline AddressRange range_in_words(AddressRange range) {
    return (AddressRange){range.start & ~3u, (range.end + 3) & ~3u};
}

// The address that every segment must stay below.
static inline uint32_t layout_ceiling(const MemoryMap *usual) {
    return usual->devices ? usual->devices : 0xffff0000;
}

// False if the segment overlaps another, or there are too many.
bool layout_add(SegmentList *layout, Segment segment);

// Where the program's data ends.
uint32_t layout_data_end(const SegmentList *layout);

// A copy of the usual map if the program lies within it. False if the segments are too scattered.
bool layout_map(const SegmentList *layout, const MemoryMap *usual, MemoryMap *map);
