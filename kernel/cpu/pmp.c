// Turns address ranges into PMP entries. An entry is either top-of-range, which takes its start
// from the entry before, or NAPOT: a naturally aligned power of two. The first entry that matches
// decides.
#include "kernel/cpu/pmp.h"

// The RP2350 swaps the read and execute bits (erratum E6). These three mean the same either way.
enum { ALLOW_NOTHING = 0, ALLOW_READ_EXECUTE = 5, ALLOW_ALL = 7 };
enum { MATCH_OFF = 0, MATCH_TOP_OF_RANGE = 1 << 3, MATCH_NAPOT = 3 << 3 };

// The last entry closes everything, ahead of any that the chip hardwires open.
#define OPEN_ENTRIES (PMP_ENTRIES - 1)
#define NAPOT_EVERYTHING 0x1fffffff
#define MEMORY_BLOCKS (OPEN_ENTRIES - 2) // less one for the code and one for the stack

// The largest aligned power of two that starts a range which is not empty.
static uint32_t first_block(PmpRange range) {
    uint32_t size = 1u << (31 - __builtin_clz(range.end - range.start));
    while (range.start & (size - 1))
        size /= 2;
    return size;
}

// The start of the range that `count` such blocks cover.
static PmpRange first_blocks(PmpRange range, unsigned count) {
    uint32_t start = range.start;
    for (; count && range.start < range.end; count--)
        range.start += first_block(range);
    return (PmpRange){start, range.start};
}

PmpRange pmp_fit(const PmpShape *shape, PmpRange range) {
    range.start = (range.start + shape->granule - 1) & -shape->granule;
    range.end &= -shape->granule;
    if (range.start >= range.end)
        return (PmpRange){range.start, range.start};
    if (!shape->napot_only)
        return range;
    // Cut into aligned blocks, a range has its small ones at both ends and its large ones together
    // in the middle. There are too few entries for them all, so take the best run of neighbours.
    PmpRange best = {0, 0};
    for (; range.start < range.end; range.start += first_block(range)) {
        PmpRange row = first_blocks(range, MEMORY_BLOCKS);
        if (row.end - row.start > best.end - best.start)
            best = row;
    }
    return best;
}

static unsigned add_entry(PmpTable *table, unsigned used, uint32_t address, uint8_t config) {
    if (used == OPEN_ENTRIES)
        return used;
    table->address[used] = address;
    table->config[used] = config;
    return used + 1;
}

static unsigned add_range(PmpTable *table, unsigned used, const PmpShape *shape, PmpRange range,
                          uint8_t allow) {
    if (!shape->napot_only && range.start < range.end) {
        used = add_entry(table, used, range.start / 4, MATCH_OFF);
        return add_entry(table, used, range.end / 4, MATCH_TOP_OF_RANGE | allow);
    }
    while (range.start < range.end) {
        uint32_t size = first_block(range);
        used = add_entry(table, used, (range.start + size / 2 - 1) / 4, MATCH_NAPOT | allow);
        range.start += size;
    }
    return used;
}

void pmp_plan(PmpTable *table, const PmpShape *shape, PmpRange code, PmpRange stack,
              PmpRange memory) {
    *table = (PmpTable){.address[OPEN_ENTRIES] = NAPOT_EVERYTHING,
                        .config[OPEN_ENTRIES] = MATCH_NAPOT | ALLOW_NOTHING};
    unsigned used = add_range(table, 0, shape, code, ALLOW_READ_EXECUTE);
    used = add_range(table, used, shape, stack, ALLOW_ALL);
    add_range(table, used, shape, memory, ALLOW_ALL);
}
