// Counts how often each instruction runs, and sums the counts by line and by function.
#pragma once

#include "apps/analysis/debug/debug.h"

// Whether guests are counted, from the next one that starts.
void profile_switch(bool on);

// Brings the counts up to date for the functions below. A guest that was not counted is run again,
// which replaces it.
DebugError profile_obtain(void);

// Call before the guest goes back.
void profile_rewinding(Guest *guest);

// How many instructions were counted. Those that ran again after going back count once.
uint64_t profile_total(void);

typedef enum {
    PROFILE_BY_LINE,
    PROFILE_BY_C_LINE,   // where the program has those, and elsewhere by line
    PROFILE_BY_FUNCTION, // from the target of a call to the next such target
} ProfileKind;

typedef struct ProfileRow {
    uint32_t address, end; // of its code
    uint64_t runs;         // of its first instruction
    uint32_t calls;
    uint64_t instructions;
} ProfileRow;

// Walks the text in order, rows that never ran included. Start with a zeroed row.
bool profile_next(ProfileKind kind, ProfileRow *row);

// Fills `rows` with at most `count` rows that ran, the busiest first, and gives their number.
unsigned profile_busiest(ProfileKind kind, ProfileRow *rows, unsigned count);
