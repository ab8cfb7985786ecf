// A guest's memory: a few extents inside the regions of its map. The rest of a region reads as zero
// and costs no RAM.
#pragma once

#include "kernel/lib/arena.h"
#include "kernel/limits.h"

typedef struct Extent {
    Buffer bytes; // empty if the extent is unused
    uint32_t base;
    uint32_t plain_from; // a store below this address may be forbidden, or may hit cached code
} Extent;

typedef struct Memory {
    Extent extents[LIMIT_EXTENTS];
    uint8_t count;       // no extent from this index on is used
    bool text_in_place;  // text is read from the program, until something writes to it
    uint32_t changes;    // counts growth, and writes to cached code
    uint32_t narrowings; // counts the fetches that raised a plain_from
    uint8_t
        *code_marks; // a bit for each word that was fetched, hashed; NULL if none can be written
} Memory;
