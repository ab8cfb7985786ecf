// Copies the points for the sandbox, and tests them there.
#include "apps/analysis/debug/probes.h"

#include "apps/analysis/debug/expression.h"
#include "apps/analysis/debug/points.h"
#include "apps/program/formula_inline.h"
#include "apps/vm/semantics.h"
#include "kernel/lib/bytes.h"

#include <string.h>

static void note_watched(Probes *probes, Place place) {
    probes->watching = true;
    if (place.kind == PLACE_REGISTER) {
        probes->registers |= 1u << place.where % 32;
        return;
    }
    // A double that is stored up to seven bytes below may reach it.
    uint32_t low = place.where - MIN_OF(place.where, 7u), end = place.where + place.size;
    if (probes->span != 0) {
        end = MAX_OF(end, probes->low + probes->span);
        low = MIN_OF(low, probes->low);
    }
    probes->low = low;
    probes->span = end - low;
}

static bool arm(Probes *probes, const Point *point, const Guest *guest) {
    Probe probe = {.place = point->place,
                   .condition = NO_CONDITION,
                   .number = point->number,
                   .trigger = point->trigger};
    if (point->condition[0]) {
        probe.condition = (uint16_t)(probes->conditions.size / sizeof(FormulaStep));
        if (expression_compile(guest, point->condition, &probes->conditions) != COMPILED)
            return false;
    }
    if (probe.place.kind == PLACE_PC) {
        const FormulaStep *steps = (const FormulaStep *)probes->conditions.bytes;
        if (!BOARD_FAVOURS_SIZE && point->condition[0])
            guards_find(&probe.guards, steps + probe.condition);
        probes->breaks[probes->break_count++] = probe.place.where;
    } else {
        place_read(guest, probe.place, &probe.seen);
        note_watched(probes, probe.place);
    }
    return buffer_append(guest->arena, &probes->list, &probe, sizeof probe);
}

void probes_clear(Probes *probes) {
    probes->list.size = probes->conditions.size = 0;
    memset(&probes->registers, 0, sizeof *probes - offsetof(Probes, registers));
}

bool probes_arm(Probes *probes, const Guest *guest) {
    probes_clear(probes);
    EACH_POINT(point) {
        if (!arm(probes, point, guest))
            return false;
    }
    return true;
}

// A condition may be tested millions of times, and nearly always reads integer registers and
// aligned words of RAM, so those take no call.

typedef struct Reading {
    Probes *probes;
    const Guest *guest;
} Reading;

INLINE uint32_t variable(void *user, uint32_t id) {
    const Guest *guest = ((const Reading *)user)->guest;
    return id < REG_F0 ? guest->x[id] : expression_variable(guest, id);
}

static __attribute__((noinline)) bool load_slowly(Probes *probes, const Guest *guest,
                                                  uint32_t address, uint32_t *value) {
    bool is_current = probes->window_stamp == memory_stamp(guest);
    probes->windows[1] = is_current ? probes->windows[0] : (Window){0};
    if (terms_of(guest->program)->native)
        probes->windows[0] = memory_window(guest, address, false);
    probes->window_stamp = memory_stamp(guest);
    return probes_load(probes, guest, address, value) ||
           expression_load((void *)guest, address, value);
}

INLINE bool load(void *user, uint32_t address, uint32_t *value) {
    const Reading *reading = user;
    Probes *probes = reading->probes;
    if (BOARD_FAVOURS_SIZE)
        return expression_load((void *)reading->guest, address, value);
    if (probes_load(probes, reading->guest, address, value))
        return true;
    uint32_t loaded;
    bool is_mapped = load_slowly(probes, reading->guest, address, &loaded);
    *value = loaded;
    return is_mapped;
}

// A condition that cannot be worked out, as through a null pointer, does not hold.
INLINE bool evaluates_true(Probes *probes, const Probe *probe, const Guest *guest) {
    const FormulaStep *steps = (const FormulaStep *)probes->conditions.bytes;
    FormulaInputs inputs = {variable, load, &(Reading){probes, guest}};
    uint32_t value;
    return probe->condition == NO_CONDITION ||
           (formula_evaluate(steps + probe->condition, &inputs, &value) && value);
}

static __attribute__((noinline)) bool holds(Probes *probes, const Probe *probe, const Guest *guest,
                                            Hit *hit) {
    if (!evaluates_true(probes, probe, guest))
        return false;
    *hit = (Hit){.number = probe->number};
    return true;
}

static bool is_triggered(const Probe *probe, uint64_t before, Accessed accessed) {
    if (probe->trigger == TRIGGER_CHANGE)
        return probe->seen != before;
    bool overlaps =
        accessed.size != 0 && accessed.address - probe->place.where + accessed.size - 1 <
                                  probe->place.size + accessed.size - 1u;
    return overlaps && (accessed.loads || probe->trigger == TRIGGER_ACCESS);
}

// Every watchpoint takes note of its new value, though only the first can be the hit.
bool probes_watch_hit(Probes *probes, const Guest *guest, Accessed accessed, Hit *hit) {
    bool found = false;
    for (uint32_t offset = 0; probes->watching && offset < probes->list.size;
         offset += sizeof(Probe)) {
        Probe *probe = (Probe *)(probes->list.bytes + offset);
        if (probe->place.kind == PLACE_PC)
            continue;
        uint64_t before = probe->seen;
        place_read(guest, probe->place, &probe->seen);
        if (!found && is_triggered(probe, before, accessed) && holds(probes, probe, guest, hit)) {
            *hit = (Hit){before, probe->seen, probe->number};
            found = true;
        }
    }
    return found;
}

bool probes_break_hit(Probes *probes, const Guest *guest, Hit *hit) {
    const Probe *probe = probes_break_here(probes, guest);
    return probe && holds(probes, probe, guest, hit);
}
