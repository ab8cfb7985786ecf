// A guard is the first comparison of a breakpoint's condition, in a form that takes a few
// instructions to test: `[*](register + offset) RELATION register + constant`. The whole condition
// cannot hold unless its guard does, so most hits never reach the formula.
#pragma once

#include "apps/program/formula.h"

enum { ACCEPT_LESS = 1, ACCEPT_EQUAL = 2, ACCEPT_GREATER = 4, ACCEPT_ALL = 7 };

typedef struct Guard {
    uint32_t offset, constant;
    uint8_t left, right; // integer registers; x0 where there is none
    uint8_t accepts;     // the outcomes of comparing the two sides that it lets through
    bool loads;
} Guard;

// One that accepts all, if the formula does not start with such a comparison.
Guard guard_of(const FormulaStep *steps);

static inline bool guard_accepts(const Guard *guard, int32_t left, int32_t right) {
    if (left == right)
        return guard->accepts & ACCEPT_EQUAL;
    return guard->accepts & (left < right ? ACCEPT_LESS : ACCEPT_GREATER);
}
