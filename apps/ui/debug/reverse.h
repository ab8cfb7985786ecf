// Moving the guest backwards.
#pragma once

#include "apps/analysis/debug/debugger.h"

// As much as a replay needs to record for a full history.
#define REPLAY_HISTORY LIMIT_HISTORY_CHANGES

typedef enum {
    REVERSE_ARRIVED,
    REVERSE_HIT,
    REVERSE_INTERRUPTED,
    REVERSE_AT_START,
    REVERSE_UNRECORDED, // a replay would give more history
    REVERSE_FORGOTTEN,
} ReverseResult;

// Undoes steps until the goal, which it counts down, or with none until a point. `show` prints
// each.
ReverseResult reverse_run(Debugger *debugger, Guest *guest, Goal *goal, bool show);

// Says why it stopped short, if it did.
void reverse_explain(ReverseResult result);
