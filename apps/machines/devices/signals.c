// Inputs from a person or a timed script, and the log of outputs.
#include "apps/machines/devices/device.h"
#include "apps/machines/machines.h"
#include "kernel/lib/bytes.h"

void devices_input(Guest *guest, const Signal *signal) {
    Registers *registers = registers_of(guest);
    Pins *pins = &registers->pins;
    if (signal->kind == SIGNAL_PIN) {
        pins->forced = with_bit(pins->forced, signal->index, signal->value != PIN_FREE);
        pins->forced_levels = with_bit(pins->forced_levels, signal->index, signal->value == 1);
    } else if (signal->kind == SIGNAL_BUTTON) {
        registers->buttons = with_bit(registers->buttons, signal->index, signal->value);
    } else if (signal->value != registers->keypad) {
        registers->keypad = signal->value;
        if (guest->program->machine == &machine_rars)
            digital_lab_key_changed(guest);
    }
    pins_settle(guest);
}

void script_update(Guest *guest, Outlook *outlook) {
    const Devices *devices = guest->devices;
    uint32_t *position = &registers_of(guest)->script_position;
    if (devices->log && devices->log->count == COUNT_OF(devices->log->signals))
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
        devices_input(guest, signal);
    }
}

void log_output(Guest *guest, SignalKind kind, uint32_t value) {
    SignalLog *log = guest->devices->log;
    if (!log || guest->muted || log->count == COUNT_OF(log->signals))
        return;
    uint64_t at_us = clock_now(guest) / clock_ticks_per_us(guest);
    log->signals[log->count++] = (Signal){.at_us = at_us, .value = value, .kind = kind};
    guest->resync |= log->count == COUNT_OF(log->signals);
}
