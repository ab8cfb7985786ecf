// The profile's counts, and its tool.
#include "apps/analysis/profile/profile.h"

#include "apps/analysis/debug/calls.h"
#include "apps/analysis/debug/replay.h"

typedef struct Tally {
    uint32_t runs, calls;
} Tally;

typedef struct Profile {
    Observer observer;
    uint64_t counted;
    uint32_t base, slots;
    unsigned shift;
    Tally tallies[];
} Profile;

static Profile *profile;
static bool is_on;

static Tally *tally_at(Profile *self, uint32_t address) {
    uint32_t slot = (address - self->base) >> self->shift;
    return slot < self->slots ? &self->tallies[slot] : NULL;
}

static bool after(Observer *observer, Guest *guest, const Step *step) {
    Profile *self = (Profile *)observer;
    if (guest->instructions <= self->counted)
        return true;
    self->counted = guest->instructions;
    Tally *tally = tally_at(self, step->pc);
    if (tally)
        tally->runs += tally->runs != UINT32_MAX;
    if (is_call(&step->insn) && (tally = tally_at(self, guest->pc)))
        tally->calls += tally->calls != UINT32_MAX;
    return true;
}

static bool start(Guest *guest) {
    if (!is_on)
        return true;
    const Program *program = guest->program;
    unsigned shift = program->compressed ? 1 : 2;
    uint32_t slots = program->text.size >> shift;
    size_t size = sizeof *profile + slots * sizeof(Tally);
    if (!(profile = arena_alloc(guest->arena, size))) {
        is_on = false;
        event_fail("a profile of this program needs more RAM, %u bytes; profile is off",
                   (unsigned)size);
        return true;
    }
    *profile = (Profile){{.after = after}, 0, program->map->text, slots, shift};
    guest_observe(guest, &profile->observer);
    return true;
}

void profile_switch(bool on) {
    is_on = on;
}

DebugError profile_obtain(void) {
    if (profile)
        return DEBUG_OK;
    bool was_on = is_on;
    is_on = true;
    DebugError error = session_guest() && !profile ? replay(0) : DEBUG_OK;
    is_on = is_on && was_on;
    return error || profile ? error : DEBUG_REPORTED;
}

uint64_t profile_total(void) {
    return profile ? profile->counted : 0;
}

static bool begins_row(ProfileKind kind, uint32_t address) {
    const Program *program = session_current_program();
    if (kind == PROFILE_BY_LINE)
        return starts_line(program, address);
    return tally_at(profile, address)->calls != 0 || address == program->entry;
}

bool profile_next(ProfileKind kind, ProfileRow *row) {
    if (!profile)
        return false;
    uint32_t address = row->end != row->address ? row->end : profile->base;
    const Tally *tally = tally_at(profile, address);
    if (!tally)
        return false;
    *row = (ProfileRow){address, address, tally->runs, tally->calls, 0};
    do {
        row->instructions += tally->runs;
        row->end += 1u << profile->shift;
    } while ((tally = tally_at(profile, row->end)) && !begins_row(kind, row->end));
    return true;
}

unsigned profile_busiest(ProfileKind kind, ProfileRow *rows, unsigned count) {
    unsigned found = 0;
    for (ProfileRow row = {0}; profile_next(kind, &row);) {
        if (row.instructions == 0 ||
            (found == count && row.instructions <= rows[count - 1].instructions))
            continue;
        unsigned rank = found < count ? found++ : count - 1;
        for (; rank > 0 && rows[rank - 1].instructions < row.instructions; rank--)
            rows[rank] = rows[rank - 1];
        rows[rank] = row;
    }
    return found;
}

static void detach(void) {
    profile = NULL;
}

static void defaults(void) {
    is_on = false;
}

const Tool tool_profile = {.defaults = defaults, .detach = detach, .start = start};
