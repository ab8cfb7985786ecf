// Reading the guest's clocks, and sleeping.
#include "apps/vm/clock.h"

#include "apps/vm/port.h"

void clock_resume(Guest *guest) {
    Clock *clock = &guest->csr.clock;
    clock_expire(guest);
    if (!clock->running && !clock->by_steps) {
        clock->read_at_us = port_time_us();
        clock->running = true;
    }
}

uint64_t clock_read_timer(Guest *guest) {
    Clock *clock = &guest->csr.clock;
    if (journal_replays(guest)) {
        journal_set_clocks(guest);
        return clock->real_ticks;
    }
    guest->readings.ticks_until = (uint32_t)guest->instructions + FRESH_INSTRUCTIONS;
    guest->polls.valid = 0; // a timer's registers read the same only until the clock moves
    uint64_t now_us = port_time_us();
    if (clock->running)
        clock->real_ticks += (now_us - clock->read_at_us) * clock_ticks_per_us(guest);
    clock->read_at_us = now_us;
    clock->running = true;
    if (journal_of(guest))
        journal_add(guest, ENTRY_TICKS, clock->real_ticks);
    return clock->real_ticks;
}

uint64_t clock_read_calendar(Guest *guest) {
    if (guest->csr.clock.by_steps)
        return clock_steps(guest) / (1000 * clock_ticks_per_us(guest));
    if (journal_replays(guest)) {
        journal_set_clocks(guest);
        return guest->readings.calendar_ms;
    }
    guest->readings.calendar_until = (uint32_t)guest->instructions + FRESH_INSTRUCTIONS;
    guest->readings.calendar_ms = port_calendar_ms();
    if (journal_of(guest))
        journal_add(guest, ENTRY_CALENDAR, guest->readings.calendar_ms);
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
