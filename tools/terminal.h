// The user's terminal: single keys, and Ctrl-C.
#pragma once

#include <stdbool.h>

// Whether a person is typing, and sees what is written to `descriptor`.
bool terminal_is_interactive(int descriptor);

// Passes keys on at once and unechoed, until the process ends. The board echoes and edits.
void terminal_make_raw(void);

// Makes Ctrl-C stop the board's command rather than this process. With `once`, a second one kills.
void terminal_forward_interrupts(bool once);
bool terminal_was_interrupted(void);
