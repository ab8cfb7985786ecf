// Choosing a machine for a program that does not name one. docs/reference/machines.md has the
// rules.
#pragma once

#include "apps/program/clues.h"
#include "apps/vm/guest.h"

// An AsmOptions.choose. `draft` was assembled for the default machine, or loaded from an ELF file.
// Any other choice is announced in a note. False, after an error, if the evidence conflicts.
bool machine_choose(const Program *draft, const Clues *clues, const Machine **machine);

// For a guest that has ended on a machine which the user did not name: emits a note if its fault,
// or its silence, suggests that it was written for another.
void machine_suggest(const Guest *guest);
