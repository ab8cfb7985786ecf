// Works out the values of the PMP registers. It touches no hardware.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PMP_ENTRIES 8

typedef struct PmpShape {
    uint32_t granule; // a power of two, at least 8; ranges start and end on multiples of it
    bool napot_only;  // no top-of-range entries: a range is a row of aligned powers of two
} PmpShape;

typedef struct PmpRange {
    uint32_t start, end;
} PmpRange;

typedef struct PmpTable {
    uint32_t address[PMP_ENTRIES];
    union {
        uint8_t config[PMP_ENTRIES];
        uint32_t config_words[PMP_ENTRIES / 4];
    };
} PmpTable;

// The largest part of `range` that pmp_plan can open as `memory`. It may be empty.
PmpRange pmp_fit(const PmpShape *shape, PmpRange range);

// Lets U-mode read and execute `code`, do anything in `stack` and `memory`, and nothing elsewhere.
// With napot_only, `code` and `stack` are each one aligned power of two. What does not fit the
// table stays closed.
void pmp_plan(PmpTable *table, const PmpShape *shape, PmpRange code, PmpRange stack,
              PmpRange memory);
