// The values that a case gives and expects; docs/reference/grading.md has their syntax.
#pragma once

#include "tools/text.h"

#include <stdint.h>

typedef enum {
    VALUE_INTEGER,
    VALUE_EXPRESSION, // only the board can work it out; its text is in `bytes`
    VALUE_FLOAT,
    VALUE_STRING, // `bytes` ends in a NUL of its own
    VALUE_ARRAY,
} ValueKind;

typedef struct Value {
    ValueKind kind;
    uint32_t integer;
    double real, tolerance;
    unsigned width; // of a float or of an array's elements, in bytes
    bool of_floats; // an array's elements
    Text bytes;     // as it lies in memory
} Value;

// Reads one value and the blanks and comma after it. Returns NULL, or what is wrong.
const char *value_parse(const char **cursor, Value *value);

// The bits of a float register that holds the value, and the value that such bits hold.
uint64_t value_float_bits(const Value *value);
double value_of_float_bits(uint64_t bits);

// Whether a number is the expected float, once that is rounded as it is, within its tolerance.
bool value_is_near(const Value *expected, double actual, bool single);

bool value_matches(const Value *expected, const Text *memory);

// Adds memory, shown in the notation of `like`.
void value_show(Text *out, const Value *like, const Text *memory);
