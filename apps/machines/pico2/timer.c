// The RP2350's timer: a 64-bit count of microseconds, and four alarms that watch its low word.
#include "apps/machines/peripherals/wave.h"
#include "apps/machines/pico2/rp2350.h"

enum { ALARMS = 4 };

#define TIMER_REGISTERS(ONE, MANY)                                                                 \
    ONE(TIMERAWL, 0x28, 0, 0, PLAIN)                                                               \
    ONE(TIMELR, 0x0c, 0, 0, LOAD_ACTS)                                                             \
    ONE(TIMERAWH, 0x24, 0, 0, PLAIN)                                                               \
    ONE(TIMEHR, 0x08, 0, 0, PLAIN)                                                                 \
    MANY(ALARM, "ALARM%u", 0x10, ALARMS, 4, ALL_BITS, 0, PLAIN)                                    \
    ONE(INTR, 0x3c, 0xf, 0, WRITE_1_CLEARS)                                                        \
    ONE(INTE, 0x40, 0xf, 0, PLAIN)                                                                 \
    ONE(INTF, 0x44, 0xf, 0, PLAIN)                                                                 \
    ONE(INTS, 0x48, 0, 0, PLAIN)                                                                   \
    ONE(ARMED, 0x20, 0xf, 0, WRITE_1_CLEARS)                                                       \
    ONE(TIMEHW, 0x00, 0, 0, PLAIN)                                                                 \
    ONE(TIMELW, 0x04, ALL_BITS, 0, PLAIN)                                                          \
    ONE(DBGPAUSE, 0x2c, 6, 7, PLAIN)                                                               \
    ONE(PAUSE, 0x30, 1, 0, PLAIN)                                                                  \
    ONE(LOCKED, 0x34, 0, 0, NOT_MODELLED)                                                          \
    ONE(SOURCE, 0x38, 1, 0, PLAIN)
REGISTERS(timer, TIMER_REGISTERS);

typedef struct Timer {
    uint32_t words[timer_WORDS];
    uint64_t count, seen_us;
} Timer;

static unsigned rate_mhz(const Timer *timer) {
    return timer->words[SOURCE] ? RP2350_MHZ : 1;
}

static uint32_t interrupts(const uint32_t *words) {
    return (words[INTR] & words[INTE]) | words[INTF];
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook) {
    Timer *timer = unit->state;
    uint32_t *words = timer->words;
    uint64_t passed = cycles_since(guest, &timer->seen_us, rate_mhz(timer));
    if (words[PAUSE])
        passed = 0;
    for (unsigned i = 0; i < ALARMS && words[ARMED]; i++) {
        uint32_t distance = words[ALARM + i] - (uint32_t)timer->count, bit = 1u << i;
        if (words[ARMED] & bit && distance <= passed) {
            words[ARMED] &= ~bit;
            words[INTR] |= bit;
        } else if (words[ARMED] & words[INTE] & bit && !words[PAUSE]) {
            expect_after_cycles(guest, outlook, distance - passed, rate_mhz(timer));
        }
    }
    timer->count += passed;
    set_lines(guest, unit->device->line, ALARMS, interrupts(words));
}

static uint32_t value(const Guest *guest, const Touch *touch) {
    const Timer *timer = touch->access->state;
    // The debugger looks without an update.
    uint64_t unseen = timer->words[PAUSE] ? 0 : clock_peek(guest) - timer->seen_us;
    uint64_t count = timer->count + unseen * rate_mhz(timer);
    switch (touch->id) {
    case TIMERAWL:
    case TIMELR: return (uint32_t)count;
    case TIMERAWH: return (uint32_t)(count >> 32);
    case INTS: return interrupts(timer->words);
    default: return stored_word(touch);
    }
}

// Reading TIMELR keeps the high word that goes with it.
static void after_load(Guest *guest UNUSED, const Touch *touch) {
    Timer *timer = touch->access->state;
    timer->words[TIMEHR] = (uint32_t)(timer->count >> 32);
}

static void after_store(Guest *guest UNUSED, const Touch *touch) {
    Timer *timer = touch->access->state;
    if (touch->id == ALARM)
        timer->words[ARMED] |= 1u << touch->index;
    else if (touch->id == TIMEHW)
        timer->count = (uint64_t)touch->stored << 32 | timer->words[TIMELW];
}

static void reset(Guest *guest, const Unit *unit) {
    block_reset(guest, unit);
    ((Timer *)unit->state)->seen_us = clock_peek(guest);
}

const Block rp2350_timer = {BLOCK_WITH_RESET(timer, Timer, reset),
                            .model.uses = USES_TIMER,
                            .model.update = update,
                            .value = value,
                            .after_load = after_load,
                            .after_store = after_store};
