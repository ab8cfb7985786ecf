// The RP2350's watchdog, for start-up code. It can be fed and turned off, and never bites.
#include "apps/machines/pico2/rp2350.h"

#define WATCHDOG_REGISTERS(ONE, MANY)                                                              \
    ONE(CTRL, 0x00, 0x47000000, 0x07000000, PLAIN)                                                 \
    ONE(LOAD, 0x04, 0, 0, PLAIN)                                                                   \
    ONE(REASON, 0x08, 0, 0, PLAIN)                                                                 \
    MANY(SCRATCH, "SCRATCH%u", 0x0c, 8, 4, ALL_BITS, 0, PLAIN)
REGISTERS(watchdog, WATCHDOG_REGISTERS);

#define ENABLE_OR_TRIGGER 0xc0000000u

static void after_store(Guest *guest, const Touch *touch) {
    if (touch->id == CTRL && touch->stored & ENABLE_OR_TRIGGER)
        device_note(guest, touch->access, "starts the watchdog, which is not modelled");
}

const Block rp2350_watchdog = {BLOCK(watchdog, uint32_t[watchdog_WORDS]),
                               .after_store = after_store};
