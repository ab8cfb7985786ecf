// The machine of RARS 1.6, with its three memory maps.
#include "apps/machines/rars/rars.h"

enum { READ_WRITE = REGION_READ | REGION_WRITE, READ_EXECUTE = REGION_READ | REGION_EXECUTE };

enum { REGISTER_BYTES = 0x60 };

// The devices' segment is plain memory wherever no register is. Its first part has them all.
#define MMIO(base, size)                                                                           \
    {base, REGISTER_BYTES, "device", READ_WRITE | REGION_UNDER_DEVICES}, {                         \
        (base) + REGISTER_BYTES, (size)-REGISTER_BYTES, "device", READ_WRITE                       \
    }

static const MemoryMap usual_map = {
    .name = "default",
    .regions = {{0x00400000, 16 << 20, "text", READ_EXECUTE},
                {0x10000000, 0x6fc00000, "data", READ_WRITE | REGION_GROWS},
                {0x7fc00000, 4 << 20, "stack", READ_WRITE},
                MMIO(0xffff0000, 0x10000)},
    .text = 0x00400000,
    .extern_base = 0x10000000,
    .data = 0x10010000,
    .heap = 0x10040000,
    .gp = 0x10008000,
    .sp = 0x7fffeffc,
    .devices = 0xffff0000,
    .first_mib = 4,
};

// In the compact maps the stack grows down into the heap, so they share the data region.
static const MemoryMap data_at_zero = {
    .name = "data-at-zero",
    .regions = {{0x3000, 0x1000, "text", READ_EXECUTE},
                {0x0000, 0x3000, "data", READ_WRITE},
                MMIO(0x7f00, 0x100)},
    .text = 0x3000,
    .extern_base = 0x1000,
    .data = 0x0000,
    .heap = 0x2000,
    .gp = 0x1800,
    .sp = 0x2ffc,
    .devices = 0x7f00,
};

static const MemoryMap text_at_zero = {
    .name = "text-at-zero",
    .regions = {{0x0000, 0x1000, "text", READ_EXECUTE},
                {0x1000, 0x3000, "data", READ_WRITE},
                MMIO(0x7f00, 0x100)},
    .text = 0x0000,
    .extern_base = 0x1000,
    .data = 0x2000,
    .heap = 0x3000,
    .gp = 0x1800,
    .sp = 0x3ffc,
    .devices = 0x7f00,
};

// The CLINT's mtimecmp starts at 0, so its interrupt is pending until that is written.
static const Platform platform = {
    .ticks_per_us = 1, .first_mip = MIP_TIMER, .is_device = device_is_at};

const Machine machine_rars = {
    .name = "rars",
    .summary = "RARS 1.6",
    .dialect = "standard",
    .maps = (const MemoryMap *const[]){&usual_map, &data_at_zero, &text_at_zero, NULL},
    .platform = &platform,
    .devices = &rars_devices,
    .terms = &terms_riscv,
};
