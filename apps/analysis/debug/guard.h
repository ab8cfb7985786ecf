// A guard is a comparison in a breakpoint's condition, in a form that takes a few instructions to
// test. The condition cannot hold unless one of its guards does, so most hits never reach the
// formula. `A && B` needs only the guards of A, and `A || B` those of both.
#pragma once

#include "apps/program/formula.h"
#include "kernel/facts.h"

enum { ACCEPT_LESS = 1, ACCEPT_EQUAL = 2, ACCEPT_GREATER = 4 };
enum { MOST_GUARDS = BOARD_FAVOURS_SIZE ? 0 : 6 };

// side = ["*"] (register + offset) [("&" | "%" | "+" | "-") operand]
typedef struct Side {
    uint32_t offset;
    int32_t operand;
    uint8_t reg;       // an integer register; x0 for a constant
    uint8_t operation; // CALC_AND, CALC_REMAINDER or CALC_ADD
    bool loads;
    bool is_plain; // it is the register and the offset alone
} Side;

typedef struct Guard {
    Side left, right;
    uint8_t accepts; // the outcomes of comparing the two that it lets through
} Guard;

typedef struct Guards {
    uint32_t count; // 0 if the condition has to be worked out at every hit
    Guard each[MOST_GUARDS];
} Guards;

void guards_find(Guards *guards, const FormulaStep *steps);

static inline int32_t side_finish(const Side *side, int32_t value) {
    if (side->operation == CALC_ADD)
        return (int32_t)((uint32_t)value + (uint32_t)side->operand);
    return side->operation == CALC_AND ? value & side->operand : value % side->operand;
}

static inline bool guard_accepts(const Guard *guard, int32_t left, int32_t right) {
    if (left == right)
        return guard->accepts & ACCEPT_EQUAL;
    return guard->accepts & (left < right ? ACCEPT_LESS : ACCEPT_GREATER);
}
