// A set-associative cache that holds tags only.
#pragma once

#include "apps/analysis/timing/counter.h"
#include "kernel/lib/arena.h"

typedef enum { REPLACE_LRU, REPLACE_FIFO, REPLACE_RANDOM } Replacement;

extern const char *const replacement_names[]; // NULL ends the list

typedef struct CacheSettings {
    uint8_t size_bits, line_bits, way_bits; // powers of two; size_bits is 0 for no cache
    uint8_t replacement;
    bool write_through, write_allocate;
    uint16_t penalty; // of each trip to memory
} CacheSettings;

typedef struct CacheModel {
    // Set by set, the newest or most recently used first: a line's number, then the two flags.
    // NULL for no cache.
    uint32_t *tags;
    uint32_t set_mask, random;
    CacheSettings settings;
    Counter accesses;
    uint64_t misses, memory_writes;
} CacheModel;

enum { LINE_VALID = 1, LINE_DIRTY = 2, LINE_FLAG_BITS = 2 };

// False if the arena is full.
bool cache_init(CacheModel *cache, Arena *arena);
void cache_clear(CacheModel *cache);

// Counts the access and gives true if it hits the first line of a set, and so changes nothing.
INLINE bool cache_hits_at_once(CacheModel *cache, uint32_t address, uint32_t size, bool write) {
    uint32_t line = address >> cache->settings.line_bits;
    uint32_t tag = cache->tags[(line & cache->set_mask) << cache->settings.way_bits];
    bool hit =
        (write ? tag : tag | LINE_DIRTY) == (line << LINE_FLAG_BITS | LINE_DIRTY | LINE_VALID) &&
        (address + size - 1) >> cache->settings.line_bits == line;
    if (hit)
        count_one(&cache->accesses);
    return hit;
}

// The cycles that an access loses.
uint32_t cache_access(CacheModel *cache, uint32_t address, uint32_t size, bool write);
