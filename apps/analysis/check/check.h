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
    FINDING_SINGLE_AS_DOUBLE, // `reg` holds the one, and is read as the other
    FINDING_DOUBLE_AS_SINGLE,
    FINDING_UNWRITTEN_STACK, // the address is `found`, as for the next three
    FINDING_UNWRITTEN_HEAP,
    FINDING_PAST_HEAP, // which ends at `expected`
    FINDING_BELOW_SP,  // which is `expected`
    // About the address `found`, and the block of `size` bytes that malloc gave at `expected`.
    FINDING_OUTSIDE_BLOCK,
    FINDING_FREED_BLOCK,
    FINDING_DOUBLE_FREE,
    FINDING_WILD_FREE, // there may be no such block: `expected` is then 0
    FINDING_LEAK,      // `found` blocks from one call, of `size` bytes in all
    // Venus's own rules for `reg`.
    FINDING_UNSAVED_WRITE,
    FINDING_UNSET_READ,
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
    uint32_t size;
    uint32_t function; // the entry of the one that is running
    bool is_advice;    // it does not fail the run
} Finding;

typedef enum {
    CHECK_OFF,
    CHECK_STOP, // the guest stops at each finding
    CHECK_LIST, // it goes on
} CheckMode;

// Sets of rules. With any but RULES_USUAL, a run is never cut short, and leaks do not fail it.
enum {
    RULE_HABITS = 1, // the calling convention, registers, the stack, and sbrk's heap
    RULE_BLOCKS = 2, // malloc and free, as Venus's memcheck
    RULE_VENUS = 4,  // the calling convention as Venus's -cc has it
    RULES_USUAL = RULE_HABITS | RULE_BLOCKS,
};

CheckMode check_mode(void);

// Applies to the present guest too. False, after a diagnostic, if that cannot be checked.
bool check_set_mode(CheckMode mode, unsigned rules);

// Takes the guest to have just been called, from ra: its return is checked like any other. False as
// above.
bool check_begin_call(Guest *guest);

// The guest was changed from outside: every register and byte counts as written, and the calls that
// are open are not checked.
void check_forget_past(Guest *guest);
