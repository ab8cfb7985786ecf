// A plain run keeps no record. To look into its past, the program is run again from its start to
// the same instruction, with the same input and without output.
#pragma once

#include "apps/analysis/debug/debug.h"

// Replaces the session's guest. With `debugged`, the new one has a call stack and a history. After
// a DEBUG_PAST_ error nothing has changed.
DebugError replay(bool debugged);
