// The engine: how one instruction passes through an in-order pipeline that a Model describes.
// Cycles count from the first one that is still empty, so equal situations have equal bytes.
#pragma once

#include "apps/analysis/timing/model.h"

typedef enum {
    STALL_LOAD_USE,
    STALL_RESULT,
    STALL_OVERWRITE,
    STALL_UNIT,
    STALL_EXECUTE,
    STALL_BRANCH,
    STALL_JUMP,
    STALL_TRAP,
    STALL_FETCH,
    STALL_ICACHE,
    STALL_DCACHE,
    STALL_COUNT
} StallCause;

// What the instruction's word does not tell: the verdicts of the caches and the predictor.
typedef union Outcome {
    struct {
        uint32_t taken : 1;
        uint32_t penalty : 7;       // cycles lost to a wrong prediction
        uint32_t fetch_cycles : 11; // to the instruction cache
        uint32_t extra_cycles : 13; // to the data cache, or to a divide's operands
    };
    uint32_t bits;
} Outcome;

// A value on its way to a register, or a unit that is busy.
typedef struct Result {
    uint32_t pc;
    uint8_t place; // a register, or REG_COUNT plus a SharedUnit
    uint8_t ready; // the first cycle in which it can be used, without a bypass
    uint8_t latency, work;
} Result;

// sifive7 can have the most: 8 from pipe B, 4 from pipe A, 2 from each divider, and both of those.
enum { MAX_RESULTS = 20 };

// The pipeline between two instructions. All zero is idle.
typedef struct Flight {
    uint8_t free_pipes;  // of the last cycle
    bool redirected : 1; // the last instruction jumped
    bool refetching : 1; // it did so unforeseen, or wrongly foreseen: fetching starts afresh
    bool fused : 1;      // the next instruction has already issued, with its branch
    uint8_t trap_cycles; // spent since the last instruction, to enter a handler
    uint8_t count;
    Result results[MAX_RESULTS];
} Flight;

// Where an instruction's cycles went, in order.
typedef struct Passage {
    uint32_t pc;
    uint32_t culprit; // the instruction that it waited for
    uint16_t icache, dcache;
    uint8_t wait, cause, reg; // `reg` is 0 for a unit
    uint8_t latency;
    uint8_t hold, penalty, pipes;
    bool split_fetch : 1, paired : 1, jump : 1;
    bool foreign : 1;  // the core has no such instruction
    unsigned trap : 4; // the cycles of entering the handler that it starts
} Passage;

static inline uint32_t passage_fetch_cycles(const Passage *passage) {
    return passage->trap + passage->icache + passage->split_fetch;
}

static inline uint32_t passage_cycles(const Passage *passage) {
    return passage_fetch_cycles(passage) + passage->wait + !passage->paired + passage->hold +
           passage->dcache + passage->penalty;
}

// Whether the model would fuse this branch with the instruction that it skips, and that one.
bool issue_fuses(const Model *model, const Guest *guest, const Step *step, Insn *skipped);

// The quick part of that: a branch over two or four bytes.
static inline bool may_fuse(const Model *model, const Insn *branch) {
    return (uint32_t)(branch->imm - branch->size - 2) <= 2 && model->costs[WORK_FUSED].pipes;
}

// Moves `flight` on by one instruction, and fills in a zeroed `passage`.
void issue_instruction(const Model *model, const Guest *guest, const Step *step, Outcome outcome,
                       Flight *flight, Passage *passage);
