// The shell's two ways in: a person at the prompt, and the host command.
#pragma once

#include "apps/ui/prompt/line.h"

// The host's commands use its line too.
extern LineEditor prompt_line;

// Greets, runs the power-on file, and serves the terminal and any host for ever.
void shell_main(void);

// Reads lines until the input ends, or until a host attaches or leaves. Returns 0, or the status of
// the first command that failed.
int prompt_loop(void);
