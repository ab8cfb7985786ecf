// Timing as a tool of the session: what is to be modelled, and the pipeline of the present guest.
#pragma once

#include "apps/analysis/timing/pipeline.h"

// What is left unset follows the model.
typedef struct PredictorWish {
    bool has_kind, has_penalty;
    uint8_t kind, penalty;
    uint16_t entries; // or 0
} PredictorWish;

typedef struct TimingChoice {
    const Model *model; // NULL while timing is off
    PredictorWish predictor;
    CacheSettings icache, dcache;
} TimingChoice;

// Call timing_apply after changing it.
TimingChoice *timing_choice(void);

// A guest that is under way is timed afresh from its next instruction. False after a diagnostic.
bool timing_apply(void);

PredictorSettings timing_predictor(const Model *model, PredictorWish wish);

// The guest's pipeline with its totals up to date, or NULL.
const Pipeline *timing_pipeline(void);

// Call before code may be changed from outside.
void timing_forget_code(void);

// A model cannot run backwards, so it counts afresh from where history has moved the guest.
void timing_rewound(void);
