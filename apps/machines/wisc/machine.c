// The 16-bit WISC machine, laid over RV32.
#include "apps/asm/dialects/wisc/layout.h"
#include "apps/machines/machines.h"
#include "apps/vm/platform.h"

static const MemoryMap map = {
    .regions = {{WISC_TEXT, WISC_WORDS << WISC_SLOT_SHIFT, "text", REGION_READ | REGION_EXECUTE},
                {0, 2 * WISC_WORDS, "data", REGION_READ | REGION_WRITE},
                {WISC_PRINT_BUFFER, 4, "print buffer", REGION_READ | REGION_WRITE}},
    .text = WISC_TEXT,
};

static const Platform platform = {.ticks_per_us = 1};

static const Terms terms = {
    .register_count = WISC_REGISTERS,
    .register_numbers = wisc_registers,
    .register_names = wisc_register_names,
    .find_register = wisc_find_register,
    .word_bytes = 2,
    .address_shift = 1,
    .code_shift = WISC_SLOT_SHIFT,
    .code_base = WISC_TEXT,
};

const Machine machine_wisc = {
    .name = "wisc",
    .summary = "the 16-bit WISC",
    .dialect = "wisc",
    .maps = (const MemoryMap *const[]){&map, NULL},
    .platform = &platform,
    .terms = &terms,
};
