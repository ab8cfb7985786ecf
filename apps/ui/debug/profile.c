// Counts how often each instruction runs, and reports by line and by function.
#include "apps/analysis/debug/calls.h"
#include "apps/analysis/debug/expression.h"
#include "apps/analysis/debug/replay.h"
#include "apps/session/session.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"

#include <string.h>

enum { ROWS_SHOWN = 10 };

typedef struct Tally {
    uint32_t runs, calls; // both stop at their maximum
} Tally;

typedef struct Profile {
    Observer observer;
    uint64_t counted; // instructions; those run again after `back` count once
    uint32_t base, slots;
    unsigned shift;
    Tally tallies[];
} Profile;

// A line, or a function: from a call's target to the next one.
typedef struct Row {
    uint32_t slot;
    uint64_t instructions;
} Row;

static Profile *profile;
static bool profiling;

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
    if (!profiling)
        return true;
    const Program *program = guest->program;
    unsigned shift = program->compressed ? 1 : 2;
    uint32_t slots = program->text.size >> shift;
    size_t size = sizeof *profile + slots * sizeof(Tally);
    if (!(profile = arena_alloc(guest->arena, size))) {
        profiling = false;
        shell_fail("a profile of this program needs more RAM, %u bytes; profile is off",
                   (unsigned)size);
        return true;
    }
    *profile = (Profile){{.after = after}, 0, program->map->text, slots, shift};
    guest_observe(guest, &profile->observer);
    return true;
}

static uint32_t address_of(uint32_t slot) {
    return profile->base + (slot << profile->shift);
}

static bool begins_line(const Program *program, uint32_t slot) {
    return starts_line(program, address_of(slot));
}

static bool begins_function(const Program *program, uint32_t slot) {
    return profile->tallies[slot].calls != 0 || address_of(slot) == program->entry;
}

typedef bool Boundary(const Program *program, uint32_t slot);

static Row row_from(const Program *program, Boundary *begins, uint32_t *slot) {
    Row row = {.slot = *slot};
    do
        row.instructions += profile->tallies[(*slot)++].runs;
    while (*slot < profile->slots && !begins(program, *slot));
    return row;
}

static void print_share(const Row *row) {
    unsigned tenths =
        (unsigned)((row->instructions * 1000 + profile->counted / 2) / profile->counted);
    printf("%12llu %3u.%u%%", (unsigned long long)row->instructions, tenths / 10, tenths % 10);
}

static void print_line(const Guest *guest, const Row *row) {
    print_share(row);
    printf(" %10u", profile->tallies[row->slot].runs);
    show_code(guest, address_of(row->slot), "");
}

static void print_function(const Guest *guest, const Row *row) {
    print_share(row);
    printf(" %10u   %s\n", profile->tallies[row->slot].calls,
           name_text(guest->program, address_of(row->slot)).text);
}

typedef void Printer(const Guest *guest, const Row *row);

static void print_all(const Guest *guest, Boundary *begins, Printer *print) {
    for (uint32_t slot = 0; slot < profile->slots && !console_interrupted();) {
        Row row = row_from(guest->program, begins, &slot);
        if (row.instructions != 0)
            print(guest, &row);
    }
}

static void print_busiest(const Guest *guest, Boundary *begins, Printer *print) {
    Row best[ROWS_SHOWN + 1] = {0};
    for (uint32_t slot = 0; slot < profile->slots;) {
        Row row = row_from(guest->program, begins, &slot);
        unsigned place = ROWS_SHOWN;
        for (; place > 0 && best[place - 1].instructions < row.instructions; place--)
            best[place] = best[place - 1];
        best[place] = row;
    }
    for (unsigned i = 0; i < ROWS_SHOWN && best[i].instructions != 0; i++)
        print(guest, &best[i]);
}

static int report(bool all) {
    const Guest *guest = session_current_guest();
    if (!guest || guest->instructions == 0) {
        profiling = true;
        puts("profile is on: `run`, then `profile` shows the counts");
        return 0;
    }
    if (!profile) {
        bool was_on = profiling;
        profiling = true;
        int status = replay_aloud(guest, 0, "profile on");
        profiling &= was_on;
        if (status != 0 || !profile)
            return STATUS_FAILED;
        guest = session_current_guest();
    }
    puts("instructions  share      calls   function");
    (all ? print_all : print_busiest)(guest, begins_function, print_function);
    puts("instructions  share       runs   line");
    (all ? print_all : print_busiest)(guest, begins_line, print_line);
    return 0;
}

static int command_profile(char *arguments) {
    static const char *const choices[] = {"off", "on", "all", NULL};
    int choice = *arguments ? shell_choice(arguments, choices) : 2;
    if (choice < 0)
        return STATUS_FAILED;
    if (choice == 2)
        return report(*arguments);
    profiling = choice;
    printf("profile is %s\n", choices[choice]);
    return 0;
}

static void detach(void) {
    profile = NULL;
}

static void defaults(void) {
    profiling = false;
}

SHELL_TOOL(profile) = {.defaults = defaults, .detach = detach, .start = start};
SHELL_COMMAND(profile) = {"profile",       "[all|on|off]", "executions by function and by line",
                          command_profile, GROUP_INSPECT,  false};
