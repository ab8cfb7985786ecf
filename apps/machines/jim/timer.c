// The Jim machine's 1 MHz timer. It is brought up to date only when something looks at it.
#include "apps/machines/jim/jim.h"

enum { COUNT = 0x0, LIMIT = 0x4, CONTROL = 0xc, CONTROL_CLEAR = 0x10, CONTROL_SET = 0x14 };
enum { RUNS = 0x1, RELOADS = 0x2, ONE_SHOT = 0x4, INTERRUPTS = 0x8, ACKNOWLEDGE = 0x10 };
#define EXPIRED 0x80000000u

typedef struct JimTimer {
    uint64_t counted_us; // when `count` was last brought up to date
    uint32_t count, limit, control;
} JimTimer;

static uint32_t last_count(const JimTimer *timer) {
    return timer->control & (RELOADS | ONE_SHOT) ? timer->limit : UINT32_MAX;
}

static uint64_t until_expiry_us(const JimTimer *timer) {
    return (uint64_t)(uint32_t)(last_count(timer) - timer->count) + 1;
}

static void advance(Guest *guest, JimTimer *timer) {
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

static void update(Guest *guest, const Unit *unit, Outlook *outlook) {
    JimTimer *timer = unit->state;
    if (timer->control & INTERRUPTS)
        advance(guest, timer);
    device_set_line(guest, LINE_TIMER, timer->control & INTERRUPTS && timer->control & EXPIRED);
    if ((timer->control & (INTERRUPTS | RUNS | EXPIRED)) == (INTERRUPTS | RUNS)) {
        uint64_t due = (timer->counted_us + until_expiry_us(timer)) * clock_ticks_per_us(guest);
        expect_after(guest, outlook, due - clock_peek(guest));
    }
}

static uint32_t peek(const Guest *guest UNUSED, const Access *access) {
    const JimTimer *timer = access->state;
    switch (access->offset) {
    case COUNT: return timer->count;
    case LIMIT: return timer->limit;
    default: return timer->control;
    }
}

static uint32_t load(Guest *guest, Access *access) {
    advance(guest, access->state);
    return peek(guest, access);
}

// Programs acknowledge through all three control addresses.
static void store(Guest *guest, Access *access) {
    JimTimer *timer = access->state;
    advance(guest, timer);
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

const DeviceModel jim_timer = {
    .state_size = sizeof(JimTimer),
    .uses = USES_TIMER,
    .peek = peek,
    .load = load,
    .store = store,
    .update = update,
};
