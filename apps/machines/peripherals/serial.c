// Sends a modelled UART's bytes to the console, or back to itself.
#include "apps/machines/peripherals/serial.h"

const char serial_console;

void serial_send(Guest *guest, Serial serial, unsigned depth, uint8_t byte) {
    if (serial_is_console(serial.device))
        tty_send(guest, &byte, 1);
    else
        fifo_put(serial.looped, depth, byte);
}

unsigned serial_waiting(const Guest *guest, Serial serial) {
    if (serial_is_console(serial.device))
        return bench_of(guest)->tty.key_ready ? 1 : 0;
    return serial.looped->count;
}

uint8_t serial_first(const Guest *guest, Serial serial) {
    if (serial_is_console(serial.device))
        return bench_of(guest)->tty.key;
    return (uint8_t)fifo_first(serial.looped);
}

void serial_drop(Guest *guest, Serial serial) {
    if (!serial_is_console(serial.device))
        fifo_drop(serial.looped);
    else if (bench_of(guest)->tty.key_ready)
        tty_take(guest);
}

void serial_poll(Guest *guest, Serial serial) {
    if (!serial_is_console(serial.device))
        return;
    tty_poll(guest);
    expect_same_if(guest, tty_is_quiet(guest));
}

void serial_look(Guest *guest, Serial serial) {
    if (!serial_is_console(serial.device))
        return;
    expect_same_if(guest, false); // tty_look counts the looks, and knows better
    tty_look(guest);
}

void serial_listen(Guest *guest, Serial serial, bool on) {
    if (serial_is_console(serial.device))
        tty_listen(guest, on);
}
