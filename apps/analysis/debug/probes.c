// Copies the points for the sandbox, and tests them there.
#include "apps/analysis/debug/probes.h"

#include "apps/analysis/debug/expression.h"
#include "apps/analysis/debug/points.h"
#include "kernel/lib/bytes.h"

#include <string.h>

static void note_watched(Probes *probes, Place place) {
    probes->watching = true;
    if (place.kind == PLACE_REGISTER) {
        probes->registers |= 1u << place.where % 32;
        return;
    }
    uint32_t low = (place.where & ~3u) - 4, end = place.where + place.size; // a double is 8 bytes
    if (probes->span != 0) {
        end = MAX_OF(end, probes->low + probes->span);
        low = MIN_OF(low, probes->low);
    }
    probes->low = low;
    probes->span = end - low;
}

static bool arm(Probes *probes, const Point *point, const Guest *guest) {
    Probe probe = {.place = point->place, .condition = NO_CONDITION, .number = point->number};
    if (point->condition[0]) {
        probe.condition = (uint16_t)(probes->conditions.size / sizeof(FormulaStep));
        if (expression_compile(guest, point->condition, &probes->conditions) != COMPILED)
            return false;
    }
    place_read(guest, probe.place, &probe.seen);
    if (probe.place.kind == PLACE_PC)
        probes_mark(probes, probe.place.where);
    else
        note_watched(probes, probe.place);
    return buffer_append(guest->arena, &probes->list, &probe, sizeof probe);
}

bool probes_arm(Probes *probes, const Guest *guest) {
    probes->list.size = probes->conditions.size = 0;
    memset(&probes->registers, 0, sizeof *probes - offsetof(Probes, registers));
    EACH_POINT(point) {
        if (!arm(probes, point, guest))
            return false;
    }
    return true;
}

static bool holds(const Probes *probes, const Probe *probe, const Guest *guest) {
    const FormulaStep *steps = (const FormulaStep *)probes->conditions.bytes;
    return probe->condition == NO_CONDITION || expression_holds(guest, steps + probe->condition);
}

// Every watchpoint takes note of its new value, though only the first can be the hit.
static __attribute__((noinline)) bool watch_hit(Probes *probes, const Guest *guest, bool memory,
                                                Hit *hit) {
    Probe *end = (Probe *)(probes->list.bytes + probes->list.size);
    bool found = false;
    for (Probe *probe = (Probe *)probes->list.bytes; probe != end; probe++) {
        if (probe->place.kind == PLACE_PC || (probe->place.kind == PLACE_MEMORY && !memory))
            continue;
        uint64_t before = probe->seen;
        place_read(guest, probe->place, &probe->seen);
        if (probe->seen != before && !found && holds(probes, probe, guest)) {
            *hit = (Hit){before, probe->seen, probe->number};
            found = true;
        }
    }
    return found;
}

bool probes_hit(Probes *probes, const Guest *guest, bool memory, Hit *hit) {
    if (probes->watching && watch_hit(probes, guest, memory, hit))
        return true;
    const Probe *end = (const Probe *)(probes->list.bytes + probes->list.size);
    for (const Probe *probe = (const Probe *)probes->list.bytes; probe != end; probe++) {
        if (probe->place.where == guest->pc && probe->place.kind == PLACE_PC &&
            holds(probes, probe, guest)) {
            *hit = (Hit){.number = probe->number};
            return true;
        }
    }
    return false;
}
