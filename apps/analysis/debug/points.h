// Breakpoints and watchpoints. They outlive the guest, and follow their lines and expressions when
// the program's text is edited.
#pragma once

#include "apps/analysis/debug/debug.h"
#include "kernel/limits.h"

// What a watchpoint on memory stops at. Only an instruction's own accesses count for the last two.
typedef enum { TRIGGER_CHANGE, TRIGGER_READ, TRIGGER_ACCESS } Trigger;

typedef struct Point {
    // A breakpoint is a PLACE_PC with its address in `where`. A watchpoint is a register or memory.
    Place place;
    uint8_t number;  // from 1; the lowest free one is used again
    uint8_t trigger; // Trigger
    bool unplaced;   // the text has been edited, and has not been assembled since
    // A breakpoint's line, or 0, and a checksum of its file's name: an edit may renumber the files.
    uint32_t line, file;
    char expression[LIMIT_CONDITION_BYTES + 1]; // that gives its address, or "" if it stays put
    char condition[LIMIT_CONDITION_BYTES + 1];  // or ""
} Point;

// `expression` and `condition` may be "". A second breakpoint at an address replaces the first.
DebugError points_add(Place place, const char *expression, const char *condition,
                      const Point **point);

// Each gives NULL if there is none. Numbers run from 1 to LIMIT_BREAKPOINTS.
const Point *points_numbered(uint64_t number);
const Point *points_at(Place place);

static inline const Point *breakpoint_at(uint32_t address) {
    return points_at((Place){address, PLACE_PC, 0});
}

void points_set_trigger(const Point *point, Trigger trigger);
void points_delete(const Point *point);
void points_clear(void);
bool points_exist(void);

#define EACH_POINT(point)                                                                          \
    for (const Point *(point) = points_after(NULL); (point); (point) = points_after(point))
const Point *points_after(const Point *point);

// As Tool's `belongings` and `restore`.
const void *points_table(uint32_t *size);
void points_restore(const void *table, uint32_t size);

// The program will be assembled again, perhaps to other addresses. Until points_place, no point
// has a place.
void points_unplace(void);

// Moves the breakpoints with their lines.
void points_follow_edit(const LineChange *change);

// Finds the points their places in the program that an edit gave.
void points_place(const Guest *guest);
