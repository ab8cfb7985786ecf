// SiFive's UART. A character is sent at once, so the transmit queue is always empty.
#include "apps/machines/hifive1/fe310.h"
#include "apps/machines/peripherals/serial.h"

#define UART_REGISTERS(ONE, MANY)                                                                  \
    ONE(txdata, 0x00, 0, 0, PLAIN)                                                                 \
    ONE(rxdata, 0x04, 0, 0, LOAD_ACTS)                                                             \
    ONE(txctrl, 0x08, 0x70003, 0, PLAIN)                                                           \
    ONE(rxctrl, 0x0c, 0x70001, 0, PLAIN)                                                           \
    ONE(ie, 0x10, 3, 0, PLAIN)                                                                     \
    ONE(ip, 0x14, 0, 0, PLAIN)                                                                     \
    ONE(div, 0x18, 0xffff, 0, PLAIN)
REGISTERS(uart, UART_REGISTERS);

enum { DEPTH = 8, ENABLED = 1, MARK_SHIFT = 16, BELOW_TX_MARK = 1, ABOVE_RX_MARK = 2 };
#define EMPTY 0x80000000u

typedef struct Uart {
    uint32_t words[uart_WORDS];
    Fifo looped;
} Uart;

static Serial serial_of(const Device *device, Uart *uart) {
    return (Serial){device, &uart->looped};
}

static uint32_t pending(const Guest *guest, const Device *device, Uart *uart) {
    unsigned waiting = serial_waiting(guest, serial_of(device, uart));
    return (uart->words[txctrl] >> MARK_SHIFT ? BELOW_TX_MARK : 0) |
           (waiting > uart->words[rxctrl] >> MARK_SHIFT ? ABOVE_RX_MARK : 0);
}

static uint32_t value(const Guest *guest, const Touch *touch) {
    Serial serial = serial_of(touch->access->device, touch->access->state);
    if (touch->id == rxdata)
        return serial_waiting(guest, serial) ? serial_first(guest, serial) : EMPTY;
    if (touch->id == ip)
        return pending(guest, serial.device, touch->access->state);
    return stored_word(touch);
}

static void before_load(Guest *guest, const Touch *touch) {
    Serial serial = serial_of(touch->access->device, touch->access->state);
    if (touch->id == rxdata)
        serial_poll(guest, serial);
    else if (touch->id == ip)
        serial_look(guest, serial);
}

static void after_load(Guest *guest, const Touch *touch) {
    serial_drop(guest, serial_of(touch->access->device, touch->access->state));
}

// The console needs no set-up, since the board's boot loader leaves it on.
static void after_store(Guest *guest, const Touch *touch) {
    Serial serial = serial_of(touch->access->device, touch->access->state);
    if (touch->id == ie)
        serial_listen(guest, serial, touch->stored & ABOVE_RX_MARK);
    else if (touch->id != txdata)
        return;
    else if (serial_is_console(serial.device) || touch->words[txctrl] & ENABLED)
        serial_send(guest, serial, DEPTH, (uint8_t)touch->stored);
    else
        device_note(guest, touch->access, "sends nothing until bit 0 of txctrl is set");
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook UNUSED) {
    Uart *uart = unit->state;
    device_set_line(guest, unit->device->line,
                    pending(guest, unit->device, uart) & uart->words[ie]);
}

const Block fe310_uart = {BLOCK(uart, Uart),        .model.update = update,
                          .value = value,           .before_load = before_load,
                          .after_load = after_load, .after_store = after_store};
