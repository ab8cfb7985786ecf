// Arm's PL011 UART, as on the RP2350: 32-byte FIFOs, and error flags beside each received byte.
#include "drivers/pl011.h"

#include "drivers/mmio.h"

enum {
    DATA = 0x00,
    FLAGS = 0x18,
    DIVISOR_WHOLE = 0x24,
    DIVISOR_64THS = 0x28,
    LINE_CONTROL = 0x2c,
    CONTROL = 0x30,
    FIFO_LEVELS = 0x34,
    INTERRUPT_ENABLE = 0x38,
    INTERRUPT_RAW = 0x3c,
    INTERRUPT_CLEAR = 0x44,
};

enum { DATA_GARBLED = 0x700, RX_EMPTY = 0x10, TX_FULL = 0x20 };
enum { LINE_8N1_WITH_FIFOS = 0x70, ENABLE_BOTH_WAYS = 0x301, LEVELS_AN_EIGHTH = 0 };
enum { ON_RX_LEVEL = 0x10, ON_RX_TIMEOUT = 0x40, ON_OVERRUN = 0x400 };

void pl011_init(const SerialPort *port, uint32_t clock_hz) {
    uint32_t divisor = (4 * clock_hz + SERIAL_BAUD / 2) / SERIAL_BAUD;
    REG32(port->base + DIVISOR_WHOLE) = divisor / 64;
    REG32(port->base + DIVISOR_64THS) = divisor % 64;
    REG32(port->base + LINE_CONTROL) = LINE_8N1_WITH_FIFOS; // also latches the divisor
    REG32(port->base + FIFO_LEVELS) = LEVELS_AN_EIGHTH;
    REG32(port->base + CONTROL) = ENABLE_BOTH_WAYS;
    pl011_listen(port, true);
}

size_t pl011_read(const SerialPort *port, uint8_t *bytes, size_t room, bool *lost) {
    uintptr_t base = port->base;
    if (REG32(base + INTERRUPT_RAW) & ON_OVERRUN) {
        REG32(base + INTERRUPT_CLEAR) = ON_OVERRUN;
        *lost = true;
    }
    uint8_t *next = bytes, *end = bytes + room;
    while (next != end && !(REG32(base + FLAGS) & RX_EMPTY)) {
        uint32_t data = REG32(base + DATA);
        if (__builtin_expect(data & DATA_GARBLED, 0))
            *lost = true;
        else
            *next++ = (uint8_t)data;
    }
    return (size_t)(next - bytes);
}

size_t pl011_write(const SerialPort *port, const uint8_t *bytes, size_t size) {
    uintptr_t base = port->base;
    const uint8_t *next = bytes, *end = bytes + size;
    while (next != end && !(REG32(base + FLAGS) & TX_FULL))
        REG32(base + DATA) = *next++;
    return (size_t)(next - bytes);
}

// Without the timeout, input below the FIFO's level would wait unseen.
void pl011_listen(const SerialPort *port, bool on) {
    REG32(port->base + INTERRUPT_ENABLE) = on ? ON_RX_LEVEL | ON_RX_TIMEOUT : 0;
}
