// A memory map: the address ranges that a guest may use, and where a program's parts go.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { REGION_READ = 1, REGION_WRITE = 2, REGION_EXECUTE = 4 };
enum { MAP_REGIONS = 5 };

typedef struct Region {
    uint32_t base, size;
    const char *name; // "text", "data", "stack"
    uint8_t access;   // REGION_ flags
} Region;

typedef struct MemoryMap {
    const char *name; // as in --map, or NULL if it cannot be chosen
    // Unused ones have size 0. Any other address is a device or a fault.
    Region regions[MAP_REGIONS];
    uint32_t text, extern_base, data, heap, gp, sp, devices;
    // Code and data share RAM, and the program places both. So there may be code past the text.
    bool mixed;
} MemoryMap;

// The region that holds an address, or NULL.
const Region *map_region_at(const MemoryMap *map, uint32_t address);
