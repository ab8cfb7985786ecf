// The guest's time. It starts at 0 and follows the machine timer or, under `clock steps`, advances
// one tick an instruction.
#pragma once

#include "apps/vm/journal.h"
#include "apps/vm/platform.h"

#define CLOCK_NEVER UINT64_MAX

static inline uint32_t clock_ticks_per_us(const Guest *guest) {
    return platform_of(guest)->ticks_per_us;
}

// Instructions completed, plus those that waiting skipped. Device delays count these on any clock.
static inline uint64_t clock_steps(const Guest *guest) {
    return guest->instructions + guest->csr.clock.skipped;
}

// The time in ticks as it was last read. Safe outside the sandbox.
static inline uint64_t clock_peek(const Guest *guest) {
    return guest->csr.clock.by_steps ? clock_steps(guest) : guest->csr.clock.real_ticks;
}

// After something that takes time without running instructions: the next reading is a new one.
static inline void clock_expire(Guest *guest) {
    guest->readings.ticks_until = guest->readings.calendar_until = (uint32_t)guest->instructions;
}

// The rest is only for the sandbox.

// When the guest starts or resumes.
void clock_resume(Guest *guest);

// A reading of a real clock costs a trip out of the sandbox, so it is used again for this many
// instructions. On the slowest board they take about ten microseconds.
enum { FRESH_INSTRUCTIONS = 256 };

uint64_t clock_read_timer(Guest *guest);
uint64_t clock_read_calendar(Guest *guest);

// Notes that a real clock is being used, and gives whether its last reading will do.
static inline bool clock_is_fresh(Guest *guest, uint32_t until) {
    journal_note_use(guest);
    guest->readings.asked = true;
    return until - (uint32_t)guest->instructions - 1 < FRESH_INSTRUCTIONS;
}

// The time in ticks.
static inline uint64_t clock_now(Guest *guest) {
    const Clock *clock = &guest->csr.clock;
    if (clock->by_steps)
        return clock_steps(guest);
    return clock_is_fresh(guest, guest->readings.ticks_until) && clock->running
               ? clock->real_ticks
               : clock_read_timer(guest);
}

// For the time service and for seeds. Under `clock steps` the calendar starts at 0.
static inline uint64_t clock_calendar_ms(Guest *guest) {
    bool is_fresh =
        !guest->csr.clock.by_steps && clock_is_fresh(guest, guest->readings.calendar_until);
    return is_fresh ? guest->readings.calendar_ms : clock_read_calendar(guest);
}

// For the sleep services: sets STOP_SLEEP, or only moves the clock on. The ecall is complete.
void clock_sleep(Guest *guest, uint64_t microseconds);
