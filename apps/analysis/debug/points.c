// The table of breakpoints and watchpoints, and how it follows edits.
#include "apps/analysis/debug/points.h"

#include "apps/analysis/debug/expression.h"
#include "kernel/lib/bytes.h"

#include <stdio.h>
#include <string.h>

static Point points[LIMIT_BREAKPOINTS]; // point n is in slot n - 1; a free slot has number 0

#define EACH_SLOT(slot) for (Point * (slot) = points; (slot) < points + LIMIT_BREAKPOINTS; (slot)++)

const Point *points_after(const Point *point) {
    for (point = point ? point + 1 : points; point < points + LIMIT_BREAKPOINTS; point++)
        if (point->number)
            return point;
    return NULL;
}

const Point *points_numbered(uint64_t number) {
    return number - 1 < LIMIT_BREAKPOINTS && points[number - 1].number ? &points[number - 1] : NULL;
}

const Point *points_at(Place place) {
    EACH_POINT(point) {
        if (!point->unplaced && point->place.kind == place.kind &&
            point->place.where == place.where && point->place.size == place.size)
            return point;
    }
    return NULL;
}

bool points_exist(void) {
    return points_after(NULL) != NULL;
}

void points_set_trigger(const Point *point, Trigger trigger) {
    points[point - points].trigger = (uint8_t)trigger;
}

void points_delete(const Point *point) {
    points[point - points].number = 0;
}

void points_clear(void) {
    memset(points, 0, sizeof points);
}

const void *points_table(uint32_t *size) {
    *size = 0;
    EACH_POINT(point) {
        *size = point->number * sizeof *point;
    }
    return points;
}

void points_restore(const void *table, uint32_t size) {
    memcpy(points, table, size);
}

static uint32_t name_checksum(const char *name) {
    return crc32_update(0, name, strlen(name));
}

static Point *slot_for(Place place) {
    const Point *same = place.kind == PLACE_PC ? points_at(place) : NULL;
    EACH_SLOT(slot) {
        if (same ? slot == same : !slot->number)
            return slot;
    }
    return NULL;
}

static DebugError check_condition(const Guest *guest, const char *condition) {
    if (strlen(condition) > LIMIT_CONDITION_BYTES)
        return DEBUG_CONDITION_TOO_LONG;
    Buffer steps = {0};
    Compilation result = *condition ? expression_compile(guest, condition, &steps) : COMPILED;
    buffer_free(guest->arena, &steps);
    if (result == COMPILE_NO_ROOM)
        return DEBUG_NO_ROOM;
    return result == COMPILED ? DEBUG_OK : DEBUG_REPORTED;
}

DebugError points_add(Place place, const char *expression, const char *condition,
                      const Point **point) {
    const Guest *guest = session_guest();
    DebugError error = guest ? check_condition(guest, condition) : DEBUG_REPORTED;
    if (error)
        return error;
    if (place.kind == PLACE_MEMORY && !place_read(guest, place, &(uint64_t){0}))
        return DEBUG_UNMAPPED;
    Point *slot = slot_for(place);
    if (!slot)
        return DEBUG_TOO_MANY_POINTS;
    *slot = (Point){.place = place, .number = (uint8_t)(slot - points + 1)};
    SourceLine line;
    if (place.kind == PLACE_PC && program_line_at(guest->program, place.where, &line)) {
        slot->line = line.line;
        slot->file = name_checksum(program_file_name(guest->program, line.file));
    }
    // A cut expression could mean another place, so "?" has the point deleted at the next edit.
    bool fits = strlen(expression) <= LIMIT_CONDITION_BYTES;
    snprintf(slot->expression, sizeof slot->expression, "%s", fits ? expression : "?");
    snprintf(slot->condition, sizeof slot->condition, "%s", condition);
    *point = slot;
    return DEBUG_OK;
}

static void lose(Point *point, const char *why) {
    char message[64];
    snprintf(message, sizeof message, "%spoint %u is deleted: %s",
             point->place.kind == PLACE_PC ? "break" : "watch", point->number, why);
    event_diagnose(&(Diagnostic){SEVERITY_NOTE, .message = message});
    point->number = 0;
}

static void follow_line(Point *point, const LineChange *change) {
    uint32_t offset = point->line - change->first;
    if (offset >= change->removed)
        point->line += change->added - change->removed;
    else if (change->added != 0)
        point->line = change->first + MIN_OF(offset, change->added - 1);
    else
        lose(point, "its line was removed");
}

void points_follow_edit(const LineChange *change) {
    uint32_t file = name_checksum(change->file);
    EACH_SLOT(point) {
        if (point->number && point->line >= change->first && point->file == file)
            follow_line(point, change);
    }
}

void points_unplace(void) {
    EACH_SLOT(point) {
        point->unplaced = true;
    }
}

static bool find_line(Point *point, const Program *program) {
    SourceLine line = {.line = point->line};
    for (const char *name; (name = program_file_name(program, line.file)); line.file++)
        if (name_checksum(name) == point->file)
            return program_address_of(program, line, &point->place.where);
    return false;
}

static bool find_expression(Point *point, const Guest *guest) {
    const Terms *terms = terms_of(guest->program);
    uint32_t value;
    if (!expression_is_constant(guest, point->expression) ||
        !expression_evaluate(guest, point->expression, &value))
        return false;
    bool is_code = point->place.kind == PLACE_PC;
    point->place.where = is_code ? terms_to_code(terms, value) : terms_to_guest(terms, value);
    return true;
}

static bool find_place(Point *point, const Guest *guest) {
    if (point->line)
        return find_line(point, guest->program);
    return !point->expression[0] || find_expression(point, guest);
}

void points_place(const Guest *guest) {
    EACH_SLOT(point) {
        if (!point->number || !point->unplaced)
            continue;
        bool is_found = find_place(point, guest);
        bool is_second = point->place.kind == PLACE_PC && points_at(point->place);
        point->unplaced = false;
        if (!is_found)
            lose(point, "its place is gone");
        else if (is_second)
            lose(point, "another is at the same place");
        else if (check_condition(guest, point->condition) == DEBUG_REPORTED)
            lose(point, "its condition is no longer valid");
    }
}
