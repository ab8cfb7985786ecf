// A core's timing as a table. docs/reference/timing.md says where each number comes from.
#pragma once

#include "apps/analysis/timing/predictor.h"
#include "apps/isa/isa.h"

// The kinds of instruction that some model tells apart.
typedef enum {
    WORK_ALU,
    WORK_CONSTANT, // li, lui, auipc and nop
    WORK_FUSED,    // a branch together with the one ALU instruction that it skips
    WORK_BRANCH,
    WORK_JUMP,
    WORK_MUL,
    WORK_DIV,
    WORK_LOAD,
    WORK_LOAD_NARROW,
    WORK_STORE,
    WORK_RESERVED, // lr.w and sc.w
    WORK_AMO,
    WORK_CSR_READ,
    WORK_CSR_WRITE,
    WORK_SYSTEM,
    WORK_FLOAD,
    WORK_FSTORE,
    WORK_FMA_SINGLE,
    WORK_FMA_DOUBLE,
    WORK_FDIV_SINGLE,
    WORK_FDIV_DOUBLE,
    WORK_FLOAT_OTHER,
    WORK_TO_FLOAT,
    WORK_FROM_FLOAT,
    WORK_COUNT,
    WORK_STORE_DATA = WORK_COUNT, // only as the end of a bypass: what a store stores, not where
} Work;

enum { PIPE_A = 1, PIPE_B = 2, PIPE_EITHER = PIPE_A | PIPE_B, PIPE_BOTH = 4 | PIPE_EITHER };

// Units that take one instruction at a time.
typedef enum { UNIT_NONE, UNIT_INTEGER, UNIT_FLOAT, UNIT_BUS, UNIT_COUNT } SharedUnit;

typedef struct Cost {
    uint8_t pipes;    // 0: the core has no such instruction
    uint8_t latency;  // from its issue to that of an instruction that needs its result
    uint8_t hold;     // further cycles in which nothing issues
    uint8_t unit;     // SharedUnit
    uint8_t interval; // from its issue to that of the unit's next instruction
} Cost;

// A shorter latency between some kinds of work; bit n stands for Work n. The first match counts.
typedef struct Bypass {
    uint32_t from, to;
    uint32_t latency; // 0 ends the list
} Bypass;

enum { MAX_STAGES = 5 };

typedef struct Model {
    const char *name, *description;
    Cost costs[WORK_COUNT];
    Bypass bypasses[5];
    // The cycles that these operands add to a divide's cost, or NULL.
    uint32_t (*divide_cycles)(Op op, uint32_t dividend, uint32_t divisor);
    PredictorSettings predictor;
    bool dual_issue;
    // When fetching starts afresh at a 32-bit instruction that straddles two words, it costs a
    // cycle.
    bool split_fetch;
    bool fence_jumps;    // fence.i is a jump to the next instruction, and clears the predictor
    uint8_t trap_cycles; // to enter a trap handler, which clears the predictor too; at most 15
    uint8_t fill;        // cycles that the total counts for filling the pipeline
    // For the diagram. An instruction issues when it enters stages[issue_stage]. A model without
    // stages shows pipes instead.
    const char *stages[MAX_STAGES + 1];
    uint8_t issue_stage;
} Model;

enum {
    MODEL_SIFIVE7,
    MODEL_E31,
    MODEL_HAZARD3,
    MODEL_FIVE_STAGE,
    MODEL_NO_FORWARDING,
    MODEL_COUNT
};
extern const Model timing_models[MODEL_COUNT];
