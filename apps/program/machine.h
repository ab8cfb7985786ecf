// A machine: all that a guest sees of the computer it runs on, as constant data. The instances are
// in apps/machines. Each layer defines the part that it reads, so that none has to name a machine.
#pragma once

#include "apps/program/map.h"

typedef struct Machine {
    const char *name;             // as in --machine
    const char *summary;          // one line for `help`
    const char *dialect;          // the source language that its programs are in, as in --dialect
    const MemoryMap *const *maps; // the usual one first; NULL ends the list
    const struct Platform *platform;   // for the engines: apps/vm/platform.h
    const struct DeviceTable *devices; // apps/machines/devices/device.h; NULL if it has none
    const struct Terms *terms;         // for the debugger: apps/program/terms.h
} Machine;

// These search a list that ends in NULL, and give NULL if nothing has that name.
const Machine *machine_named(const Machine *const *machines, const char *name);
const MemoryMap *machine_map_named(const Machine *const *machines, const char *name,
                                   const Machine **owner);
