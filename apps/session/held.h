// Diagnostics that wait for a paste to end. Printing them at once would hold up reception, and they
// would scroll away behind the echo.
#pragma once

#include "apps/program/diagnostic.h"
#include "kernel/lib/arena.h"

// Copies one into the capacity that `held` already has. False if it does not fit.
bool held_add(Buffer *held, const Diagnostic *diagnostic);

// Emits them all, and empties `held`.
void held_emit(Buffer *held);
