// Branch prediction: which branches and jumps cost a penalty.
#pragma once

#include "apps/analysis/timing/counter.h"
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
INLINE bool guess_direction(Predictor *predictor, const Insn *insn, uint32_t pc, bool taken) {
    Prediction kind = predictor->settings.kind;
    bool backward = insn->imm <= 0;
    if (kind == PREDICT_TWO_BIT || kind == PREDICT_ONE_BIT) {
        uint8_t *history = &predictor->history[pc / 4 & (predictor->settings.entries - 1)];
        unsigned old = *history;
        if (kind == PREDICT_ONE_BIT)
            *history = taken ? WEAKLY_TAKEN : WEAKLY_NOT_TAKEN;
        else if (old != (taken ? STRONGLY_TAKEN : STRONGLY_NOT_TAKEN))
            *history = taken ? old + 1 : old - 1;
        return old >= WEAKLY_TAKEN;
    }
    if (kind == PREDICT_LOOP) {
        bool guess = predictor->loop == pc && predictor->refetched != (pc & ~3u);
        if (guess || (taken && backward))
            predictor->loop = taken ? pc : NOWHERE;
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
INLINE uint32_t predictor_branch(Predictor *predictor, const Insn *insn, uint32_t pc,
                                 uint32_t next) {
    bool taken = next != pc + insn->size;
    bool guess = guess_direction(predictor, insn, pc, taken);
    if (predictor->settings.targets) {
        Target *entry = target_entry(predictor, pc);
        guess &= entry->pc == pc;
        if (taken)
            *entry = (Target){pc, next};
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

INLINE uint32_t guess_target(Predictor *predictor, const Insn *insn, uint32_t pc, uint32_t next) {
    uint32_t *returns = predictor->returns;
    if (is_link(insn->rs1) && !insn->rd) {
        uint32_t guess = returns[0];
        returns[0] = returns[1];
        returns[1] = NOWHERE;
        return guess;
    }
    if (is_link(insn->rd)) {
        returns[1] = returns[0];
        returns[0] = pc + insn->size;
    }
    Target *entry = target_entry(predictor, pc);
    uint32_t guess = entry->pc == pc ? entry->target : NOWHERE;
    *entry = (Target){pc, next};
    return guess;
}

// The same for a jump.
INLINE uint32_t predictor_jump(Predictor *predictor, const Insn *insn, uint32_t pc, uint32_t next) {
    predictor->refetched = next & ~3u;
    bool foreseen = predictor->settings.targets && guess_target(predictor, insn, pc, next) == next;
    return foreseen ? 0 : predictor->settings.jump_penalty;
}
