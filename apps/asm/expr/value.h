// Values, and reading them from numbers, characters and expressions. All of this works for the
// debugger too, which has a Parser but no Assembler.
#pragma once

#include "apps/asm/read/parser.h"

// A value may not be known when it is read. It is `number`, plus the value of `symbol` once that is
// defined, or plus the address of `section` once that is placed. With neither, it is known.
struct Value {
    int64_t number;
    Symbol *symbol;
    uint16_t section;
    bool is_address; // it came from a label
    bool in_formula; // it is computed by the steps that asm_compile has made so far
};

typedef struct Operator {
    char text[5];       // punctuation, longest first, or a word in any case; "" ends a table
    uint8_t precedence; // from 1; higher binds tighter
    uint8_t operation;  // Calc
} Operator;

extern const Operator gnu_operators[];

// literal.c
bool parse_number(Parser *parser, Span text, int64_t *number);
bool parse_character(Parser *parser, int64_t *number);
bool parse_float(Parser *parser, bool is_double, bool round_twice, uint64_t *bits);

// Decodes the escape at *cursor, just past its backslash. Returns how many bytes it stands for, or
// 0. Octal and \x count as escapes only with `c_escapes`.
int decode_escape(Parser *parser, const char **cursor, bool c_escapes, uint8_t bytes[3]);

// expression.c
bool parse_expression(Parser *parser, Value *value);
bool parse_constant(Parser *parser, int64_t low, int64_t high, int64_t *number); // must be known
bool name_value(Parser *parser, Span name, Value *value);
bool name_is_defined(Parser *parser, Span name);
bool is_digit_name(const Parser *parser, Span text); // a TOKEN_NUMBER such as `2nd`, where allowed

// *left = *left OPERATION *right, now or as soon as both are known.
bool value_combine(Parser *parser, Calc operation, Value *left, const Value *right);

// Combines all but the numbers, if the unknown parts allow: `end - start` in one section is known.
bool value_fold(Calc operation, Value *left, const Value *right);

// context.c. Adds a step to the formula being compiled; `value` then stands for its result.
bool formula_add(Parser *parser, FormulaKind kind, Calc operation, int64_t operand, Value *value);

static inline bool value_is_known(const Value *value) {
    return !value->symbol && !value->section;
}

// Whether only the low word matters: the high one is all zeros or all ones.
static inline bool fits_word(int64_t number) {
    uint32_t high = (uint32_t)((uint64_t)number >> 32);
    return high == 0 || high == UINT32_MAX;
}
