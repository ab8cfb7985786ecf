// The machine of Venus, Berkeley's simulator: flat memory, and services numbered in a0.
#include "apps/machines/machines.h"
#include "apps/machines/services/table.h"
#include "apps/program/clues.h"

enum { READ_WRITE = REGION_READ | REGION_WRITE };

// clang-format off
#define MAP(text_access, data_access)                                                              \
    .regions = {{0, 0x10000000, "text", text_access},                                              \
                {0x10000000, 0x6f000000, "data", data_access},                                     \
                {0x7f000000, 0x01000000, "stack", READ_WRITE},                                     \
                {0x80000000, 0x80000000, "high", READ_WRITE}},                                     \
    .text = 0, .extern_base = 0x0fff0000, .data = 0x10000000, .heap = 0x10008000,                  \
    .gp = 0x10000000, .sp = 0x7ffffff0
// clang-format on

static const MemoryMap map = {MAP(REGION_RAM, READ_WRITE)};

// As Venus's command line has it: the text can be read-only, and far past the heap is a fault.
static const MemoryMap guarded_map = {.name = "venus-guarded",
                                      MAP(REGION_READ | REGION_EXECUTE, READ_WRITE | REGION_GROWS),
                                      .first_mib = 1};

static const Platform platform = {
    .ticks_per_us = 1, .allows_misaligned = true, .end_exits_with_a0 = true};

static const Evidence evidence[] = {
    SIGN(A0_SERVICE, WEIGHT_SURE, 0, UINT32_MAX, "puts a service number in a0, and none in a7"),
    CLUE_SIGN(IMPORT, WEIGHT_SURE, "uses .import"),
    CLUE_SIGN(ODD_NAME, WEIGHT_SURE, "has a name that only Venus accepts"),
    CLUE_SIGN(DEFINE, WEIGHT_LIKELY, "uses #define"),
    CLUE_SIGN(RAW_WORD, WEIGHT_LIKELY, "has a number as an instruction"),
    CLUE_SIGN(OFFSET_OPERAND, WEIGHT_LIKELY, "has an offset as an operand of its own"),
    SIGN(BARE_ECALL, WEIGHT_LIKELY, 0, 0, "never sets a7"),
    SIGN(SERVICE, WEIGHT_AGAINST, 0, UINT32_MAX, NULL),
    SIGN(CSR, WEIGHT_AGAINST, NUMBER_OF_UTVEC, NUMBER_OF_UTVEC,
         NULL), // its own handler serves the ecalls
    SIGN(CSR, WEIGHT_AGAINST, NUMBER_OF_MTVEC, NUMBER_OF_MTVEC, NULL),
    {0},
};

const Machine machine_venus = {
    .name = "venus",
    .summary = "Venus, as in CS61C and ChocoPy",
    .dialect = "venus",
    .maps = (const MemoryMap *const[]){&map, &guarded_map, NULL},
    .platform = &platform,
    .services = &venus_services,
    .terms = &terms_riscv,
    .evidence = evidence,
    .entry = ENTRY_GLOBAL_MAIN,
};
