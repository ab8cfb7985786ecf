// Branch prediction: which branches and jumps cost a penalty.
#pragma once

#include "apps/analysis/timing/hot.h"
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

typedef struct PredictorSettings {
    uint8_t kind; // Prediction
    uint8_t penalty, jump_penalty;
    // The size of the target buffer, which comes with a stack of two return addresses. Without
    // one, every jump pays its penalty, and a branch needs only its direction to be right.
    uint8_t targets;
    uint16_t entries; // of the history table; a power of two
} PredictorSettings;

typedef struct Target {
    uint32_t pc, target;
} Target;

typedef struct Predictor {
    PredictorSettings settings;
    uint8_t *history;
    Target *targets;
    uint32_t returns[2]; // the latest first
    // For PREDICT_LOOP: the branch to predict, and the word at which fetching last started afresh.
    // The core only looks for that branch in the words that follow.
    uint32_t loop, refetched;
    Counter branches, mispredicted;
} Predictor;

// False if the arena is full.
bool predictor_init(Predictor *predictor, Arena *arena);
void predictor_clear(Predictor *predictor);

enum { NOWHERE = 1 }; // no instruction has an odd address
enum { STRONGLY_NOT_TAKEN, WEAKLY_NOT_TAKEN, WEAKLY_TAKEN, STRONGLY_TAKEN };

// Gives the guess, then learns the outcome.
INLINE bool guess_direction(Predictor *predictor, const Step *step, bool taken) {
    Prediction kind = predictor->settings.kind;
    bool backward = step->insn.imm <= 0;
    if (kind == PREDICT_TWO_BIT || kind == PREDICT_ONE_BIT) {
        uint8_t *history = &predictor->history[step->pc / 4 & (predictor->settings.entries - 1)];
        unsigned old = *history;
        if (kind == PREDICT_ONE_BIT)
            *history = taken ? WEAKLY_TAKEN : WEAKLY_NOT_TAKEN;
        else if (old != (taken ? STRONGLY_TAKEN : STRONGLY_NOT_TAKEN))
            *history = taken ? old + 1 : old - 1;
        return old >= WEAKLY_TAKEN;
    }
    if (kind == PREDICT_LOOP) {
        bool guess = predictor->loop == step->pc && predictor->refetched != (step->pc & ~3u);
        if (guess || (taken && backward))
            predictor->loop = taken ? step->pc : NOWHERE;
        if (taken)
            predictor->refetched = NOWHERE;
        return guess;
    }
    return kind == PREDICT_STATIC ? backward : kind == PREDICT_TAKEN;
}

INLINE Target *target_entry(const Predictor *predictor, uint32_t pc) {
    return &predictor->targets[pc / 4 % predictor->settings.targets];
}

// Learns from a branch that went on to `next`, and gives the cycles lost.
INLINE uint32_t predictor_branch(Predictor *predictor, const Step *step, uint32_t next) {
    bool taken = next != step->pc + step->insn.size;
    bool guess = guess_direction(predictor, step, taken);
    if (predictor->settings.targets) {
        Target *entry = target_entry(predictor, step->pc);
        guess &= entry->pc == step->pc;
        if (taken)
            *entry = (Target){step->pc, next};
    }
    count_one(&predictor->branches);
    if (guess == taken)
        return 0;
    count_one(&predictor->mispredicted);
    predictor->refetched = next & ~3u;
    return predictor->settings.penalty;
}

INLINE bool is_link(unsigned reg) {
    return reg == REG_RA || reg == REG_T0;
}

INLINE uint32_t guess_target(Predictor *predictor, const Step *step, uint32_t next) {
    uint32_t *returns = predictor->returns;
    if (is_link(step->insn.rs1) && !step->insn.rd) {
        uint32_t guess = returns[0];
        returns[0] = returns[1];
        returns[1] = NOWHERE;
        return guess;
    }
    if (is_link(step->insn.rd)) {
        returns[1] = returns[0];
        returns[0] = step->pc + step->insn.size;
    }
    Target *entry = target_entry(predictor, step->pc);
    uint32_t guess = entry->pc == step->pc ? entry->target : NOWHERE;
    *entry = (Target){step->pc, next};
    return guess;
}

// The same for a jump.
INLINE uint32_t predictor_jump(Predictor *predictor, const Step *step, uint32_t next) {
    predictor->refetched = next & ~3u;
    bool foreseen = predictor->settings.targets && guess_target(predictor, step, next) == next;
    return foreseen ? 0 : predictor->settings.jump_penalty;
}
