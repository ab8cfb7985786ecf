// The arithmetic of expressions, and expressions compiled to be computed many times, such as a
// breakpoint's condition. Nothing here writes a global, so the sandbox may use it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The operations named 32 work on unsigned words; the others on signed 64-bit numbers, as in GNU
// as. A comparison gives -1 for true.
// clang-format off
typedef enum {
    CALC_ADD, CALC_SUBTRACT, CALC_MULTIPLY, CALC_DIVIDE, CALC_REMAINDER, CALC_SHIFT_LEFT, CALC_SHIFT_RIGHT,
    CALC_AND, CALC_OR, CALC_XOR, CALC_OR_NOT, CALC_BOTH, CALC_EITHER, CALC_NEITHER,
    CALC_EQUAL, CALC_UNEQUAL, CALC_LESS, CALC_LESS_EQUAL, CALC_GREATER, CALC_GREATER_EQUAL,
    CALC_DIVIDE32, CALC_REMAINDER32, CALC_SHIFT_RIGHT32, CALC_TOP_BIT32,
    CALC_LESS32, CALC_LESS_EQUAL32, CALC_GREATER32, CALC_GREATER_EQUAL32,
} Calc;
// clang-format on

// *left = *left OPERATION right. With `wraps`, operands and result are signed 32-bit numbers.
// False for a division by zero.
bool calc_apply(Calc operation, bool wraps, int64_t *left, int64_t right);

// A formula is a list of steps that work on a stack. `*(sp + 8) == 5` is: VARIABLE sp,
// CONSTANT_RIGHT + 8, LOAD, CONSTANT_RIGHT == 5, END.
typedef enum {
    FORMULA_END,            // the result is on top
    FORMULA_CONSTANT,       // pushes the operand
    FORMULA_VARIABLE,       // pushes the variable whose id is the operand
    FORMULA_LOAD,           // top = the word at that address
    FORMULA_CONSTANT_RIGHT, // top = top OPERATION operand
    FORMULA_CONSTANT_LEFT,  // top = operand OPERATION top
    FORMULA_COMBINE,        // replaces the top two by lower OPERATION top
} FormulaKind;

enum { FORMULA_DEPTH = 16 }; // of the stack

typedef struct FormulaStep {
    int32_t operand;
    uint8_t kind, operation; // FormulaKind, Calc
} FormulaStep;

typedef struct FormulaInputs {
    uint32_t (*variable)(void *user, uint32_t id);
    bool (*load)(void *user, uint32_t address, uint32_t *value);
    void *user;
} FormulaInputs;
