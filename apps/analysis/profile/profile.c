// The profile's counts, and its tool.
#include "apps/analysis/profile/profile.h"

#include "apps/analysis/debug/replay.h"
#include "apps/program/c_lines.h"
#include "apps/vm/tallies.h"

// After going back, the counts are put aside until the guest is again where it had got to.
typedef struct Profile {
    Observer waiter;
    Tallies *tallies;
    uint64_t counted; // guest->instructions, up to which the counts go
} Profile;

static Profile *profile;
static bool is_on;

// In the sandbox.
static bool wait_for_new_ground(Observer *observer, Guest *guest, const Step *step) {
    Profile *self = (Profile *)observer;
    if (guest->instructions >= self->counted) {
        guest->tallies = self->tallies;
        tallies_flow(guest->tallies, step->pc, 1);
        guest_unobserve(guest, observer);
        guest_forget_code(guest);
    }
    return true;
}

static bool start(Guest *guest) {
    if (!is_on)
        return true;
    const Program *program = guest->program;
    uint32_t shift = program->compressed ? 1 : 2, slots = program->text.size >> shift;
    size_t size = sizeof *profile + sizeof(Tallies) + slots * sizeof(Tally);
    if (!(profile = arena_alloc(guest->arena, size))) {
        is_on = false;
        event_fail("a profile of this program needs more RAM, %u bytes; profile is off",
                   (unsigned)size);
        return true;
    }
    profile->waiter.before = wait_for_new_ground;
    guest->tallies = profile->tallies = (Tallies *)(profile + 1);
    *guest->tallies = (Tallies){.base = program->map->text, .slots = slots, .shift = shift};
    guest_forget_code(guest);
    return true;
}

static bool prepare(Guest *guest) {
    if (profile && !guest->tallies && !guest->muted)
        guest_observe(guest, &profile->waiter);
    return true;
}

static void settle(Guest *guest) {
    if (guest && guest->tallies) {
        tallies_settle(guest);
        profile->counted = guest->instructions;
    }
}

void profile_rewinding(Guest *guest) {
    if (!profile)
        return;
    settle(guest);
    guest->tallies = NULL;
    guest_unobserve(guest, &profile->waiter);
    guest_forget_code(guest);
}

void profile_switch(bool on) {
    is_on = on;
}

DebugError profile_obtain(void) {
    bool was_on = is_on;
    is_on = true;
    DebugError error = session_guest() && !profile ? replay(false) : DEBUG_OK;
    is_on = is_on && was_on;
    settle(session_current_guest());
    return error || profile ? error : DEBUG_REPORTED;
}

uint64_t profile_total(void) {
    return profile ? profile->counted : 0;
}

static bool begins_row(ProfileKind kind, uint32_t address) {
    const Program *program = session_current_program();
    CLine line, previous;
    if (kind == PROFILE_BY_FUNCTION)
        return tally_at(profile->tallies, address)->calls != 0 || address == program->entry;
    if (kind == PROFILE_BY_C_LINE && program_c_line_at(program, address, &line))
        return !program_c_line_at(program, address - 2, &previous) || previous.line != line.line ||
               previous.file != line.file;
    return starts_line(program, address);
}

static uint32_t instruction_size(uint32_t address) {
    const Guest *guest = session_current_guest();
    return guest->program->compressed ? guest_instruction_at(guest, address).size : 4;
}

bool profile_next(ProfileKind kind, ProfileRow *row) {
    if (!profile)
        return false;
    uint32_t address = row->end != row->address ? row->end : profile->tallies->base;
    const Tally *tally = tally_at(profile->tallies, address);
    if (!tally)
        return false;
    *row = (ProfileRow){address, address, tally->runs, tally->calls, 0};
    do {
        row->instructions += tally->runs;
        row->end += instruction_size(row->end);
    } while ((tally = tally_at(profile->tallies, row->end)) && !begins_row(kind, row->end));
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

const Tool tool_profile = {
    .defaults = defaults, .detach = detach, .start = start, .prepare = prepare};
