// A memory map: the address ranges that a guest may use, and where a program's parts go.
//
// A region costs RAM only where the guest touches it, so it may be as large as the address space:
// flat memory is a few regions that lie end to end, named for what is usually kept there.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    REGION_READ = 1,
    REGION_WRITE = 2,
    REGION_EXECUTE = 4,
    REGION_RAM = REGION_READ | REGION_WRITE | REGION_EXECUTE, // code there may be rewritten
    // Device registers lie over parts of it: a load or store goes to the bus wherever
    // Platform.is_device says so. Services see only the memory. It is slow, so keep it small.
    REGION_UNDER_DEVICES = 8,
    // A frame buffer in which a store leaves out each byte that equals MemoryMap.transparent.
    REGION_TRANSPARENT = 16,
    // For the region that holds the heap. Only MemoryMap.first_mib can be used at first, so that a
    // wild pointer still faults. More is opened as the declared data and the heap need it.
    REGION_GROWS = 32,
};

enum { MAP_REGIONS = 8 };

typedef struct Region {
    uint32_t base, size; // it may end at the very top of the address space
    const char *name;    // "text", "data", "stack"
    uint8_t access;      // REGION_ flags
} Region;

typedef struct MemoryMap {
    const char *name; // as in --map, or NULL if it cannot be chosen
    // In any order, without overlaps. Unused ones have size 0. Any other address is a device or a
    // fault.
    Region regions[MAP_REGIONS];
    uint32_t text, extern_base, data, heap, gp, sp, devices;
    // Code and data share RAM, and the program places both. So there may be code past the text.
    bool mixed;
    uint8_t transparent; // see REGION_TRANSPARENT
    uint8_t first_mib;   // see REGION_GROWS; not 0 if that is used
} MemoryMap;

// The region that holds an address, or NULL.
const Region *map_region_at(const MemoryMap *map, uint32_t address);
