// Cycles and stalls, instruction by instruction. Its memory is spare: a guest that needs the RAM
// takes it, and only the listing is lost.
#pragma once

#include "apps/program/program.h"

typedef enum {
    STALL_LOAD_USE,
    STALL_RESULT,
    STALL_OVERWRITE,
    STALL_UNIT,
    STALL_EXECUTE,
    STALL_BRANCH,
    STALL_JUMP,
    STALL_FETCH,
    STALL_ICACHE,
    STALL_DCACHE,
    STALL_COUNT
} StallCause;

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

// Charges an instruction with cycles lost for a reason that it did not have before.
void profile_add_reason(Profile *profile, Site *site, Reason reason, uint32_t cycles);

static inline void profile_charge(Profile *profile, Site *site, Reason reason, uint32_t cycles) {
    for (Stall *stall = profile_stall(profile, site->stalls); stall;
         stall = profile_stall(profile, stall->next))
        if (stall->reason.culprit == reason.culprit && stall->reason.cause == reason.cause) {
            stall->cycles += cycles;
            return;
        }
    profile_add_reason(profile, site, reason, cycles);
}
