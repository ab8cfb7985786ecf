// The panel: the guest's devices as a person sees and works them. It runs outside the sandbox.
#pragma once

#include "apps/vm/guest.h"

// Lines are UTF-8, one column a character, and may hold ANSI colour sequences, which each line
// resets. They are written to stdout, because a line of the bitmap is too long for a small stack.

// How many lines the devices in use take when given at most that much room; 0 if none is in use.
unsigned panel_height(const Guest *guest, unsigned columns, unsigned rows);

// Prints one of those lines at the cursor, without a line end. Returns its width in columns.
unsigned panel_print_line(const Guest *guest, unsigned columns, unsigned rows, unsigned line);

// While set, the caller draws the devices, and the panel does not.
void panel_embed(bool embedded);

// While on, changes of the devices are emitted as EVENT_DEVICE, from the next run on.
void panel_send_events(bool on);

// Serves port_pins: drives the board's pins that stand behind the guest's, and returns their
// levels.
uint32_t panel_pins(uint32_t outputs, uint32_t levels);
