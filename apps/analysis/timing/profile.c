#include "apps/analysis/timing/profile.h"

#include "kernel/limits.h"

#include <string.h>

// Reasons are allocated at the start, so that a Site does not move while it is charged.
static size_t reason_count(const Program *program) {
    size_t instructions = program->text.size / 4;
    return BY_RAM(instructions / 2 + 8, instructions + 64, 2 * instructions + 1024);
}

void profile_init(Profile *profile, const Program *program) {
    profile->text = program->map->text;
    profile->shift = program->compressed ? 1 : 2;
    profile->count = program->text.size >> profile->shift;
    profile->buffer.spare = true;
    buffer_reserve(program->arena, &profile->buffer,
                   profile->count * sizeof(Site) + reason_count(program) * sizeof(Stall));
}

void profile_clear(Profile *profile) {
    if (!profile->buffer.bytes)
        return;
    profile->buffer.size = profile->count * sizeof(Site);
    memset(profile->buffer.bytes, 0, profile->buffer.size);
}

void profile_charge(Profile *profile, Site *site, Reason reason, uint64_t cycles) {
    for (Stall *stall = profile_stall(profile, site->stalls); stall;
         stall = profile_stall(profile, stall->next))
        if (stall->reason.culprit == reason.culprit && stall->reason.cause == reason.cause) {
            stall->cycles += cycles;
            return;
        }
    Buffer *buffer = &profile->buffer;
    if (buffer->capacity - buffer->size < sizeof(Stall))
        return; // the listing shows what it could not place
    *profile_stall(profile, buffer->size) = (Stall){cycles, reason, site->stalls};
    site->stalls = buffer->size;
    buffer->size += sizeof(Stall);
}
