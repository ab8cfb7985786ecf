// What each line of source made, in the order of assembly. It is only kept on request.
#pragma once

#include "apps/program/program.h"

// A line has at least one row, and more if its bytes lie apart or are values of several sizes.
typedef struct ListingRow {
    uint32_t address, size, line;
    uint16_t file;
    uint16_t section; // if not 0, `address` is an offset into that section
    uint8_t group;    // the size of each value: 1, 2 or 4
} ListingRow;

typedef struct Listing {
    Buffer rows;
    uint8_t next_group;
} Listing;

static inline ListingRow *listing_rows(const Listing *listing) {
    return (ListingRow *)listing->rows.bytes;
}

static inline size_t listing_count(const Listing *listing) {
    return listing->rows.size / sizeof(ListingRow);
}
