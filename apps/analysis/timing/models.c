// The cores that can be modelled, each as a table of costs.
#include "apps/analysis/timing/model.h"

#define OF(work) (1u << WORK_##work)

static bool is_negative(Op op, uint32_t value) {
    return (op == OP_DIV || op == OP_REM) && (int32_t)value < 0;
}

static uint32_t magnitude(Op op, uint32_t value) {
    return is_negative(op, value) ? -value : value;
}

// One cycle for each bit that the quotient can have.
static uint32_t e31_divide_cycles(Op op, uint32_t dividend, uint32_t divisor) {
    dividend = magnitude(op, dividend);
    divisor = magnitude(op, divisor);
    if (divisor == 0)
        return 31;
    return dividend < divisor ? 0 : __builtin_clz(divisor) - __builtin_clz(dividend);
}

// One more cycle to negate a negative dividend.
static uint32_t hazard3_divide_cycles(Op op, uint32_t dividend, uint32_t divisor) {
    (void)divisor;
    return is_negative(op, dividend) ? 1 : 0;
}

// clang-format off
#define SIFIVE7_EARLY (OF(LOAD) | OF(LOAD_NARROW) | OF(ALU) | OF(MUL) | OF(FROM_FLOAT) | OF(FUSED))
#define SIFIVE7_LATE (OF(ALU) | OF(BRANCH) | OF(STORE_DATA))
#define SIFIVE7_FPU \
    (OF(FMA_SINGLE) | OF(FMA_DOUBLE) | OF(FLOAT_OTHER) | OF(FDIV_SINGLE) | OF(FDIV_DOUBLE))

// The textbook's pipeline: every instruction spends one cycle in each stage.
#define FIVE_STAGE(alu, load) \
    .costs = { \
        [WORK_ALU] = {PIPE_A, alu},         [WORK_CONSTANT] = {PIPE_A, alu}, \
        [WORK_BRANCH] = {PIPE_A, alu},      [WORK_JUMP] = {PIPE_A, alu}, \
        [WORK_MUL] = {PIPE_A, alu},         [WORK_DIV] = {PIPE_A, alu}, \
        [WORK_LOAD] = {PIPE_A, load},       [WORK_LOAD_NARROW] = {PIPE_A, load}, \
        [WORK_STORE] = {PIPE_A, alu},       [WORK_RESERVED] = {PIPE_A, load}, \
        [WORK_AMO] = {PIPE_A, load},        [WORK_CSR_READ] = {PIPE_A, alu}, \
        [WORK_CSR_WRITE] = {PIPE_A, alu},   [WORK_SYSTEM] = {PIPE_A, alu}, \
        [WORK_FLOAD] = {PIPE_A, load},      [WORK_FSTORE] = {PIPE_A, alu}, \
        [WORK_FMA_SINGLE] = {PIPE_A, alu},  [WORK_FMA_DOUBLE] = {PIPE_A, alu}, \
        [WORK_FDIV_SINGLE] = {PIPE_A, alu}, [WORK_FDIV_DOUBLE] = {PIPE_A, alu}, \
        [WORK_FLOAT_OTHER] = {PIPE_A, alu}, [WORK_TO_FLOAT] = {PIPE_A, alu}, \
        [WORK_FROM_FLOAT] = {PIPE_A, alu}, \
    }, \
    .predictor = {PREDICT_NOT_TAKEN, .penalty = 2, .jump_penalty = 2, .entries = 128}, \
    .fill = 4, \
    .stages = {"IF", "ID", "EX", "MEM", "WB"}, \
    .issue_stage = 2

