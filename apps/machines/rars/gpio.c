// The GPIO device that rvbox adds to RARS's machine: thirty-two pins, with interrupts on edges.
#include "apps/machines/rars/rars.h"

enum {
    INPUT = 0x00,
    DIRECTION = 0x04,
    OUTPUT = 0x08,
    TOGGLE = 0x0c,
    ON_RISE = 0x10,
    ON_FALL = 0x14,
    PENDING = 0x18,
};

typedef struct Gpio {
    uint32_t on_rise, on_fall, pending;
} Gpio;

static uint32_t pending_edges(const Gpio *gpio, const Pins *pins) {
    return gpio->pending | (pins->rose & gpio->on_rise) | (pins->fell & gpio->on_fall);
}

static uint32_t peek(const Guest *guest, const Access *access) {
    const Pins *pins = &bench_of(guest)->pins;
    const Gpio *gpio = access->state;
    switch (access->offset) {
    case INPUT: return pins->levels;
    case DIRECTION: return pins->outputs;
    case OUTPUT: return pins->driven;
    case ON_RISE: return gpio->on_rise;
    case ON_FALL: return gpio->on_fall;
    case PENDING: return pending_edges(gpio, pins);
    default: return 0;
    }
}

static uint32_t load(Guest *guest, Access *access) {
    return access->offset == INPUT ? pins_read(guest) : peek(guest, access);
}

static void store(Guest *guest, Access *access) {
    Pins *pins = &bench_of(guest)->pins;
    Gpio *gpio = access->state;
    uint32_t value = merged(peek(guest, access), access);
    if (access->offset == ON_RISE || access->offset == ON_FALL)
        pins_drive(guest, pins->outputs, pins->driven); // samples them: the past is no edge
    gpio->pending = pending_edges(gpio, pins);
    pins->rose = pins->fell = 0;
    switch (access->offset) {
    case DIRECTION: pins_drive(guest, value, pins->driven); break;
    case OUTPUT: pins_drive(guest, pins->outputs, value); break;
    case TOGGLE: pins_drive(guest, pins->outputs, pins->driven ^ value); break;
    case ON_RISE: gpio->on_rise = value; break;
    case ON_FALL: gpio->on_fall = value; break;
    case PENDING: gpio->pending &= ~access->value; break;
    default: break;
    }
    pins->watched = gpio->on_rise | gpio->on_fall;
}

// Its interrupt is a level, even for a RARS handler: it goes away when the edges are cleared.
static void update(Guest *guest, const Unit *unit, Outlook *outlook UNUSED) {
    bool pending = pending_edges(unit->state, &bench_of(guest)->pins);
    device_set_line(guest, LINE_GPIO, pending);
    if (pending) {
        rars_interrupt(guest, UTVAL_GPIO);
    } else if (guest->csr.held_external == UTVAL_GPIO) {
        guest->csr.held_external = 0;
        guest->csr.user.pending &= ~UIP_EXTERNAL;
    }
}

static const RegisterName names[] = {
    NAMED(INPUT),   NAMED(DIRECTION), NAMED(OUTPUT),  NAMED(TOGGLE),
    NAMED(ON_RISE), NAMED(ON_FALL),   NAMED(PENDING), {0},
};

const DeviceModel rars_gpio = {
    .state_size = sizeof(Gpio),
    .uses = USES_PINS,
    .peek = peek,
    .load = load,
    .store = store,
    .update = update,
    .names = DEVICE_NAMES(names),
};
