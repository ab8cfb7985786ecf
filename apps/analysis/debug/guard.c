// Finds the guard among the steps of a compiled condition.
#include "apps/analysis/debug/guard.h"

#include "apps/isa/isa.h"

#include <stddef.h>

static bool is_register(const FormulaStep *step) {
    return step->kind == FORMULA_VARIABLE && (uint32_t)step->operand < REG_F0;
}

// side = (register | constant) [("+" | "-") constant] [load]
static const FormulaStep *take_left(const FormulaStep *step, Guard *guard) {
    if (is_register(step))
        guard->left = (uint8_t)step->operand;
    else if (step->kind == FORMULA_CONSTANT)
        guard->offset = (uint32_t)step->operand;
    else
        return NULL;
    step++;
    if (step->kind == FORMULA_CONSTANT_RIGHT && step->operation == CALC_ADD)
        guard->offset += (uint32_t)step++->operand;
    else if (step->kind == FORMULA_CONSTANT_RIGHT && step->operation == CALC_SUBTRACT)
        guard->offset -= (uint32_t)step++->operand;
    guard->loads = step->kind == FORMULA_LOAD;
    return guard->loads ? step + 1 : step;
}

static uint8_t outcomes_accepted(Calc relation) {
    switch (relation) {
    case CALC_EQUAL: return ACCEPT_EQUAL;
    case CALC_UNEQUAL: return ACCEPT_LESS | ACCEPT_GREATER;
    case CALC_LESS: return ACCEPT_LESS;
    case CALC_LESS_EQUAL: return ACCEPT_LESS | ACCEPT_EQUAL;
    case CALC_GREATER: return ACCEPT_GREATER;
    case CALC_GREATER_EQUAL: return ACCEPT_GREATER | ACCEPT_EQUAL;
    default: return ACCEPT_ALL;
    }
}

// comparison = side relation (register | constant)
static const FormulaStep *take_comparison(const FormulaStep *step, Guard *guard) {
    if (!(step = take_left(step, guard)))
        return NULL;
    if (is_register(step) && step[1].kind == FORMULA_COMBINE)
        guard->right = (uint8_t)step++->operand;
    else if (step->kind == FORMULA_CONSTANT_RIGHT)
        guard->constant = (uint32_t)step->operand;
    else
        return NULL;
    guard->accepts = outcomes_accepted(step->operation);
    return step + 1;
}

// Whether these steps do nothing to the value that is on the stack but && it with others.
static bool only_narrows(const FormulaStep *step) {
    for (unsigned above = 0; step->kind != FORMULA_END; step++) {
        if (step->kind == FORMULA_CONSTANT || step->kind == FORMULA_VARIABLE)
            above++;
        else if (above == 0 ||
                 (step->kind == FORMULA_COMBINE && --above == 0 && step->operation != CALC_BOTH))
            return false;
    }
    return true;
}

Guard guard_of(const FormulaStep *steps) {
    Guard guard = {0};
    const FormulaStep *rest = take_comparison(steps, &guard);
    return rest && only_narrows(rest) ? guard : (Guard){.accepts = ACCEPT_ALL};
}
