// Follows a guest through the engine of issue.h, and keeps the totals. A loop meets the same
// instruction in the same state again and again, so each answer of the engine is remembered, and
// most instructions cost one comparison and a count. It lives in the arena and runs in the sandbox.
#pragma once

#include "apps/analysis/timing/cache.h"
#include "apps/analysis/timing/sites.h"
#include "kernel/limits.h"

typedef struct TimingSettings {
    const Model *model;
    PredictorSettings predictor;
    CacheSettings icache, dcache;
} TimingSettings;

typedef struct Transition Transition;

typedef struct Pipeline {
    Observer observer;
    const Model *model;
    Transition *last;
    uint32_t passed; // instruction n is at passages[n % LIMIT_DIAGRAM_ROWS]
    const Passage *passages[LIMIT_DIAGRAM_ROWS];
    Predictor predictor;
    CacheModel icache, dcache;
    Transition *transitions;
    uint32_t capacity, used;
    uint32_t settled_at; // `passed`
    uint32_t
        code_changes; // guest->memory.changes, when the transitions were last known to be right
    Passage kept[LIMIT_DIAGRAM_ROWS]; // for `passages`, when their transitions are forgotten
    // Up to date after pipeline_settle.
    struct {
        uint64_t instructions, paired, foreign;
        uint64_t stalls[STALL_COUNT];
    } total;
    Sites sites;
} Pipeline;

// Starts observing the guest. NULL if its arena is full.
Pipeline *pipeline_attach(Guest *guest, const TimingSettings *settings);
void pipeline_detach(Pipeline *pipeline, Guest *guest);

// Back to cycle 0, with cold caches and predictors.
void pipeline_clear(Pipeline *pipeline);

void pipeline_settle(Pipeline *pipeline);

// instructions - paired + stalls + fill
uint64_t pipeline_cycles(const Pipeline *pipeline);
uint64_t pipeline_stalls(const Pipeline *pipeline);
uint32_t pipeline_fill(const Pipeline *pipeline);
