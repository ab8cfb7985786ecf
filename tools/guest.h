// The registers and memory of the board's guest. False if the board refused or the link is lost.
#pragma once

#include "tools/link/link.h"

// A register, a CSR or an expression. `as_float`, if not NULL, gains a float register's text.
bool guest_value(Link *link, const char *expression, uint64_t *value, Text *as_float);
bool guest_set_register(Link *link, const char *name, uint64_t value);

// `bytes` comes back short if the range runs into unmapped memory.
bool guest_get_memory(Link *link, uint32_t address, uint32_t size, Text *bytes);

// `command` is "poke", or "query write" for a change that going back can undo.
bool guest_write(Link *link, const char *command, uint32_t address, const Text *bytes);
