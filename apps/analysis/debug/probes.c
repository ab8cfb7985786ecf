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
    Probe probe = {.place = point->place,
                   .condition = NO_CONDITION,
                   .number = point->number,
                   .trigger = point->trigger};
    if (point->condition[0]) {
        probe.condition = (uint16_t)(probes->conditions.size / sizeof(FormulaStep));
        if (expression_compile(guest, point->condition, &probes->conditions) != COMPILED)
            return false;
    }
    place_read(guest, probe.place, &probe.seen);
    if (probe.place.kind == PLACE_PC)
        probes->breaks[probes->break_count++] = probe.place.where;
    else
        note_watched(probes, probe.place);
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

static bool holds(const Probes *probes, const Probe *probe, const Guest *guest) {
    const FormulaStep *steps = (const FormulaStep *)probes->conditions.bytes;
    return probe->condition == NO_CONDITION || expression_holds(guest, steps + probe->condition);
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
    Probe *end = (Probe *)(probes->list.bytes + probes->list.size);
    bool found = false;
    for (Probe *probe = (Probe *)probes->list.bytes; probes->watching && probe != end; probe++) {
        if (probe->place.kind == PLACE_PC)
            continue;
        uint64_t before = probe->seen;
        place_read(guest, probe->place, &probe->seen);
        if (!found && is_triggered(probe, before, accessed) && holds(probes, probe, guest)) {
            *hit = (Hit){before, probe->seen, probe->number};
            found = true;
        }
    }
    return found;
}

bool probes_break_hit(const Probes *probes, const Guest *guest, Hit *hit) {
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
