// A plain run keeps no record. To look into its past, the program is run again from its start to
// the same instruction, with the same input and without output.
#pragma once

#include "apps/analysis/debug/debug.h"

#define REPLAY_ALL UINT64_MAX

// Replaces the session's guest, with the debugger on for the last `recorded` instructions. After a
// DEBUG_PAST_ error nothing has changed.
DebugError replay(uint64_t recorded);
