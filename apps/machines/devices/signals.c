// What goes in and out of the bench: inputs from a person or a timed script, and the log of
// outputs.
#include "apps/machines/devices/device.h"

#include "kernel/lib/bytes.h"

static void force_pin(Guest *guest, unsigned pin, bool forced, uint32_t millivolts) {
    Pins *pins = &bench_of(guest)->pins;
    unsigned channel = pin - guest->devices->table->parts.first_analog_pin;
    if (channel < ANALOG_PINS)
        pins->millivolts[channel] = (uint16_t)millivolts;
    pins->forced = with_bit(pins->forced, pin, forced);
    pins->forced_levels = with_bit(pins->forced_levels, pin, 2 * millivolts > SUPPLY_MILLIVOLTS);
    pins_settle(guest);
}

static void set_buttons(Bench *bench, uint32_t buttons) {
    bench->pressed |= buttons & ~bench->buttons;
    bench->released |= ~buttons & bench->buttons;
    bench->buttons = buttons;
}

static void set_keypad(Guest *guest, uint8_t key) {
    if (key == bench_of(guest)->keypad)
        return;
    bench_of(guest)->keypad = key;
    if (guest->devices->table->keypad_changed)
        guest->devices->table->keypad_changed(guest);
}

void bench_input(Guest *guest, const Signal *signal) {
    Bench *bench = bench_of(guest);
    uint32_t index = signal->index, value = signal->value;
    forget_polls(guest);
    switch (signal->kind) {
    case SIGNAL_PIN:
        force_pin(guest, index, value != PIN_FREE, value == 1 ? SUPPLY_MILLIVOLTS : 0);
        break;
    case SIGNAL_VOLTAGE: force_pin(guest, index, true, value); break;
    case SIGNAL_BUTTON: set_buttons(bench, with_bit(bench->buttons, index, value)); break;
    case SIGNAL_SWITCH: bench->switches = with_bit(bench->switches, index, value); break;
    default: set_keypad(guest, (uint8_t)value); break;
    }
}

uint32_t bench_read_buttons(Guest *guest) {
    bench_of(guest)->used |= USES_BUTTONS;
    return bench_of(guest)->buttons;
}

// One instruction and the update after it may log a few changes.
static bool is_nearly_full(const SignalLog *log) {
    return log->count + 4 > COUNT_OF(log->signals);
}

void script_update(Guest *guest, Outlook *outlook) {
    const Devices *devices = guest->devices;
    uint32_t *position = &bench_of(guest)->script_position;
    if (devices->log && is_nearly_full(devices->log))
        guest->stop = STOP_SLICE;
    if (*position == devices->script.size)
        return;
    uint64_t now = clock_now(guest);
    for (; *position < devices->script.size; *position += sizeof(Signal)) {
        const Signal *signal = (const Signal *)(devices->script.bytes + *position);
        uint64_t due = signal->at_us * clock_ticks_per_us(guest);
        if (due > now) {
            expect_after(guest, outlook, due - now);
            return;
        }
        bench_input(guest, signal);
    }
}

void log_output(Guest *guest, SignalKind kind, unsigned index, uint32_t value) {
    SignalLog *log = guest->devices->log;
    if (!log || guest->muted || log->count == COUNT_OF(log->signals))
        return;
    uint64_t at_us = clock_now(guest) / clock_ticks_per_us(guest);
    log->signals[log->count++] = (Signal){at_us, value, kind, (uint8_t)index};
    guest->resync |= is_nearly_full(log);
}

// This may run outside the sandbox, and never takes the room that an output might need.
void log_levels(Guest *guest) {
    SignalLog *log = guest->devices->log;
    if (log && !guest->muted && !is_nearly_full(log))
        log->signals[log->count++] = (Signal){clock_peek(guest) / clock_ticks_per_us(guest),
                                              bench_of(guest)->pins.levels, SIGNAL_LEVELS, 0};
}

void bench_set_leds(Guest *guest, uint32_t leds) {
    Bench *bench = bench_of(guest);
    bench->used |= USES_LEDS;
    if (leds != bench->leds)
        log_output(guest, SIGNAL_LEDS, 0, leds);
    bench->leds = leds;
}

void bench_set_digits(Guest *guest, unsigned group, uint32_t segments) {
    uint8_t *digits = bench_of(guest)->digits + 4 * group;
    bench_of(guest)->used |= USES_DIGITS;
    if (segments != get_le32(digits))
        log_output(guest, SIGNAL_DIGITS, group, segments);
    put_le32(digits, segments);
}
