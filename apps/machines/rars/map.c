// RARS's three memory maps.
#include "apps/program/program.h"

enum { READ_WRITE = REGION_READ | REGION_WRITE, READ_EXECUTE = REGION_READ | REGION_EXECUTE };

const MemoryMap map_default = {
    .regions = {{0x00400000, 16 << 20, "text", READ_EXECUTE},
                {0x10000000, 4 << 20, "data", READ_WRITE},
                {0x7fc00000, 4 << 20, "stack", READ_WRITE}},
    .text = 0x00400000,
    .extern_base = 0x10000000,
    .data = 0x10010000,
    .heap = 0x10040000,
    .gp = 0x10008000,
    .sp = 0x7fffeffc,
    .devices = 0xffff0000,
};

// In the compact maps the stack grows down into the heap, so they share the data region.
const MemoryMap map_compact_data_at_zero = {
    .regions = {{0x3000, 0x1000, "text", READ_EXECUTE}, {0x0000, 0x3000, "data", READ_WRITE}},
    .text = 0x3000,
    .extern_base = 0x1000,
    .data = 0x0000,
    .heap = 0x2000,
    .gp = 0x1800,
    .sp = 0x2ffc,
    .devices = 0x7f00,
};

const MemoryMap map_compact_text_at_zero = {
    .regions = {{0x0000, 0x1000, "text", READ_EXECUTE}, {0x1000, 0x3000, "data", READ_WRITE}},
    .text = 0x0000,
    .extern_base = 0x1000,
    .data = 0x2000,
    .heap = 0x3000,
    .gp = 0x1800,
    .sp = 0x3ffc,
    .devices = 0x7f00,
};

const Region *map_region_at(const MemoryMap *map, uint32_t address) {
    for (const Region *region = map->regions; region < map->regions + MAP_REGIONS; region++)
        if (address - region->base < region->size)
            return region;
    return NULL;
}
