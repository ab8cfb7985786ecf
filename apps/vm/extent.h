// A guest's memory: a few extents inside the regions of its map. An extent is a range of addresses
// that has RAM behind it. The rest of a region reads as zero and costs nothing.
#pragma once

#include "kernel/lib/arena.h"
#include "kernel/limits.h"

// A range of guest addresses that lies in RAM. `low` and `size` are multiples of four.
typedef struct Window {
    uint32_t low, size;
    uint8_t *bytes;
} Window;

// An extent goes on for so many bytes past what the guest has touched, where its region does. The
// translator can then check a pointer once for any small offset from it.
enum { WINDOW_MARGIN = BOARD_HAS_TRANSLATOR ? LIMIT_MEMORY_GRANULE / 4 : 0 };

// Both allow loads and stores. They must be emptied whenever memory_stamp or the privilege mode may
// have changed, and after memory_fetch.
typedef struct Windows {
    Window data, stack;
} Windows;

typedef struct Extent {
    Buffer bytes; // empty if the extent is unused
    uint32_t base;
    // Instructions have been fetched from here, so a store may make the engines' caches wrong.
    uint32_t code_low, code_size;
    // The accesses that need no further check: REGION_READ, and REGION_WRITE or REGION_TRANSPARENT.
    uint8_t quick;
} Extent;

typedef struct Memory {
    Extent extents[LIMIT_EXTENTS];
    uint8_t count;       // no extent from this index on is used
    bool text_in_place;  // text is read from the program, until something writes to it
    uint16_t open_mib;   // of the region that has REGION_GROWS
    uint32_t changes;    // counts growth, and writes to cached code
    uint32_t narrowings; // counts the fetches that widened an extent's code range
    // A bit for each word that was fetched, hashed by address. NULL if no code can be written.
    uint8_t *code_marks;
    Window found;   // see windows_search
    Windows recent; // those of observe.h
} Memory;
