// A byte stream to a terminal or to the host command: a UART, USB CDC or a virtio console.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Every UART runs at this rate, with 8 data bits, no parity and 1 stop bit.
#define SERIAL_BAUD 115200

typedef struct SerialPort {
    const char *name;
    // Takes what has arrived, without waiting. Sets *lost if the device dropped or garbled a byte.
    // Called with interrupts off.
    size_t (*read)(const struct SerialPort *port, uint8_t *bytes, size_t room, bool *lost);
    // Returns how many bytes the device took, without waiting; 0 means try again. A port with
    // nobody at the other end takes and discards everything. Called with interrupts off.
    size_t (*write)(const struct SerialPort *port, const uint8_t *bytes, size_t size);
    // Turns the receive interrupt on or off. It starts on. What `read` leaves behind, or arrives
    // while it is off, may raise no interrupt: read again on turning it on.
    void (*listen)(const struct SerialPort *port, bool on);
    uintptr_t base;
    bool holds_sender; // unread input waits at the sender; a real UART loses it instead
} SerialPort;

// The members that drivers/<driver>.h provides, for a SerialPort's initialiser.
#define SERIAL_DRIVER(driver)                                                                      \
    .read = driver##_read, .write = driver##_write, .listen = driver##_listen
