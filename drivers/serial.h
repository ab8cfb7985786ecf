// A byte stream to a terminal or to the host command: a UART, USB CDC or a virtio console.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct SerialPort {
    const char *name;
    // Takes what has arrived, without waiting. Sets *lost if the device dropped or garbled a byte.
    // Called with interrupts off.
    size_t (*read)(const struct SerialPort *port, uint8_t *bytes, size_t room, bool *lost);
    // Returns how many bytes the device took, without waiting; 0 means try again. A port with
    // nobody at the other end takes and discards everything.
    size_t (*write)(const struct SerialPort *port, const uint8_t *bytes, size_t size);
    // Turns the receive interrupt on or off. It starts on.
    void (*listen)(const struct SerialPort *port, bool on);
    uintptr_t base;
    bool holds_sender; // unread input waits at the sender; a real UART loses it instead
} SerialPort;
