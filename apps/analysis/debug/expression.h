// What the user types for a value or a place. Each function says why when it gives false.
#pragma once

#include "apps/asm/asm.h"
#include "apps/ui/shell.h"

// Prints an error, and is false.
#define REFUSE(...) (shell_fail(__VA_ARGS__), false)

// An expression over registers, CSRs, pc, symbols and memory (*address).
bool evaluate(const Guest *guest, const char *text, uint32_t *value);
bool evaluate_quietly(const Guest *guest, const char *text, uint32_t *value);

// Whether it could be worked out, given memory at the addresses that it loads from.
bool expression_is_valid(const Guest *guest, const char *text);

// An expression or `offset(register)` in the machine's terms, as an address of the guest.
bool evaluate_address(const Guest *guest, char *text, uint32_t *address);

// LINE or FILE:LINE. Silent: false if the text is neither.
bool parse_line(const Program *program, const char *text, SourceLine *line);

// A line, or an address in code.
bool evaluate_code_address(const Guest *guest, char *text, uint32_t *address);

// Cuts a last word that is in a list ending with NULL off the text. Gives its index, or -1.
int split_keyword(char *text, const char *const *keywords);

// Cuts a last `byte`, `half`, `word` or `double` off the text, and gives the size that is meant.
unsigned split_width(const Guest *guest, char *text);

// A count that may be left out.
bool parse_count(const char *text, uint32_t fallback, uint32_t *count);

int fail_unmapped(const Guest *guest, uint32_t address);

// For one instruction at the guest's pc, or with no guest at address 0.
AsmContext instruction_context(const Guest *guest);
