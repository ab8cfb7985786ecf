// What the guest's present privilege mode may do with an address: its own PMP registers, and the
// machine's rule that keeps low memory from U-mode. This is no wall of the sandbox.
#pragma once

#include "apps/vm/platform.h"

// Addresses from `low` up to and including `last`, so that a range can end at the top of memory.
typedef struct Range {
    uint32_t low, last;
} Range;

// False in nearly every program, and then there is no need to ask the functions below.
static inline bool protection_applies(const Guest *guest) {
    return guest->csr.pmp.restricts[guest->csr.user_mode];
}

// The REGION_ accesses allowed at an address. *same is a range around it with the same answer.
unsigned protection_at(const Guest *guest, uint32_t address, Range *same);

bool protection_forbids(const Guest *guest, uint32_t address, unsigned size, unsigned access);

void protection_reset(Guest *guest);

// For pmpcfg and pmpaddr, if the machine has them. False for any other CSR.
bool protection_peek(const Guest *guest, uint32_t number, uint32_t *value);
bool protection_write(Guest *guest, uint32_t number, uint32_t value);
