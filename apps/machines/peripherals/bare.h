// What the machines that are bare chips have in common.
#pragma once

#include "apps/machines/machines.h"
#include "apps/machines/peripherals/block.h"
#include "apps/program/clues.h"

// A row for a peripheral that is a table of registers, and one for a block that only has a name.
#define BLOCK_ROW(name, base, size, block, ...)                                                    \
    { name, base, size, &(block).model, __VA_ARGS__ }
#define NAMED_ROW(name, base, size)                                                                \
    { name, base, size, &device_unmodelled, .config = NULL }

// The three rows of a CLINT.
#define CLINT_ROWS(base)                                                                           \
    {"CLINT.mtime", (base) + 0xbff8, 8, &device_mtime, .config = NULL},                            \
        {"CLINT.mtimecmp", (base) + 0x4000, 8, &device_mtimecmp, .config = NULL}, {                \
        "CLINT.msip", base, 4, &device_msip, .config = NULL                                        \
    }

// Some of these chips have registers where other machines have memory. A store there shows that a
// program is for the chip only with one more sign of bare metal, and only if it asks for no
// service. The three hints must not add up to WEIGHT_SURE by themselves.
enum { WEIGHT_WITH_A_HINT = WEIGHT_SURE - WEIGHT_HINT, NUMBER_OF_MHARTID = 0xf14 };

#define BARE_METAL_EVIDENCE                                                                        \
    {EVIDENCE_SYMBOL, WEIGHT_HINT, .means = "begins at _start", .name = "_start"},                 \
        CLUE_SIGN(GNU_DIRECTIVE, WEIGHT_HINT, "uses GNU's directives"),                            \
        SIGN(CSR, WEIGHT_HINT, NUMBER_OF_MHARTID, NUMBER_OF_MHARTID, "asks which hart it is on"),  \
        SIGN(SERVICE, -WEIGHT_SURE, 0, UINT32_MAX, NULL),                                          \
        SIGN(A0_SERVICE, -WEIGHT_SURE, 0, UINT32_MAX, NULL),                                       \
        CLUE_SIGN(RARS_FORM, -WEIGHT_SURE, NULL)

#define STORES_TO(weight, low, high, what) SIGN(STORE, weight, low, high, "stores to " what)
