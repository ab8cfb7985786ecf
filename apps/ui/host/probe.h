// What the host's commands for looking at a guest share.
#pragma once

#include "apps/vm/guest.h"

// An expression of numbers, labels and integer registers. False after saying why.
bool probe_evaluate(Guest *guest, const char *text, uint32_t *value);

// Turns pairs of hexadecimal digits into bytes, in place. Returns how many.
size_t probe_unhex(char *text);
