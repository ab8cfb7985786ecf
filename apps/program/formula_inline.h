// The arithmetic of expressions, and the stack machine that computes a compiled one. They are
// inline so that the compiler can build a caller's FormulaInputs into the loop.
#pragma once

#include "apps/program/formula.h"

static inline int64_t calc_truth(bool condition) {
    return condition ? -1 : 0;
}

// Dividing the most negative number by -1 would trap.
static inline __attribute__((always_inline)) int64_t calc_compute(Calc operation, int64_t left,
                                                                  int64_t right) {
    uint64_t a = left, b = right;
    uint32_t a32 = left, b32 = right;
    switch (operation) {
    case CALC_ADD: return a + b;
    case CALC_SUBTRACT: return a - b;
    case CALC_MULTIPLY: return a * b;
    case CALC_DIVIDE: return right == -1 ? (int64_t)-a : left / right;
    case CALC_REMAINDER: return right == -1 ? 0 : left % right;
    case CALC_SHIFT_LEFT: return b < 64 ? a << b : 0;
    case CALC_SHIFT_RIGHT: return b < 64 ? a >> b : 0;
    case CALC_AND: return a & b;
    case CALC_OR: return a | b;
    case CALC_XOR: return a ^ b;
    case CALC_OR_NOT: return a | ~b;
    case CALC_BOTH: return a && b;
    case CALC_EITHER: return a || b;
    case CALC_NEITHER: return !a && !b;
    case CALC_EQUAL: return calc_truth(a == b);
    case CALC_UNEQUAL: return calc_truth(a != b);
    case CALC_LESS: return calc_truth(left < right);
    case CALC_LESS_EQUAL: return calc_truth(left <= right);
    case CALC_GREATER: return calc_truth(left > right);
    case CALC_GREATER_EQUAL: return calc_truth(left >= right);
    case CALC_DIVIDE32: return a32 / b32;
    case CALC_REMAINDER32: return a32 % b32;
    case CALC_SHIFT_RIGHT32: return b32 < 32 ? a32 >> b32 : 0;
    case CALC_TOP_BIT32: return a32 ? 31 - __builtin_clz(a32) : -1;
    case CALC_LESS32: return calc_truth(a32 < b32);
    case CALC_LESS_EQUAL32: return calc_truth(a32 <= b32);
    case CALC_GREATER32: return calc_truth(a32 > b32);
    default: return calc_truth(a32 >= b32);
    }
}

static inline __attribute__((always_inline)) bool calc_apply_inline(Calc operation, bool wraps,
                                                                    int64_t *left, int64_t right) {
    if (wraps) {
        *left = (int32_t)*left;
        right = (int32_t)right;
    }
    if (((operation == CALC_DIVIDE || operation == CALC_REMAINDER) && !right) ||
        ((operation == CALC_DIVIDE32 || operation == CALC_REMAINDER32) && !(uint32_t)right))
        return false;
    *left = calc_compute(operation, *left, right);
    if (wraps)
        *left = (int32_t)*left;
    return true;
}

// Inlined with `wraps` known, the 64-bit arithmetic becomes single instructions.
static inline __attribute__((always_inline)) bool apply_to_words(Calc operation, uint32_t left,
                                                                 uint32_t right, uint32_t *result) {
    int64_t wide = (int32_t)left;
    bool computed = calc_apply_inline(operation, true, &wide, (int32_t)right);
    *result = (uint32_t)wide;
    return computed;
}

// Computes what asm_compile made. False if a load fails or it divides by zero.
static inline __attribute__((always_inline)) bool
formula_evaluate(const FormulaStep *steps, const FormulaInputs *inputs, uint32_t *value) {
    uint32_t stack[FORMULA_DEPTH], *unused = stack, top = 0;
    for (const FormulaStep *step = steps;; step++) {
        uint32_t left = top, right = (uint32_t)step->operand;
        switch (step->kind) {
        case FORMULA_END: *value = top; return true;
        case FORMULA_CONSTANT: *unused++ = top, top = right; continue;
        case FORMULA_VARIABLE:
            *unused++ = top, top = inputs->variable(inputs->user, right);
            continue;
        case FORMULA_LOAD:
            if (!inputs->load(inputs->user, top, value))
                return false;
            top = *value;
            continue;
        case FORMULA_CONSTANT_LEFT: left = right, right = top; break;
        case FORMULA_COMBINE: left = unused > stack ? *--unused : 0, right = top; break;
        default: break;
        }
        if (!apply_to_words(step->operation, left, right, &top))
            return false;
    }
}
