// The Jim machine's 1 MHz timer. It is brought up to date only when something looks at it.
#include "apps/machines/devices/device.h"

enum { COUNT = 0x0, LIMIT = 0x4, CONTROL = 0xc, CONTROL_CLEAR = 0x10, CONTROL_SET = 0x14 };
enum { RUNS = 0x1, RELOADS = 0x2, ONE_SHOT = 0x4, INTERRUPTS = 0x8, ACKNOWLEDGE = 0x10 };
#define EXPIRED 0x80000000u

static JimTimer *timer_of(const Guest *guest) {
    return &registers_of(guest)->timer;
}

static uint32_t last_count(const JimTimer *timer) {
    return timer->control & (RELOADS | ONE_SHOT) ? timer->limit : UINT32_MAX;
}

static uint64_t until_expiry_us(const JimTimer *timer) {
    return (uint64_t)(uint32_t)(last_count(timer) - timer->count) + 1;
}

static void advance(Guest *guest) {
    JimTimer *timer = timer_of(guest);
    uint64_t now_us = clock_now(guest) / clock_ticks_per_us(guest);
    uint64_t elapsed = timer->control & RUNS ? now_us - timer->counted_us : 0;
    uint64_t remaining = until_expiry_us(timer);
    timer->counted_us = now_us;
    if (elapsed < remaining) {
        timer->count += (uint32_t)elapsed;
    } else if (timer->control & ONE_SHOT) {
        timer->count = 0;
        timer->control = (timer->control & ~RUNS) | EXPIRED;
    } else {
        timer->count = (uint32_t)((elapsed - remaining) % ((uint64_t)last_count(timer) + 1));
        timer->control |= EXPIRED;
    }
}

bool jim_timer_update(Guest *guest, Outlook *outlook) {
    const JimTimer *timer = timer_of(guest);
    if (!(timer->control & INTERRUPTS))
        return false;
    advance(guest);
    if (timer->control & RUNS && !(timer->control & EXPIRED)) {
        uint64_t due = (timer->counted_us + until_expiry_us(timer)) * clock_ticks_per_us(guest);
        expect_after(guest, outlook, due - clock_peek(guest));
    }
    return timer->control & EXPIRED;
}

static uint32_t peek_timer(const Guest *guest, uint32_t offset) {
    const JimTimer *timer = timer_of(guest);
    return offset == COUNT ? timer->count : offset == LIMIT ? timer->limit : timer->control;
}

static void prepare_timer(Guest *guest, const Access *access) {
    (void)access;
    advance(guest);
}

// Programs acknowledge through all three control addresses.
static void store_timer(Guest *guest, const Access *access) {
    JimTimer *timer = timer_of(guest);
    advance(guest);
    switch (access->offset) {
    case COUNT: timer->count = merged(timer->count, access); return;
    case LIMIT: timer->limit = merged(timer->limit, access); return;
    case CONTROL: timer->control = merged(timer->control, access); break;
    case CONTROL_CLEAR: timer->control &= ~access->value; break;
    case CONTROL_SET: timer->control |= access->value; break;
    default: return;
    }
    if (access->value & ACKNOWLEDGE)
        timer->control &= ~(EXPIRED | ACKNOWLEDGE);
}

const Device jim_timer = {0x10200, 0x18, false, USES_TIMER, peek_timer, prepare_timer, store_timer};
