#include "apps/timing/predictor.h"

#include <string.h>

enum { NOWHERE = 1 }; // no instruction has an odd address
enum { STRONGLY_NOT_TAKEN, WEAKLY_NOT_TAKEN, WEAKLY_TAKEN, STRONGLY_TAKEN };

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
    predictor->loop = NOWHERE;
    predictor->branches = predictor->mispredicted = 0;
}

// Gives the guess, then learns the outcome.
static bool guess_direction(Predictor *predictor, const Step *step, bool taken) {
    uint32_t index = step->pc / 4 & (predictor->settings.entries - 1);
    bool backward = step->insn.imm <= 0, guess;
    switch (predictor->settings.kind) {
    case PREDICT_ONE_BIT:
        guess = predictor->history[index] >= WEAKLY_TAKEN;
        predictor->history[index] = taken ? WEAKLY_TAKEN : WEAKLY_NOT_TAKEN;
        return guess;
    case PREDICT_TWO_BIT:
        guess = predictor->history[index] >= WEAKLY_TAKEN;
        if (predictor->history[index] != (taken ? STRONGLY_TAKEN : STRONGLY_NOT_TAKEN))
            predictor->history[index] += taken ? 1 : -1;
        return guess;
    case PREDICT_LOOP:
        guess = predictor->loop == step->pc;
        if (guess || (taken && backward))
            predictor->loop = taken ? step->pc : NOWHERE;
        return guess;
    case PREDICT_STATIC: return backward;
    default: return predictor->settings.kind == PREDICT_TAKEN;
    }
}

static Target *target_entry(const Predictor *predictor, uint32_t pc) {
    return &predictor->targets[pc / 4 % predictor->settings.targets];
}

uint32_t predictor_branch(Predictor *predictor, const Step *step, uint32_t next) {
    bool taken = next != step->pc + step->insn.size;
    bool guess = guess_direction(predictor, step, taken);
    if (predictor->settings.targets) {
        Target *entry = target_entry(predictor, step->pc);
        guess &= entry->pc == step->pc;
        if (taken)
            *entry = (Target){step->pc, next};
    }
    predictor->branches++;
    if (guess == taken)
        return 0;
    predictor->mispredicted++;
    return predictor->settings.penalty;
}

static bool is_link(unsigned reg) {
    return reg == REG_RA || reg == REG_T0;
}

static uint32_t guess_target(Predictor *predictor, const Step *step, uint32_t next) {
    uint32_t *returns = predictor->returns;
    if (predictor->settings.returns && is_link(step->insn.rs1) && !step->insn.rd) {
        uint32_t guess = returns[0];
        for (unsigned i = 0; i < predictor->settings.returns; i++)
            returns[i] = i + 1 < predictor->settings.returns ? returns[i + 1] : NOWHERE;
        return guess;
    }
    for (unsigned i = predictor->settings.returns; is_link(step->insn.rd) && i-- > 0;)
        returns[i] = i ? returns[i - 1] : step->pc + step->insn.size;
    Target *entry = target_entry(predictor, step->pc);
    uint32_t guess = entry->pc == step->pc ? entry->target : NOWHERE;
    *entry = (Target){step->pc, next};
    return guess;
}

uint32_t predictor_jump(Predictor *predictor, const Step *step, uint32_t next) {
    bool foreseen = predictor->settings.targets && guess_target(predictor, step, next) == next;
    return foreseen ? 0 : predictor->settings.jump_penalty;
}
