// The machine of Manchester's course; docs/reference/jim-machine.md draws it.
#include "apps/machines/jim/jim.h"

#define USER_BASE 0x40000u
#define RAM (REGION_READ | REGION_WRITE | REGION_EXECUTE)

static const MemoryMap map = {
    .name = "jim",
    .regions = {{0, 0x10000, "machine RAM", RAM}, {USER_BASE, 0x40000, "user RAM", RAM}},
    .text = 0,
    .extern_base = 0x5f000,
    .data = 0x60000,
    .heap = 0x70000,
    .gp = 0,
    .sp = 0x7fff0, // within RAM, where arguments can go
    .devices = 0x10000,
    .mixed = true,
};

static const Platform platform = {
    .ticks_per_us = 40,
    .user_floor = USER_BASE,
    .first_mcounteren = 7,
    .handler_takes_ecall = true,
    .time_is_mtime = true,
};

const Machine machine_jim = {
    .name = "jim",
    .summary = "Manchester's course machine",
    .dialect = "jim",
    .maps = (const MemoryMap *const[]){&map, NULL},
    .platform = &platform,
    .devices = &jim_devices,
    .terms = &terms_riscv,
};
