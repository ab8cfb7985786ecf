// The checks on a running program: its calling convention, and its use of registers and memory.
// Each mistake that they find is emitted as an EVENT_FINDING.
#pragma once

#include "apps/vm/guest.h"

typedef enum {
    FINDING_NONE,
    FINDING_SAVED_REGISTER, // `reg` was `expected` at the call, and is `found` at the return
    FINDING_STACK_POINTER,  // the same
    FINDING_RETURN_LOST,    // the function returns into itself
    FINDING_RETURN_WILD,    // it returns to `found`, not to `expected`
    FINDING_TEMPORARY,      // `reg` is read after a call
    FINDING_UNWRITTEN_REGISTER,
    FINDING_UNWRITTEN_STACK, // the address is `found`, as for the next three
    FINDING_UNWRITTEN_HEAP,
    FINDING_PAST_HEAP, // which ends at `expected`
    FINDING_BELOW_SP,  // which is `expected`
    // Not mistakes, but the end of the checks.
    FINDING_NO_ROOM,  // for their own tables
    FINDING_TOO_MANY, // CHECK_LIST has stopped the run
} FindingKind;

typedef struct Finding {
    FindingKind kind;
    unsigned reg;
    uint32_t pc;    // of the instruction at fault
    uint32_t cause; // of the instruction that led to it
    uint64_t expected, found;
    uint32_t function; // the entry of the one that is running
} Finding;

typedef enum {
    CHECK_OFF,
    CHECK_STOP, // the guest stops at each finding
    CHECK_LIST, // it goes on
} CheckMode;

CheckMode check_mode(void);

// Applies to the present guest too. False, after a diagnostic, if that cannot be checked.
bool check_set_mode(CheckMode mode);

// Takes the guest to have just been called, from ra: its return is checked like any other. False as
// above.
bool check_begin_call(Guest *guest);

// The guest was changed from outside: every register and byte counts as written, and the calls that
// are open are not checked.
void check_forget_past(Guest *guest);
