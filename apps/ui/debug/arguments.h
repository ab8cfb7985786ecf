// What the user types for a value or a place. Each function says why when it gives false.
#pragma once

#include "apps/analysis/debug/expression.h"
#include "apps/ui/shell.h"

// Prints an error, and is false.
#define REFUSE(...) (shell_fail(__VA_ARGS__), false)

// An expression or `offset(register)` in the machine's terms, as an address of the guest.
bool parse_address(const Guest *guest, char *text, uint32_t *address);

// LINE or FILE:LINE. Silent: false if the text is neither.
bool parse_line(const Program *program, const char *text, SourceLine *line);

// A line, a C line such as crash.c:3, or an address in code.
bool parse_code_address(const Guest *guest, char *text, uint32_t *address);

// A register, pc, a CSR, or else `size` bytes of memory at an address that may start with *.
bool parse_place(const Guest *guest, char *text, unsigned size, Place *place);

// Cuts a last word that is in a list ending with NULL off the text. Gives its index, or -1.
int split_keyword(char *text, const char *const *keywords);

// Cuts a last `byte`, `half`, `word` or `double` off the text, and gives the size that is meant.
unsigned split_width(const Guest *guest, char *text);

// A count that may be left out.
bool parse_count(const char *text, uint32_t fallback, uint32_t *count);
