// Branch prediction: which branches and jumps cost a penalty.
#pragma once

#include "apps/vm/guest.h"

typedef enum {
    PREDICT_OFF, // branches and jumps cost nothing
    PREDICT_NOT_TAKEN,
    PREDICT_TAKEN,
    PREDICT_STATIC, // taken if backward
    PREDICT_ONE_BIT,
    PREDICT_TWO_BIT,
    PREDICT_LOOP, // only the last backward branch that was taken, until it falls through
} Prediction;

extern const char *const prediction_names[]; // NULL ends the list

enum { PREDICTOR_MAX_RETURNS = 2 };

typedef struct PredictorSettings {
    uint8_t kind; // Prediction
    uint8_t penalty, jump_penalty;
    // The sizes of the target buffer and the return stack. Without a target buffer, every jump
    // pays its penalty, and a branch needs only its direction to be right.
    uint8_t targets, returns;
    uint16_t entries; // of the history table; a power of two
} PredictorSettings;

typedef struct Target {
    uint32_t pc, target;
} Target;

typedef struct Predictor {
    PredictorSettings settings;
    uint8_t *history;
    Target *targets;
    uint32_t returns[PREDICTOR_MAX_RETURNS]; // the latest first
    uint32_t loop;
    uint64_t branches, mispredicted;
} Predictor;

// False if the arena is full.
bool predictor_init(Predictor *predictor, Arena *arena);
void predictor_clear(Predictor *predictor);

// Each learns from an instruction that went on to `next`, and gives the cycles lost.
uint32_t predictor_branch(Predictor *predictor, const Step *step, uint32_t next);
uint32_t predictor_jump(Predictor *predictor, const Step *step, uint32_t next);
