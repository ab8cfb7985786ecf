// Reads the words of `predictor`, `icache` and `dcache`. Each gives a status, after saying what is
// wrong, and changes the settings only if nothing is.
#pragma once

#include "apps/analysis/timing/timing.h"

int settings_read_predictor(char *words, PredictorWish *wish);

int settings_read_cache(char *words, bool writable, CacheSettings *settings);
