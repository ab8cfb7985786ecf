// The devices of the default machine: RARS's tools, a CLINT and GPIO. RARS's timer tool is here
// too.
#include "apps/machines/rars/rars.h"

enum { TOOL_TIME = 0, TOOL_COMPARE = 8, TICKS_PER_MS = 1000 };

void rars_interrupt(Guest *guest, uint16_t utval) {
    Csrs *csr = &guest->csr;
    bool timer = utval == UTVAL_TIMER_TOOL || utval == UTVAL_COUNTER;
    uint16_t *held = timer ? &csr->held_timer : &csr->held_external;
    if (!*held)
        *held = utval;
}

typedef struct TimerTool {
    uint64_t compare_ms;
    bool armed;
} TimerTool;

// The tool fires once for each write of timecmp, and only while its interrupt can be taken.
static void update_timer_tool(Guest *guest, const Unit *unit, Outlook *outlook) {
    TimerTool *tool = unit->state;
    const TrapCsrs *user = &guest->csr.user;
    if (!tool->armed || !(user->enabled & UIP_TIMER) || !(user->status & USTATUS_UIE) ||
        tool->compare_ms > UINT64_MAX / TICKS_PER_MS)
        return;
    uint64_t now = clock_now(guest), due = tool->compare_ms * TICKS_PER_MS;
    if (now < due) {
        expect_after(guest, outlook, due - now);
    } else {
        tool->armed = false;
        rars_interrupt(guest, UTVAL_TIMER_TOOL);
    }
}

static uint32_t peek_timer_tool(const Guest *guest, const Access *access) {
    const TimerTool *tool = access->state;
    uint64_t ms =
        access->offset < TOOL_COMPARE ? clock_peek(guest) / TICKS_PER_MS : tool->compare_ms;
    return half_at(ms, access->offset);
}

static uint32_t load_timer_tool(Guest *guest, Access *access) {
    clock_now(guest);
    return peek_timer_tool(guest, access);
}

static void store_timer_tool(Guest *guest UNUSED, Access *access) {
    TimerTool *tool = access->state;
    if (access->offset >= TOOL_COMPARE) {
        tool->compare_ms = merged_half(tool->compare_ms, access);
        tool->armed = true;
    }
}

static const DeviceModel timer_tool = {
    .state_size = sizeof(TimerTool),
    .uses = USES_TIMER,
    .peek = peek_timer_tool,
    .load = load_timer_tool,
    .store = store_timer_tool,
    .update = update_timer_tool,
};

static const Device rows[] = {
    {"KEYBOARD", 0x00, 8, &rars_keyboard, .in_segment = true},
    {"DISPLAY", 0x08, 8, &rars_display, .in_segment = true},
    {"MTIME", 0x0200bff8, 8, .model = &device_mtime},
    {"MTIMECMP", 0x02004000, 8, .model = &device_mtimecmp},
    {"MSIP", 0x02000000, 4, .model = &device_msip},
    {"DIGITAL_LAB", 0x10, 8, &rars_digital_lab, .in_segment = true},
    {"TIMER_TOOL", 0x18, 16, &timer_tool, .in_segment = true},
    {"GPIO", 0x40, 0x1c, &rars_gpio, .in_segment = true},
    {0},
};

static void key_came(Guest *guest) {
    rars_interrupt(guest, UTVAL_KEYBOARD);
}

const DeviceTable rars_devices = {
    .rows = rows,
    .parts = {.digits = 2},
    .waits_for_keys = true,
    .key_came = key_came,
    .keypad_changed = digital_lab_key_changed,
};
