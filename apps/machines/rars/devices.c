// The default machine: RARS's tools, a CLINT and GPIO. Also RARS's timer tool.
#include "apps/machines/devices/device.h"
#include "apps/machines/machines.h"

enum { TOOL_TIME = 0, TOOL_COMPARE = 8, TICKS_PER_MS = 1000 };

void hold_interrupt(Guest *guest, uint16_t utval) {
    Csrs *csr = &guest->csr;
    bool timer = utval == UTVAL_TIMER_TOOL || utval == UTVAL_COUNTER;
    uint16_t *held = timer ? &csr->held_timer : &csr->held_external;
    if (!*held && guest->program->machine == &machine_rars)
        *held = utval;
}

// The tool fires once for each write of timecmp, and only while its interrupt can be taken.
static void update_timer_tool(Guest *guest, Outlook *outlook) {
    TimerTool *tool = &registers_of(guest)->timer_tool;
    const TrapCsrs *user = &guest->csr.user;
    if (!tool->armed || !(user->enabled & UIP_TIMER) || !(user->status & USTATUS_UIE) ||
        tool->compare_ms > UINT64_MAX / TICKS_PER_MS)
        return;
    uint64_t now = clock_now(guest), due = tool->compare_ms * TICKS_PER_MS;
    if (now < due) {
        expect_after(guest, outlook, due - now);
    } else {
        tool->armed = false;
        hold_interrupt(guest, UTVAL_TIMER_TOOL);
    }
}

static uint32_t peek_timer_tool(const Guest *guest, uint32_t offset) {
    if (offset < TOOL_COMPARE)
        return half_at(clock_peek(guest) / TICKS_PER_MS, offset);
    return half_at(registers_of(guest)->timer_tool.compare_ms, offset);
}

static void store_timer_tool(Guest *guest, const Access *access) {
    TimerTool *tool = &registers_of(guest)->timer_tool;
    if (access->offset >= TOOL_COMPARE) {
        tool->compare_ms = merged_half(tool->compare_ms, access);
        tool->armed = true;
    }
}

static const Device timer_tool = {
    0x18, 16, true, USES_TIMER, peek_timer_tool, read_clock, store_timer_tool};

// RARS has no GPIO; its interrupt is a level, for user traps too.
static void update_gpio_interrupt(Guest *guest) {
    if (registers_of(guest)->pins.pending) {
        hold_interrupt(guest, UTVAL_GPIO);
    } else if (guest->csr.held_external == UTVAL_GPIO) {
        guest->csr.held_external = 0;
        guest->csr.user.pending &= ~UIP_EXTERNAL;
    }
}

static bool update(Guest *guest, Outlook *outlook) {
    const Registers *registers = registers_of(guest);
    const Terminal *terminal = &registers->terminal;
    update_timer_tool(guest, outlook);
    digital_lab_update(guest, outlook);
    update_gpio_interrupt(guest);
    return (terminal->key_ready && terminal->key_interrupts) ||
           (!terminal->display_busy && terminal->display_interrupts) || registers->lab.key_unseen ||
           registers->pins.pending;
}

static const Device *const devices[] = {
    &rars_keyboard, &rars_display,  &digital_lab,    &timer_tool, &rars_gpio,
    &clint_time,    &clint_compare, &clint_software, NULL,
};

const DeviceTable rars_devices = {devices, update};
