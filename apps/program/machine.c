// Finding a machine, or one of its memory maps, by name.
#include "apps/program/machine.h"

#include <string.h>

const Machine *machine_named(const Machine *const *machines, const char *name) {
    while (*machines && strcmp((*machines)->name, name) != 0)
        machines++;
    return *machines;
}

const MemoryMap *machine_map_named(const Machine *const *machines, const char *name,
                                   const Machine **owner) {
    for (; *machines; machines++) {
        for (const MemoryMap *const *map = (*machines)->maps; *map; map++) {
            if ((*map)->name && strcmp((*map)->name, name) == 0) {
                *owner = *machines;
                return *map;
            }
        }
    }
    return NULL;
}
