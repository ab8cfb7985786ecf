// Follows a guest through the engine of issue.h, and keeps the totals. It lives in the arena and
// runs in the sandbox.
//
// A loop runs the same instructions from the same state again and again, so the engine's answers
// are remembered as transitions. One stands for a stretch: instructions that follow each other in
// memory, of which only the last has an Outcome. So most instructions cost nothing here, and a
// taken branch costs a comparison and a count. Settling replays each counted stretch once, to share
// out its cycles.
#pragma once

#include "apps/analysis/timing/cache.h"
#include "apps/analysis/timing/sites.h"
#include "kernel/limits.h"

typedef struct TimingSettings {
    const Model *model;
    PredictorSettings predictor;
    CacheSettings icache, dcache;
} TimingSettings;

// The instructions from `start` up to `end`. An empty one is the entry into a trap handler.
typedef struct Stretch {
    uint32_t start, end;
    Outcome outcome;
} Stretch;

typedef struct Transition {
    struct Transition *next[2]; // those that followed it lately; never NULL
    Stretch stretch;
    uint32_t runs; // not yet in the totals
    int32_t stall_cycles;
    const Flight *before;              // that of an earlier transition
    struct Transition *bucket, *chain; // of the hash table
    Flight after;
} Transition;

typedef struct Pipeline {
    Observer observer;
    const Guest *guest;
    const Model *model;
    Transition *last;
    uint32_t start;        // of the stretch under way, or NOWHERE outside the quick loop
    uint32_t recent_count; // transitions since the last settling; the latest are in `recent`
    Predictor predictor;
    CacheModel icache, dcache;
    Transition *recent[LIMIT_DIAGRAM_ROWS];
    Transition *transitions;
    uint32_t capacity, used;
    // Up to date after pipeline_settle.
    uint32_t passed; // the latest instruction is at passages[(passed - 1) % LIMIT_DIAGRAM_ROWS]
    Passage passages[LIMIT_DIAGRAM_ROWS];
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

// Settles, and forgets the transitions. Call it before the guest's code is changed.
void pipeline_forget(Pipeline *pipeline);

// The transition for a stretch from the present state, which may have to be worked out.
Transition *pipeline_find(Pipeline *pipeline, uint32_t start, uint32_t end, Outcome outcome);

// follow.c: sets the observer's hooks.
void pipeline_follow(Pipeline *pipeline);

// instructions - paired + stalls + fill
uint64_t pipeline_cycles(const Pipeline *pipeline);
uint64_t pipeline_stalls(const Pipeline *pipeline);
uint32_t pipeline_fill(const Pipeline *pipeline);
