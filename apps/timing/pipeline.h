// The engine: follows a guest's instructions through an in-order pipeline that a Model describes.
// It lives in the guest's arena and runs in the sandbox.
#pragma once

#include "apps/timing/cache.h"
#include "apps/timing/model.h"
#include "apps/timing/profile.h"
#include "kernel/limits.h"

typedef struct TimingSettings {
    const Model *model;
    PredictorSettings predictor;
    CacheSettings icache, dcache;
} TimingSettings;

// The last instruction that wrote a register, or entered a unit.
typedef struct Result {
    uint32_t ready; // the first cycle in which it can be used, without a bypass
    uint32_t pc;
    uint8_t latency, work;
} Result;

// One instruction's passage, for the diagram.
typedef struct Passage {
    uint32_t pc;
    uint32_t issue;
    uint16_t fetch_wait, wait; // cycles lost before it issued: to fetch it, then to its hazard
    uint16_t hold;             // cycles after its issue in which it blocked the pipeline
    uint8_t penalty;           // cycles lost after that, to fetch the right instruction
    uint8_t pipes, latency;
    uint8_t reg; // that it waited for, or 0
    bool held_by_memory;
} Passage;

#define LIMIT_DIAGRAM_ROWS BY_RAM(8, 32, 32) // a power of two

typedef struct Pipeline {
    Observer observer;
    const Model *model;
    // Times are 32-bit for speed, and count from `epoch`.
    uint32_t clock;      // the first cycle that is still empty
    uint32_t free_pipes; // of the cycle before it
    uint32_t next_pc;    // what follows the last instruction in memory
    uint32_t fused_pc;   // an instruction that has already issued with its branch, or odd
    uint32_t divide_cycles;
    uint64_t epoch;
    uint64_t instructions, foreign; // foreign: those that the core does not have
    uint64_t stalls[STALL_COUNT];
    Result registers[REG_COUNT], units[UNIT_COUNT];
    Predictor predictor;
    CacheModel icache, dcache;
    Profile profile;
    Passage passages[LIMIT_DIAGRAM_ROWS]; // instruction n is at n % LIMIT_DIAGRAM_ROWS
} Pipeline;

// Starts observing the guest. NULL if its arena is full.
Pipeline *pipeline_attach(Guest *guest, const TimingSettings *settings);
void pipeline_detach(Pipeline *pipeline, Guest *guest);

// Back to cycle 0, with cold caches and predictors.
void pipeline_clear(Pipeline *pipeline);

// instructions - paired + stalls + fill
uint64_t pipeline_cycles(const Pipeline *pipeline);
uint64_t pipeline_paired(const Pipeline *pipeline);
uint64_t pipeline_stalls(const Pipeline *pipeline);
uint32_t pipeline_fill(const Pipeline *pipeline);
