// Looks up and replaces the lines of a modelled cache.
#include "apps/analysis/timing/cache.h"

#include <string.h>

const char *const replacement_names[] = {"lru", "fifo", "random", NULL};

static size_t tag_bytes(const CacheSettings *settings) {
    return sizeof(uint32_t) << (settings->size_bits - settings->line_bits);
}

bool cache_init(CacheModel *cache, Arena *arena) {
    const CacheSettings *settings = &cache->settings;
    if (!settings->size_bits)
        return true;
    cache->set_mask = (1u << (settings->size_bits - settings->line_bits - settings->way_bits)) - 1;
    cache->tags = arena_alloc(arena, tag_bytes(settings));
    return cache->tags != NULL;
}

void cache_clear(CacheModel *cache) {
    if (cache->tags)
        memset(cache->tags, 0, tag_bytes(&cache->settings));
    cache->accesses = (Counter){0};
    cache->misses = cache->memory_writes = 0;
    cache->random = 1; // so that runs repeat
}

static void move_to_front(uint32_t *set, uint32_t way) {
    uint32_t tag = set[way];
    for (uint32_t i = 0; i <= way; i++) {
        uint32_t displaced = set[i];
        set[i] = tag;
        tag = displaced;
    }
}

// Empty ways are at the back, like the oldest line.
static uint32_t choose_victim(CacheModel *cache, const uint32_t *set, uint32_t ways) {
    if (cache->settings.replacement != REPLACE_RANDOM || !(set[ways - 1] & LINE_VALID))
        return ways - 1;
    cache->random = cache->random * 1664525 + 1013904223;
    return cache->random >> 16 & (ways - 1);
}

static uint32_t access_line(CacheModel *cache, uint32_t line, bool write) {
    const CacheSettings *settings = &cache->settings;
    uint32_t *set = cache->tags + ((line & cache->set_mask) << settings->way_bits);
    uint32_t ways = 1u << settings->way_bits, tag = line << LINE_FLAG_BITS | LINE_VALID, way = 0;
    while (way < ways && (set[way] & ~LINE_DIRTY) != tag)
        way++;
    bool hit = way < ways, fill = !hit && (!write || settings->write_allocate);
    uint32_t writes = write && (settings->write_through || !(hit || fill));
    if (fill) {
        way = choose_victim(cache, set, ways);
        writes += (set[way] & LINE_DIRTY) != 0;
        set[way] = tag;
    }
    if (write && !settings->write_through && (hit || fill))
        set[way] |= LINE_DIRTY;
    if (fill || (hit && settings->replacement == REPLACE_LRU))
        move_to_front(set, way);
    count_one(&cache->accesses);
    if (!hit)
        cache->misses++;
    if (writes)
        cache->memory_writes += writes;
    return (fill + writes) * settings->penalty;
}

uint32_t cache_access(CacheModel *cache, uint32_t address, uint32_t size, bool write) {
    uint32_t lost = 0, last = (address + size - 1) >> cache->settings.line_bits;
    for (uint32_t line = address >> cache->settings.line_bits; line <= last; line++)
        lost += access_line(cache, line, write);
    return lost;
}
