// Cycles and stalls, instruction by instruction. Its memory is spare: a guest that needs the RAM
// takes it, and only the listing is lost.
#pragma once

#include "apps/analysis/timing/issue.h"

typedef struct Reason {
    uint32_t culprit; // the address of the instruction waited for, or else of the one stalled
    uint8_t cause;    // StallCause
    uint8_t reg;      // the register waited for, or 0
} Reason;

typedef struct Site {
    uint64_t runs;
    uint64_t paired; // runs that shared the cycle of the instruction before
    uint32_t stalls; // the first of a list, as an offset into the buffer; 0 ends it
} Site;

typedef struct Stall {
    uint64_t cycles;
    Reason reason;
    uint32_t next;
} Stall;

typedef struct Profile {
    Buffer buffer; // a Site for each possible instruction, then Stalls
    uint32_t text, count, shift;
} Profile;

void profile_init(Profile *profile, const Program *program);
void profile_clear(Profile *profile);

// NULL outside the text, or without the memory.
static inline Site *profile_site(const Profile *profile, uint32_t pc) {
    uint32_t index = (pc - profile->text) >> profile->shift;
    Site *sites = (Site *)profile->buffer.bytes;
    return index < profile->count && sites ? sites + index : NULL;
}

static inline Stall *profile_stall(const Profile *profile, uint32_t offset) {
    return offset ? (Stall *)(profile->buffer.bytes + offset) : NULL;
}

void profile_charge(Profile *profile, Site *site, Reason reason, uint64_t cycles);
