// Running jobs in the foreground, beyond what session.h offers other features.
#pragma once

#include "apps/session/session.h"

// Waits for a background job, with the console. Returns 0 or an ExitStatus.
int run_job(uint16_t job);

// The firmware's own instructions during session_run, under `option count`.
uint64_t run_firmware_instructions(void);

// Starts the clocks and counts again, for a new guest.
void run_reset(void);
