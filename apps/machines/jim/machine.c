// The Jim course machine's memory. It stands alone so that the assembler links without the devices.
#include "apps/machines/devices/devices.h"

#define RAM (REGION_READ | REGION_WRITE | REGION_EXECUTE)

const MemoryMap map_jim = {
    .regions = {{0, 0x10000, "machine RAM", RAM}, {JIM_USER_BASE, 0x40000, "user RAM", RAM}},
    .text = 0,
    .extern_base = 0x5f000,
    .data = 0x60000,
    .heap = 0x70000,
    .gp = 0,
    .sp = 0x7fff0, // within RAM, where arguments can go
    .devices = 0x10000,
    .machine = MACHINE_JIM,
};