const Model timing_models[MODEL_COUNT] = {
    [MODEL_SIFIVE7] = {
        "sifive7", "SiFive 7 series, dual issue",
        .costs = {
            [WORK_ALU]         = {PIPE_EITHER, 2},
            [WORK_CONSTANT]    = {PIPE_EITHER, 1},
            [WORK_FUSED]       = {PIPE_BOTH, 2},
            [WORK_BRANCH]      = {PIPE_B, 1},
            [WORK_JUMP]        = {PIPE_B, 1},
            [WORK_MUL]         = {PIPE_B, 3},
            [WORK_DIV]         = {PIPE_B, 16, .unit = UNIT_INTEGER, .interval = 15},
            [WORK_LOAD]        = {PIPE_A, 3},
            [WORK_LOAD_NARROW] = {PIPE_A, 3},
            [WORK_STORE]       = {PIPE_A, 1},
            [WORK_RESERVED]    = {PIPE_A, 3},
            [WORK_AMO]         = {PIPE_A, 3},
            [WORK_CSR_READ]    = {PIPE_EITHER, 2},
            [WORK_CSR_WRITE]   = {PIPE_EITHER, 2},
            [WORK_SYSTEM]      = {PIPE_BOTH, 1},
            [WORK_FLOAD]       = {PIPE_A, 2},
            [WORK_FSTORE]      = {PIPE_A, 1},
            [WORK_FMA_SINGLE]  = {PIPE_B, 5},
            [WORK_FMA_DOUBLE]  = {PIPE_B, 7},
            [WORK_FDIV_SINGLE] = {PIPE_B, 27, .unit = UNIT_FLOAT, .interval = 26},
            [WORK_FDIV_DOUBLE] = {PIPE_B, 56, .unit = UNIT_FLOAT, .interval = 55},
            [WORK_FLOAT_OTHER] = {PIPE_B, 3},
            [WORK_TO_FLOAT]    = {PIPE_A, 3},
            [WORK_FROM_FLOAT]  = {PIPE_A, 3},
        },
        .bypasses = {
            {SIFIVE7_EARLY, SIFIVE7_LATE, 1},
            {OF(ALU) | OF(FUSED), OF(FUSED), 1},
            {OF(TO_FLOAT) | OF(FLOAT_OTHER), SIFIVE7_FPU, 2},
            {OF(FLOAT_OTHER), SIFIVE7_LATE, 2},
        },
        .predictor = {PREDICT_OFF, .penalty = 4, .entries = 128},
        .dual_issue = true,
    },
    [MODEL_E31] = {
        "e31", "SiFive E31, the HiFive1's core",
        .costs = {
            [WORK_ALU]         = {PIPE_A, 1},
            [WORK_CONSTANT]    = {PIPE_A, 1},
            [WORK_BRANCH]      = {PIPE_A, 1},
            [WORK_JUMP]        = {PIPE_A, 1},
            [WORK_MUL]         = {PIPE_A, 5, .unit = UNIT_INTEGER, .interval = 5},
            [WORK_DIV]         = {PIPE_A, 2, .unit = UNIT_INTEGER, .interval = 2},
            [WORK_LOAD]        = {PIPE_A, 2},
            [WORK_LOAD_NARROW] = {PIPE_A, 3},
            [WORK_STORE]       = {PIPE_A, 1},
            [WORK_RESERVED]    = {PIPE_A, 2},
            [WORK_AMO]         = {PIPE_A, 2},
            [WORK_CSR_READ]    = {PIPE_A, 3},
            [WORK_CSR_WRITE]   = {PIPE_A, 3, .hold = 5},
            [WORK_SYSTEM]      = {PIPE_A, 1},
        },
        .divide_cycles = e31_divide_cycles,
        .predictor = {PREDICT_TWO_BIT, .penalty = 3, .jump_penalty = 3, .targets = 40, .entries = 128},
        .stages = {"IF", "ID", "EX", "MEM", "WB"},
        .issue_stage = 2,
    },
    [MODEL_HAZARD3] = {
        "hazard3", "Hazard3, the Pico 2's core",
        .costs = {
            [WORK_ALU]         = {PIPE_A, 1},
            [WORK_CONSTANT]    = {PIPE_A, 1},
            [WORK_BRANCH]      = {PIPE_A, 1},
            [WORK_JUMP]        = {PIPE_A, 1},
            [WORK_MUL]         = {PIPE_A, 1},
            [WORK_DIV]         = {PIPE_A, 19, .hold = 18},
            [WORK_LOAD]        = {PIPE_A, 2},
            [WORK_LOAD_NARROW] = {PIPE_A, 2},
            [WORK_STORE]       = {PIPE_A, 1},
            [WORK_RESERVED]    = {PIPE_A, 2, .unit = UNIT_BUS, .interval = 2},
            [WORK_AMO]         = {PIPE_A, 4, .hold = 3, .unit = UNIT_BUS, .interval = 4},
            [WORK_CSR_READ]    = {PIPE_A, 1},
            [WORK_CSR_WRITE]   = {PIPE_A, 1},
            [WORK_SYSTEM]      = {PIPE_A, 3, .hold = 2},
        },
        .bypasses = {{OF(LOAD) | OF(LOAD_NARROW) | OF(RESERVED), OF(STORE_DATA), 1}},
        .divide_cycles = hazard3_divide_cycles,
        .predictor = {PREDICT_LOOP, .penalty = 1, .jump_penalty = 1, .entries = 128},
        .split_fetch = true,
        .fence_jumps = true,
        .trap_cycles = 3,
        .stages = {"F", "X", "M"},
        .issue_stage = 1,
    },
    [MODEL_FIVE_STAGE] = {"five-stage", "the textbook's pipeline, with forwarding", FIVE_STAGE(1, 2)},
    [MODEL_NO_FORWARDING] = {"five-stage-no-forwarding", "the textbook's pipeline, without forwarding",
                             FIVE_STAGE(3, 3)},
};
// clang-format on
