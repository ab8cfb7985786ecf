// Looking up an address in a memory map.
#include "apps/program/map.h"

#include <stddef.h>

const Region *map_region_at(const MemoryMap *map, uint32_t address) {
    for (const Region *region = map->regions; region < map->regions + MAP_REGIONS; region++)
        if (address - region->base < region->size)
            return region;
    return NULL;
}
