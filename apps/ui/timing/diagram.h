// What the debugger needs of the timing models.
#pragma once

#include "apps/vm/guest.h"

typedef void DiagramLine(void *context, const char *text);

// Draws the latest instructions cycle by cycle, as at most `rows` lines of plain ASCII, each at
// most `columns` wide and without a line end. Returns how many: none while timing is off.
unsigned timing_diagram(unsigned rows, unsigned columns, DiagramLine *line, void *context);

// A model cannot run backwards: call this after history moved the guest, and it counts afresh from
// there. It adds to guest->stall_cycles, so history may save and restore that like a register.
void timing_rewound(void);
