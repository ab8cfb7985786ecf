// The line behind a modelled UART. A machine's first UART is the guest's standard input and output.
// Any other has its transmit pin wired to its own receive pin.
#pragma once

#include "apps/machines/devices/device.h"
#include "apps/machines/peripherals/fifo.h"

// The `config` of the row that is the console.
extern const char serial_console;

static inline bool serial_is_console(const Device *device) {
    return device->config == &serial_console;
}

typedef struct Serial {
    const Device *device;
    Fifo *looped; // what a UART that is not the console has received
} Serial;

void serial_send(Guest *guest, Serial serial, unsigned depth, uint8_t byte);
unsigned serial_waiting(const Guest *guest, Serial serial); // how many bytes can be read
uint8_t serial_first(const Guest *guest, Serial serial);
void serial_drop(Guest *guest, Serial serial);

// These are tty_poll, tty_look and tty_listen of bench.h, for the console alone.
void serial_poll(Guest *guest, Serial serial);
void serial_look(Guest *guest, Serial serial);
void serial_listen(Guest *guest, Serial serial, bool on);
