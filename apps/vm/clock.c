#include "apps/vm/clock.h"

#include "apps/vm/port.h"

uint64_t clock_now(Guest *guest) {
    Clock *clock = &guest->csr.clock;
    if (clock->by_steps)
        return clock_steps(guest);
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
    return port_calendar_ms();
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
