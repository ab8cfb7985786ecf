// Simulators that rvbox has no machine for. Their programs would run on another machine and give a
// wrong result, so they are recognised in order to be refused.
#include "apps/machines/choose/scan.h"

#include "apps/program/clues.h"

enum { NEARLY_SURE = WEIGHT_SURE - WEIGHT_HINT };

static const Evidence jupiter[] = {
    {EVIDENCE_SYMBOL, NEARLY_SURE, .means = "starts at __start, and has service numbers in a0",
     .name = "__start"},
    SIGN(A0_SERVICE, WEIGHT_HINT, 0, UINT32_MAX, NULL),
    {0},
};

static const Evidence ale[] = {
    SIGN(SERVICE, WEIGHT_SURE, 2020, 2299, "calls one of that simulator's devices"),
    SIGN(STORE, NEARLY_SURE, 0xffff0100, 0xffff0507, "stores to one of that simulator's devices"),
    CLUE_SIGN(GLOBAL_START, WEIGHT_HINT, NULL),
    {0},
};

static const Evidence qtrvsim[] = {
    SIGN(STORE, NEARLY_SURE, 0xffffc000, 0xffffc1ff, "stores to one of that simulator's devices"),
    CLUE_SIGN(GLOBAL_START, WEIGHT_HINT, NULL),
    {0},
};

const Machine absent_machines[ABSENT_MACHINES] = {
    {.name = "Jupiter", .evidence = jupiter},
    {.name = "ALE", .evidence = ale},
    {.name = "QtRvSim", .evidence = qtrvsim},
};
