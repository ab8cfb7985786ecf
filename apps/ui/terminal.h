// The console as guests see it: a line discipline for their input, and a way out for their output.
#pragma once

#include "apps/vm/port.h"

#include <stdbool.h>

// As port_read and port_write, for the foreground.
int32_t terminal_read(uint8_t *bytes, size_t size, InputMode mode);
void terminal_write(int descriptor, const uint8_t *bytes, size_t size);

bool terminal_has_input(void);

// Whether a guest has stopped in the middle of a line since the last call.
bool terminal_take_begun_line(void);
