// The services that FPGRARS adds to RARS's, or changes.
#include "apps/machines/fpgrars/fpgrars.h"
#include "apps/machines/services/handlers.h"

#include <string.h>

// Fills frame a1 with the colour in a0.
static bool clear_screen(Guest *guest, const uint32_t *arg) {
    uint8_t row[FRAME_WIDTH];
    uint32_t frame = arg[1] ? FRAME_1 : FRAME_0;
    memset(row, (uint8_t)arg[0], sizeof row);
    for (uint32_t y = 0; y < FRAME_HEIGHT; y++)
        if (!guest_write(guest, frame + y * FRAME_WIDTH, row, sizeof row))
            return false;
    return true;
}

// A file may be open for reading many times at once.
static bool open_file(Guest *guest, const uint32_t *arg) {
    return arg[1] == 0 ? files_open(guest, arg[0], 0) : serve_open(guest, arg);
}

enum { SLOTS = 11 };

// clang-format off
static const Service *const slots[SLOTS] = {
    SERVICE(48,   "ClearScreen",         A0 | A1,      0,              INSIDE,     clear_screen),
    SERVICE(148,  "ClearScreen",         A0 | A1,      0,              INSIDE,     clear_screen),
    SERVICE(1024, "Open",                A0 | A1,      A0,             OUTSIDE,    open_file),
};
// clang-format on

const ServiceTable fpgrars_services = {
    .slots = slots,
    .slot_count = SLOTS,
    .number_register = REG_A7,
    .first_argument = REG_A0,
    .otherwise = &rars_services,
};
