// Reading the guest's clocks, and sleeping.
#include "apps/vm/clock.h"

#include "apps/vm/port.h"

// A reading costs a trip out of the sandbox, so it is used again for this many instructions. On the
// slowest board they take about ten microseconds.
enum { FRESH_INSTRUCTIONS = 256 };

// Whether a reading can be used again. If not, it is taken to be renewed now.
static bool is_fresh(Guest *guest, uint32_t *fresh_until) {
    guest->readings.asked = true;
    if (*fresh_until - (uint32_t)guest->instructions - 1 < FRESH_INSTRUCTIONS)
        return true;
    *fresh_until = (uint32_t)guest->instructions + FRESH_INSTRUCTIONS;
    return false;
}

void clock_resume(Guest *guest) {
    Clock *clock = &guest->csr.clock;
    clock_expire(guest);
    if (!clock->running && !clock->by_steps) {
        clock->read_at_us = port_time_us();
        clock->running = true;
    }
}

uint64_t clock_now(Guest *guest) {
    Clock *clock = &guest->csr.clock;
    if (clock->by_steps)
        return clock_steps(guest);
    guest_note_outside(guest);
    if (clock->running && is_fresh(guest, &guest->readings.ticks_until))
        return clock->real_ticks;
    uint64_t now_us = port_time_us();
    if (clock->running)
        clock->real_ticks += (now_us - clock->read_at_us) * clock_ticks_per_us(guest);
    clock->read_at_us = now_us;
    clock->running = true;
    return clock->real_ticks;
}

uint64_t clock_calendar_ms(Guest *guest) {
    if (guest->csr.clock.by_steps)
        return clock_steps(guest) / (1000 * clock_ticks_per_us(guest));
    guest_note_outside(guest);
    if (!is_fresh(guest, &guest->readings.calendar_until))
        guest->readings.calendar_ms = port_calendar_ms();
    return guest->readings.calendar_ms;
}

void clock_sleep(Guest *guest, uint64_t microseconds) {
    guest->resync = true;
    if (guest->csr.clock.by_steps) {
        guest->csr.clock.skipped += microseconds * clock_ticks_per_us(guest);
    } else if (!guest->muted) {
        guest->wake_at_us = port_time_us() + microseconds;
        guest->wake_on_input = false;
        guest->stop = STOP_SLEEP;
    }
}
