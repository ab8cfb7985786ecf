// A source of characters with one of look-ahead, for scanf and strtod.
#pragma once

#include "sdk/libc/stream.h"

typedef struct Scanner {
    FILE *stream; // or NULL, and then they come from `text`
    const char *text;
    int taken;
    int room;     // how many more the field may take
    int accepted; // `taken` at the last place where a number could have ended
} Scanner;

// EOF at the end of the input, or of the field.
int __scanner_peek(Scanner *in);
void __scanner_take(Scanner *in);

// Takes the next character if it is this one, in either case.
bool __scanner_accept(Scanner *in, char lower_case);

// Takes a sign if there is one, and tells whether it was a minus.
bool __scanner_sign(Scanner *in);

// Takes a digit and gives its value, or gives -1.
int __scanner_digit(Scanner *in, int base);
void __scanner_skip_spaces(Scanner *in);

// Takes any spaces, a sign and decimal digits. False if there is no digit.
bool __scan_decimal(Scanner *in, uint64_t *value);

// Reads a number as strtod does, and gives the bits of the nearest float or double.
bool __scan_float(Scanner *in, bool is_double, uint64_t *bits);

static inline bool is_space(int character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
}
