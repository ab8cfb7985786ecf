// Counters that run at a chip's clock, such as a PWM's. They are not stepped: a model works out how
// far its counter has come whenever it is looked at, and when its output will next change.
#pragma once

#include "apps/machines/devices/device.h"

// How many cycles of a clock of `mhz` have passed since the last call. `seen_us` remembers when
// that was.
static inline uint64_t cycles_since(const Guest *guest, uint64_t *seen_us, unsigned mhz) {
    uint64_t now = clock_peek(guest), passed = now - *seen_us;
    *seen_us = now;
    return passed * mhz;
}

// Asks for an update once that many cycles have passed.
static inline void expect_after_cycles(const Guest *guest, Outlook *outlook, uint64_t cycles,
                                       unsigned mhz) {
    expect_after(guest, outlook, (cycles + mhz - 1) / mhz);
}

// The guest's clock counts microseconds, so the edges of a quicker wave than this cannot be placed.
enum { SHORTEST_PERIOD_US = 4 };

// Whether anybody can see each edge of a wave on these pins. If not, the pins are only brought up
// to date when the program looks at them, and a quick wave costs nothing.
static inline bool wave_is_watched(const Guest *guest, uint32_t pins, uint64_t period_us) {
    enum { VISIBLE_PERIOD_US = 20000 };
    bool never_wakes = guest->csr.waiting && !guest->csr.machine.enabled; // the program is over
    if (!pins || period_us < SHORTEST_PERIOD_US || never_wakes)
        return false;
    bool visible = period_us >= VISIBLE_PERIOD_US && !guest->csr.clock.by_steps;
    return visible || guest->devices->log || bench_of(guest)->pins.watched & pins;
}
