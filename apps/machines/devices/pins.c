// Thirty-two pins, some of which reach the board's own: the GPIO device, and the Jim machine's PIO.
#include "apps/machines/devices/device.h"

#include "apps/vm/port.h"

enum {
    GPIO_INPUT = 0x00,
    GPIO_DIRECTION = 0x04,
    GPIO_OUTPUT = 0x08,
    GPIO_TOGGLE = 0x0c,
    GPIO_ON_RISE = 0x10,
    GPIO_ON_FALL = 0x14,
    GPIO_PENDING = 0x18,
};

enum { PIO_DATA = 0x0, PIO_INPUTS = 0x4, PIO_CLEAR = 0x8, PIO_SET = 0xc };

static Pins *pins_of(const Guest *guest) {
    return &registers_of(guest)->pins;
}

void pins_settle(Guest *guest) {
    Pins *pins = pins_of(guest);
    uint32_t inputs = (pins->board_levels & ~pins->forced) | pins->forced_levels;
    uint32_t levels = (pins->driven & pins->outputs) | (inputs & ~pins->outputs);
    uint32_t changed = levels ^ pins->levels;
    pins->pending |= changed & ((levels & pins->on_rise) | (~levels & pins->on_fall));
    pins->levels = levels;
}

// Drives the board's pins and samples them.
static void exchange(Guest *guest) {
    Pins *pins = pins_of(guest);
    if (guest->csr.live_inputs & BOARD_HAS_PINS) {
        uint32_t levels = port_pins(pins->outputs, pins->driven) & ~pins->outputs;
        if (guest->csr.live_inputs & LIVE_PINS && levels != pins->board_levels) {
            pins->board_levels = levels;
            guest->devices->disturbed = true;
        }
    }
    pins_settle(guest);
}

static void drive(Guest *guest, uint32_t outputs, uint32_t driven) {
    Pins *pins = pins_of(guest);
    if ((outputs & driven) != (pins->outputs & pins->driven))
        log_output(guest, SIGNAL_DRIVEN, outputs & driven);
    pins->outputs = outputs;
    pins->driven = driven;
    exchange(guest);
}

void pins_update(Guest *guest, Outlook *outlook) {
    const Pins *pins = pins_of(guest);
    if (!((pins->on_rise | pins->on_fall) & ~pins->outputs))
        return;
    registers_of(guest)->used |= USES_PIN_INPUTS;
    exchange(guest);
    outlook->live |= LIVE_PERSON | LIVE_PINS;
}

static void sample(Guest *guest, const Access *access) {
    if (access->offset != GPIO_INPUT)
        return;
    registers_of(guest)->used |= USES_PIN_INPUTS;
    exchange(guest);
}

static uint32_t peek_gpio(const Guest *guest, uint32_t offset) {
    const Pins *pins = pins_of(guest);
    switch (offset) {
    case GPIO_INPUT: return pins->levels;
    case GPIO_DIRECTION: return pins->outputs;
    case GPIO_OUTPUT: return pins->driven;
    case GPIO_ON_RISE: return pins->on_rise;
    case GPIO_ON_FALL: return pins->on_fall;
    case GPIO_PENDING: return pins->pending;
    default: return 0;
    }
}

static void store_gpio(Guest *guest, const Access *access) {
    Pins *pins = pins_of(guest);
    uint32_t value = merged(peek_gpio(guest, access->offset), access);
    if (access->offset == GPIO_ON_RISE || access->offset == GPIO_ON_FALL)
        exchange(guest); // what happened before now is no edge
    switch (access->offset) {
    case GPIO_DIRECTION: drive(guest, value, pins->driven); break;
    case GPIO_OUTPUT: drive(guest, pins->outputs, value); break;
    case GPIO_TOGGLE: drive(guest, pins->outputs, pins->driven ^ value); break;
    case GPIO_ON_RISE: pins->on_rise = value; break;
    case GPIO_ON_FALL: pins->on_fall = value; break;
    case GPIO_PENDING: pins->pending &= ~access->value; break;
    default: break;
    }
}

static uint32_t peek_pio(const Guest *guest, uint32_t offset) {
    const Pins *pins = pins_of(guest);
    return offset == PIO_DATA ? pins->levels : offset == PIO_INPUTS ? ~pins->outputs : pins->driven;
}

static void store_pio(Guest *guest, const Access *access) {
    const Pins *pins = pins_of(guest);
    switch (access->offset) {
    case PIO_DATA: drive(guest, pins->outputs, merged(pins->driven, access)); break;
    case PIO_INPUTS: drive(guest, ~merged(~pins->outputs, access), pins->driven); break;
    case PIO_CLEAR: drive(guest, pins->outputs, pins->driven & ~access->value); break;
    default: drive(guest, pins->outputs, pins->driven | access->value); break;
    }
}

const Device rars_gpio = {0x40, 0x1c, true, USES_PINS, peek_gpio, sample, store_gpio};
const Device jim_pio = {0x10300, 0x10, false, USES_PINS, peek_pio, sample, store_pio};
