// The bench's pins: their levels, from what the guest drives and what the world outside does.
#include "apps/machines/devices/device.h"

#include "apps/vm/port.h"

static Pins *pins_of(const Guest *guest) {
    return &bench_of(guest)->pins;
}

void pins_settle(Guest *guest) {
    Pins *pins = pins_of(guest);
    uint32_t inputs = ((pins->board_levels | pins->pull_ups) & ~pins->forced) | pins->forced_levels;
    uint32_t levels = (pins->driven & pins->outputs) | (inputs & ~pins->outputs);
    uint32_t changed = levels ^ pins->levels;
    pins->rose |= changed & levels;
    pins->fell |= changed & ~levels;
    pins->levels = levels;
    if (changed & ~pins->outputs)
        log_levels(guest);
    if (changed && guest->devices->table->pins_changed)
        guest->devices->table->pins_changed(guest, changed);
}

// Drives the board's pins and samples them.
static void exchange(Guest *guest) {
    Pins *pins = pins_of(guest);
    if (guest->csr.live_inputs & BOARD_HAS_PINS && !guest->devices->table->parts.chip_pins) {
        uint32_t levels = port_pins(pins->outputs, pins->driven) & ~pins->outputs;
        if (guest->csr.live_inputs & LIVE_PINS && levels != pins->board_levels) {
            pins->board_levels = levels;
            guest->devices->disturbed = true;
            guest_note_outside(guest);
        }
    }
    pins_settle(guest);
}

void pins_drive(Guest *guest, uint32_t outputs, uint32_t driven) {
    Pins *pins = pins_of(guest);
    if (outputs)
        bench_of(guest)->used |= USES_PINS;
    if ((outputs & driven) != (pins->outputs & pins->driven))
        log_output(guest, SIGNAL_DRIVEN, 0, outputs & driven);
    pins->outputs = outputs;
    pins->driven = driven;
    exchange(guest);
}

void pins_pull(Guest *guest, uint32_t ups, uint32_t downs) {
    pins_of(guest)->pull_ups = ups;
    pins_of(guest)->pull_downs = downs;
    pins_settle(guest);
}

uint32_t pins_read(Guest *guest) {
    bench_of(guest)->used |= USES_PINS | USES_PIN_INPUTS;
    exchange(guest);
    return pins_of(guest)->levels;
}

uint32_t pins_read_millivolts(Guest *guest, unsigned pin) {
    const Pins *pins = pins_of(guest);
    unsigned channel = pin - guest->devices->table->parts.first_analog_pin;
    bench_of(guest)->used |= USES_ADC;
    bool high = pins_read(guest) >> pin & 1;
    if (channel < ANALOG_PINS && (pins->forced & ~pins->outputs) >> pin & 1)
        return pins->millivolts[channel];
    return high ? SUPPLY_MILLIVOLTS : 0;
}

void pins_update(Guest *guest, Outlook *outlook) {
    if (!(pins_of(guest)->watched & ~pins_of(guest)->outputs))
        return;
    pins_read(guest);
    outlook->live |= LIVE_PERSON | LIVE_PINS;
}
