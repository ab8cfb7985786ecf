// Reads the words of `predictor`, `icache` and `dcache`. Each gives a status, after saying what is
// wrong, and changes the settings only if nothing is.
#pragma once

#include "apps/analysis/timing/pipeline.h"

// What is left unset follows the model.
typedef struct PredictorWish {
    bool has_kind, has_penalty;
    uint8_t kind, penalty;
    uint16_t entries; // or 0
} PredictorWish;

int settings_read_predictor(char *words, PredictorWish *wish);
PredictorSettings settings_predictor(const Model *model, PredictorWish wish);

int settings_read_cache(char *words, bool writable, CacheSettings *settings);
