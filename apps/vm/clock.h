// The guest's time. It starts at 0 and follows the machine timer or, under `clock steps`, advances
// one tick an instruction.
#pragma once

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

// The time in ticks.
uint64_t clock_now(Guest *guest);

// For the time service and for seeds. Under `clock steps` the calendar starts at 0.
uint64_t clock_calendar_ms(Guest *guest);

// For the sleep services: sets STOP_SLEEP, or only moves the clock on. The ecall is complete.
void clock_sleep(Guest *guest, uint64_t microseconds);
