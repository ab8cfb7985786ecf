// Reading a program's instructions for signs of the machine that it was written for.
#pragma once

#include "apps/program/program.h"

// Told of each sign that is found, with the instruction's address. `kind` is an EvidenceKind.
typedef void SignFound(void *user, EvidenceKind kind, uint32_t value, uint32_t pc);

// Reports both EVIDENCE_SERVICE and EVIDENCE_A0_SERVICE, and returns which of the two to believe.
EvidenceKind scan_program(const Program *program, SignFound *found, void *user);

// These have only a name and their evidence.
enum { ABSENT_MACHINES = 3 };
extern const Machine absent_machines[ABSENT_MACHINES];
