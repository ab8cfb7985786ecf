// The FE310's always-on block. Its real-time clock counts at 32,768 Hz and can interrupt. Its
// watchdog can be fed and turned off, and never bites.
#include "apps/machines/hifive1/fe310.h"
#include "apps/machines/peripherals/plic.h"

#define AON_REGISTERS(ONE, MANY)                                                                   \
    ONE(rtccountlo, 0x48, 0, 0, PLAIN)                                                             \
    ONE(rtccounthi, 0x4c, 0, 0, PLAIN)                                                             \
    ONE(rtcs, 0x50, 0, 0, PLAIN)                                                                   \
    ONE(rtccfg, 0x40, 0x100f, 0, PLAIN)                                                            \
    ONE(rtccmp0, 0x60, ALL_BITS, ALL_BITS, PLAIN)                                                  \
    ONE(wdogcfg, 0x00, 0x330f, 0, PLAIN)                                                           \
    ONE(wdogcount, 0x08, 0, 0, PLAIN)                                                              \
    ONE(wdogfeed, 0x18, 0, 0, PLAIN)                                                               \
    ONE(wdogkey, 0x1c, 0, 0, PLAIN)                                                                \
    ONE(wdogcmp0, 0x20, 0xffff, 0, PLAIN)                                                          \
    ONE(lfrosccfg, 0x70, 0x401f003f, 0xc0100004, PLAIN)                                            \
    ONE(lfclkmux, 0x7c, 1, 0, PLAIN)                                                               \
    MANY(backup, "backup_%u", 0x80, 16, 4, ALL_BITS, 0, PLAIN)                                     \
    ONE(pmuie, 0x140, 0, 0, NOT_MODELLED)                                                          \
    ONE(pmucause, 0x144, 0, 0, PLAIN)                                                              \
    ONE(pmusleep, 0x148, 0, 0, NOT_MODELLED)                                                       \
    ONE(pmukey, 0x14c, 0, 0, PLAIN)
REGISTERS(aon, AON_REGISTERS);

enum { RTC_SCALE = 0xf, RTC_ON = 1 << 12, RTC_PENDING = 1 << 28, WATCHDOG_ON = 0x3000 };

// 32,768 Hz is this many ticks in this many microseconds.
enum { TICKS = 512, MICROSECONDS = 15625 };

typedef struct Aon {
    uint32_t words[aon_WORDS];
    uint64_t count, seen_ticks;
} Aon;

static uint32_t scaled(const Aon *aon) {
    return (uint32_t)(aon->count >> (aon->words[rtccfg] & RTC_SCALE));
}

static bool is_due(const Aon *aon) {
    return scaled(aon) >= aon->words[rtccmp0];
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook) {
    Aon *aon = unit->state;
    bool counts = aon->words[rtccfg] & RTC_ON;
    uint64_t ticks = clock_peek(guest) * TICKS / MICROSECONDS;
    if (counts)
        aon->count += ticks - aon->seen_ticks;
    aon->seen_ticks = ticks;
    device_set_line(guest, unit->device->line, is_due(aon));
    if (!counts || is_due(aon))
        return;
    unsigned scale = aon->words[rtccfg] & RTC_SCALE;
    uint64_t left = ((uint64_t)(aon->words[rtccmp0] - scaled(aon)) << scale) -
                    (aon->count & ((1u << scale) - 1));
    if (plic_enabled(guest) >> unit->device->line & 1)
        expect_after(guest, outlook,
                     ((ticks + left) * MICROSECONDS + TICKS - 1) / TICKS - clock_peek(guest));
}

static uint32_t value(const Guest *guest UNUSED, const Touch *touch) {
    const Aon *aon = touch->access->state;
    switch (touch->id) {
    case rtccountlo:
    case rtccounthi: return half_at(aon->count, touch->access->offset);
    case rtcs: return scaled(aon);
    case rtccfg: return stored_word(touch) | (is_due(aon) ? RTC_PENDING : 0);
    default: return stored_word(touch);
    }
}

static void after_store(Guest *guest, const Touch *touch) {
    Aon *aon = touch->access->state;
    if (touch->id == rtccountlo || touch->id == rtccounthi)
        aon->count = merged_half(aon->count, touch->access);
    else if (touch->id == wdogcfg && touch->stored & WATCHDOG_ON)
        device_note(guest, touch->access, "starts the watchdog, which is not modelled");
}

const Block fe310_aon = {BLOCK(aon, Aon), .model.uses = USES_TIMER, .model.update = update,
                         .value = value, .after_store = after_store};
