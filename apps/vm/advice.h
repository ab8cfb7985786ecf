// The likeliest cause of a fault, as a constant sentence. Each gives NULL when there is no good
// guess.
#pragma once

#include "apps/vm/guest.h"

// Small enough to be a count or a character, of either sign.
static inline bool is_small_number(uint32_t value) {
    return value + 0x1000 < 0x2000;
}

// For a load or store where there is no memory.
const char *advice_on_address(const Guest *guest, uint32_t address);

// For an access that the privilege mode may not make.
const char *advice_on_protection(const Guest *guest);

// For an illegal instruction at the guest's pc.
const char *advice_on_illegal(const Guest *guest);

// The one branch or jal that leaves the text for `target`; or `target`, if there is not just one.
uint32_t advice_find_jump_to(const Guest *guest, uint32_t target);

// For the jump at `pc`, to a `target` that holds no code.
const char *advice_on_jump(const Guest *guest, uint32_t pc, uint32_t target);
