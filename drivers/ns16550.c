// The 16550 UART of QEMU's virt machine: byte-wide registers and 16-byte FIFOs.
#include "drivers/ns16550.h"

#include "drivers/mmio.h"

enum { DATA, INTERRUPT_ENABLE, FIFO_CONTROL, LINE_CONTROL, MODEM_CONTROL, LINE_STATUS };
enum { DIVISOR_LOW, DIVISOR_HIGH }; // while LINE_DIVISOR_LATCH is set

enum { LINE_8N1 = 0x03, LINE_DIVISOR_LATCH = 0x80 };
enum { STATUS_RECEIVED = 0x01, STATUS_ERRORS = 0x0e, STATUS_FIFO_EMPTY = 0x20 };
enum { FIFO_ON_TRIGGER_14 = 0xc1, FIFO_SIZE = 16 };

void ns16550_init(const SerialPort *port, uint32_t clock_hz) {
    uint32_t divisor = (clock_hz / 16 + SERIAL_BAUD / 2) / SERIAL_BAUD;
    REG8(port->base + LINE_CONTROL) = LINE_DIVISOR_LATCH;
    REG8(port->base + DIVISOR_LOW) = divisor;
    REG8(port->base + DIVISOR_HIGH) = divisor >> 8;
    REG8(port->base + LINE_CONTROL) = LINE_8N1;
    REG8(port->base + FIFO_CONTROL) = FIFO_ON_TRIGGER_14;
    ns16550_listen(port, true);
}

size_t ns16550_read(const SerialPort *port, uint8_t *bytes, size_t room, bool *lost) {
    uintptr_t base = port->base;
    size_t count = 0;
    while (count < room) {
        uint8_t status = REG8(base + LINE_STATUS);
        if (status & STATUS_ERRORS)
            *lost = true;
        if (!(status & STATUS_RECEIVED))
            break;
        bytes[count++] = REG8(base + DATA);
    }
    return count;
}

size_t ns16550_write(const SerialPort *port, const uint8_t *bytes, size_t size) {
    uintptr_t base = port->base;
    if (!(REG8(base + LINE_STATUS) & STATUS_FIFO_EMPTY))
        return 0;
    size_t count = size < FIFO_SIZE ? size : FIFO_SIZE;
    for (size_t i = 0; i < count; i++)
        REG8(base + DATA) = bytes[i];
    return count;
}

void ns16550_listen(const SerialPort *port, bool on) {
    REG8(port->base + INTERRUPT_ENABLE) = on;
}
