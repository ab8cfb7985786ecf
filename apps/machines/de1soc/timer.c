// The DE1-SoC's interval timer. It counts down from its period at 100 MHz, and then sets TO.
#include "apps/machines/de1soc/de1soc.h"
#include "apps/machines/peripherals/wave.h"

enum { FIRST_PERIOD = 12500000 - 1 }; // 125 ms

#define TIMER_REGISTERS(ONE, MANY)                                                                 \
    ONE(STATUS, 0x00, 0, 0, PLAIN)                                                                 \
    ONE(CONTROL, 0x04, 0xf, 0, PLAIN)                                                              \
    ONE(PERIODL, 0x08, 0xffff, FIRST_PERIOD & 0xffff, PLAIN)                                       \
    ONE(PERIODH, 0x0c, 0xffff, FIRST_PERIOD >> 16, PLAIN)                                          \
    ONE(SNAPL, 0x10, 0, 0, PLAIN)                                                                  \
    ONE(SNAPH, 0x14, 0, 0, PLAIN)
REGISTERS(timer, TIMER_REGISTERS);

enum { TIMED_OUT = 1, RUNNING = 2 };
enum { INTERRUPTS = 1, CONTINUES = 2, START = 4, STOP = 8 };

typedef struct Timer {
    uint32_t words[timer_WORDS];
    uint32_t counted; // since the period began
    uint64_t seen_us;
} Timer;

static uint32_t first_count(const Timer *timer) {
    return timer->words[PERIODH] << 16 | timer->words[PERIODL];
}

static void count_on(Timer *timer, uint64_t cycles) {
    uint64_t period = first_count(timer) + UINT64_C(1), counted = timer->counted + cycles;
    if (counted < period) {
        timer->counted = (uint32_t)counted;
    } else if (timer->words[CONTROL] & CONTINUES) {
        timer->counted = (uint32_t)(counted % period);
        timer->words[STATUS] = RUNNING | TIMED_OUT;
    } else {
        timer->counted = 0;
        timer->words[STATUS] = TIMED_OUT;
    }
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook) {
    Timer *timer = unit->state;
    const uint32_t *words = timer->words;
    uint64_t cycles = cycles_since(guest, &timer->seen_us, DE1SOC_MHZ);
    if (words[STATUS] & RUNNING)
        count_on(timer, cycles);
    bool interrupts = words[CONTROL] & INTERRUPTS;
    device_set_line(guest, unit->device->line, interrupts && words[STATUS] & TIMED_OUT);
    if (interrupts && words[STATUS] == RUNNING)
        expect_after_cycles(guest, outlook, first_count(timer) - timer->counted + UINT64_C(1),
                            DE1SOC_MHZ);
}

static void after_store(Guest *guest UNUSED, const Touch *touch) {
    Timer *timer = touch->access->state;
    uint32_t *words = timer->words;
    if (touch->id == STATUS) {
        words[STATUS] &= ~TIMED_OUT;
    } else if (touch->id == CONTROL) {
        if (touch->stored & START)
            words[STATUS] |= RUNNING;
        else if (touch->stored & STOP)
            words[STATUS] &= ~RUNNING;
    } else if (touch->id == PERIODL || touch->id == PERIODH) {
        words[STATUS] &= ~RUNNING; // a new period stops the timer and loads it
        timer->counted = 0;
    } else {
        words[SNAPL] = (first_count(timer) - timer->counted) & 0xffff;
        words[SNAPH] = (first_count(timer) - timer->counted) >> 16;
    }
}

const Block de1soc_timer = {BLOCK(timer, Timer), .model.uses = USES_TIMER, .model.update = update,
                            .after_store = after_store};
