// Finds the guards among the steps of a compiled condition.
#include "apps/analysis/debug/guard.h"

#include "apps/isa/isa.h"

#include <stddef.h>

static bool is_register(const FormulaStep *step) {
    return step->kind == FORMULA_VARIABLE && (uint32_t)step->operand < REG_F0;
}

// Takes a step that adds or subtracts a constant, if there is one.
static const FormulaStep *take_offset(const FormulaStep *step, uint32_t *offset) {
    if (step->kind != FORMULA_CONSTANT_RIGHT ||
        (step->operation != CALC_ADD && step->operation != CALC_SUBTRACT))
        return step;
    *offset += step->operation == CALC_ADD ? (uint32_t)step->operand : -(uint32_t)step->operand;
    return step + 1;
}

static const FormulaStep *take_side(const FormulaStep *step, Side *side) {
    *side = (Side){.operation = CALC_ADD};
    if (is_register(step))
        side->reg = (uint8_t)step->operand;
    else if (step->kind == FORMULA_CONSTANT)
        side->offset = (uint32_t)step->operand;
    else
        return NULL;
    const FormulaStep *rest = step = take_offset(step + 1, &side->offset);
    side->loads = step->kind == FORMULA_LOAD;
    if (side->loads)
        step++;
    if (step->kind == FORMULA_CONSTANT_RIGHT &&
        (step->operation == CALC_AND || (step->operation == CALC_REMAINDER && step->operand > 0))) {
        side->operation = step->operation;
        side->operand = step++->operand;
    } else {
        step = take_offset(step, (uint32_t *)&side->operand);
    }
    side->is_plain = step == rest;
    return step;
}

static uint8_t outcomes_accepted(Calc relation) {
    switch (relation) {
    case CALC_EQUAL: return ACCEPT_EQUAL;
    case CALC_UNEQUAL: return ACCEPT_LESS | ACCEPT_GREATER;
    case CALC_LESS: return ACCEPT_LESS;
    case CALC_LESS_EQUAL: return ACCEPT_LESS | ACCEPT_EQUAL;
    case CALC_GREATER: return ACCEPT_GREATER;
    case CALC_GREATER_EQUAL: return ACCEPT_GREATER | ACCEPT_EQUAL;
    default: return 0;
    }
}

// comparison = side relation side. A constant side is part of the relation's own step.
static const FormulaStep *take_comparison(const FormulaStep *step, Guard *guard) {
    if (!(step = take_side(step, &guard->left)))
        return NULL;
    Side constant = {.offset = (uint32_t)step->operand, .is_plain = true};
    if (step->kind == FORMULA_CONSTANT_RIGHT) {
        guard->right = constant;
    } else if (step->kind == FORMULA_CONSTANT_LEFT) {
        guard->right = guard->left;
        guard->left = constant;
    } else if (!(step = take_side(step, &guard->right)) || step->kind != FORMULA_COMBINE) {
        return NULL;
    }
    guard->accepts = outcomes_accepted(step->operation);
    return guard->accepts ? step + 1 : NULL;
}

// The first of the steps that compute the value which is on top of the stack at `end`.
static const FormulaStep *start_of_value(const FormulaStep *end) {
    for (int wanted = 1; wanted > 0;) {
        end--;
        if (end->kind == FORMULA_CONSTANT || end->kind == FORMULA_VARIABLE)
            wanted--;
        else if (end->kind == FORMULA_COMBINE)
            wanted++;
    }
    return end;
}

// Adds the guards of the value that is complete at `end`. False if it has none.
static bool add_guards(Guards *guards, const FormulaStep *end) {
    const FormulaStep *last = end - 1;
    uint32_t count = guards->count;
    if (last->kind == FORMULA_COMBINE && last->operation == CALC_EITHER)
        return add_guards(guards, start_of_value(last)) && add_guards(guards, last);
    if (last->kind == FORMULA_COMBINE && last->operation == CALC_BOTH) {
        if (add_guards(guards, start_of_value(last)))
            return true;
        guards->count = count;
        return add_guards(guards, last);
    }
    Guard guard;
    if (count == MOST_GUARDS || take_comparison(start_of_value(end), &guard) != end)
        return false;
    guards->each[guards->count++] = guard;
    return true;
}

void guards_find(Guards *guards, const FormulaStep *steps) {
    while (steps->kind != FORMULA_END)
        steps++;
    guards->count = 0;
    if (!add_guards(guards, steps))
        guards->count = 0;
}
