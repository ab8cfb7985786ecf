// Keeps the cycles and stalls of each instruction, and sums them by source line.
#include "apps/analysis/timing/sites.h"

#include "apps/analysis/debug/place.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"

#include <string.h>

// Reasons are allocated at the start, so that a Site does not move while it is charged.
void sites_init(Sites *sites, const Program *program) {
    sites->text = program->map->text;
    sites->shift = program->compressed ? 1 : 2;
    sites->count = program->text.size >> sites->shift;
    sites->buffer.spare = true;
    buffer_reserve(program->arena, &sites->buffer,
                   sites->count * sizeof(Site) +
                       LIMIT_STALL_REASONS(program->text.size / 4) * sizeof(Stall));
}

void sites_clear(Sites *sites) {
    if (!sites->buffer.bytes)
        return;
    sites->buffer.size = sites->count * sizeof(Site);
    memset(sites->buffer.bytes, 0, sites->buffer.size);
}

void sites_charge(Sites *sites, Site *site, Reason reason, uint64_t cycles) {
    for (Stall *stall = sites_stall(sites, site->stalls); stall;
         stall = sites_stall(sites, stall->next))
        if (stall->reason.culprit == reason.culprit && stall->reason.cause == reason.cause) {
            stall->cycles += cycles;
            return;
        }
    Buffer *buffer = &sites->buffer;
    if (buffer->capacity - buffer->size < sizeof(Stall))
        return; // the listing shows what it could not place
    *sites_stall(sites, buffer->size) = (Stall){cycles, reason, site->stalls};
    site->stalls = buffer->size;
    buffer->size += sizeof(Stall);
}

static void add_site(TimedLine *timed, const Sites *sites, const Site *site) {
    timed->runs = MAX_OF(timed->runs, site->runs);
    timed->cycles += site->runs - site->paired;
    for (const Stall *stall = sites_stall(sites, site->stalls); stall;
         stall = sites_stall(sites, stall->next)) {
        timed->stalls += stall->cycles;
        timed->cycles += stall->cycles;
    }
}

bool sites_next_line(const Sites *sites, const Program *program, TimedLine *timed) {
    uint32_t pc = timed->end != timed->start ? timed->end : sites->text, step = 1u << sites->shift;
    const Site *site;
    while ((site = sites_at(sites, pc)) && !site->runs)
        pc += step;
    if (!site)
        return false;
    *timed = (TimedLine){.start = pc, .end = pc};
    program_line_at(program, pc, &timed->line);
    do {
        add_site(timed, sites, site);
        timed->end += step;
    } while ((site = sites_at(sites, timed->end)) && is_of_line(program, timed->end, timed->line));
    return true;
}
