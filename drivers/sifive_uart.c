// The FE310's UART: 8-byte FIFOs, whose state shows in the top bit of the data registers.
#include "drivers/sifive_uart.h"

#include "drivers/mmio.h"

enum {
    TX_DATA = 0x00,
    RX_DATA = 0x04,
    TX_CONTROL = 0x08,
    RX_CONTROL = 0x0c,
    INTERRUPT_ENABLE = 0x10,
    INTERRUPT_PENDING = 0x14,
    DIVISOR = 0x18,
};

#define TX_FULL 0x80000000u
#define RX_EMPTY 0x80000000u
enum { ENABLE = 1, WATERMARK_7 = 7 << 16, RX_ABOVE_WATERMARK = 2 };

void sifive_uart_init(const SerialPort *port, uint32_t clock_hz) {
    REG32(port->base + DIVISOR) = clock_hz / SERIAL_BAUD - 1;
    REG32(port->base + TX_CONTROL) = ENABLE;
    REG32(port->base + RX_CONTROL) = ENABLE;
    // What came before the rate was set is noise.
    while (!port->holds_sender && !(REG32(port->base + RX_DATA) & RX_EMPTY)) {
    }
    sifive_uart_listen(port, true);
}

// There is no overrun flag. A FIFO with all 8 places taken is the only sign of a lost byte.
static bool receiver_is_full(uintptr_t base) {
    REG32(base + RX_CONTROL) = ENABLE | WATERMARK_7;
    bool full = REG32(base + INTERRUPT_PENDING) & RX_ABOVE_WATERMARK;
    REG32(base + RX_CONTROL) = ENABLE;
    return full;
}

size_t sifive_uart_read(const SerialPort *port, uint8_t *bytes, size_t room, bool *lost) {
    uintptr_t base = port->base;
    if (!port->holds_sender && receiver_is_full(base))
        *lost = true;
    size_t count = 0;
    for (uint32_t data; count < room && !((data = REG32(base + RX_DATA)) & RX_EMPTY);)
        bytes[count++] = data;
    return count;
}

size_t sifive_uart_write(const SerialPort *port, const uint8_t *bytes, size_t size) {
    uintptr_t base = port->base;
    size_t count = 0;
    while (count < size && !(REG32(base + TX_DATA) & TX_FULL))
        REG32(base + TX_DATA) = bytes[count++];
    return count;
}

void sifive_uart_listen(const SerialPort *port, bool on) {
    REG32(port->base + INTERRUPT_ENABLE) = on ? RX_ABOVE_WATERMARK : 0;
}
