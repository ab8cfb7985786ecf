// Sets up a branch predictor. Its guesses are in the header, to be inlined.
#include "apps/analysis/timing/predictor.h"

#include <string.h>

const char *const prediction_names[] = {"off",     "not-taken", "taken", "static",
                                        "one-bit", "two-bit",   "loop",  NULL};

static size_t history_size(const PredictorSettings *settings) {
    bool learns = settings->kind == PREDICT_ONE_BIT || settings->kind == PREDICT_TWO_BIT;
    return learns ? settings->entries : 0;
}

bool predictor_init(Predictor *predictor, Arena *arena) {
    predictor->history = arena_alloc(arena, history_size(&predictor->settings));
    predictor->targets = arena_alloc(arena, predictor->settings.targets * sizeof(Target));
    return predictor->history && predictor->targets;
}

void predictor_clear(Predictor *predictor) {
    memset(predictor->history, WEAKLY_NOT_TAKEN, history_size(&predictor->settings));
    memset(predictor->targets, NOWHERE, predictor->settings.targets * sizeof(Target));
    memset(predictor->returns, NOWHERE, sizeof predictor->returns);
    predictor->loop = predictor->refetched = NOWHERE;
    predictor->branches = predictor->mispredicted = (Counter){0};
}
