// A plain run keeps no record. To look into its past, the program is run again from its start to
// the same instruction, with the same input and without output.
#pragma once

#include "apps/vm/guest.h"

#define REPLAY_ALL UINT64_MAX

// Why this guest's run would not repeat, as the end of a sentence; or NULL.
const char *replay_obstacle(const Guest *guest);

// Replaces the session's guest, with the debugger on for the last `recorded` instructions. There
// must be no obstacle. Gives NULL, or what went wrong: the guest is then elsewhere, or gone.
const char *replay(uint64_t recorded);

// For a command: says what happens and what fails. `remedy` is the setting that avoids a replay.
int replay_aloud(const Guest *guest, uint64_t recorded, const char *remedy);
