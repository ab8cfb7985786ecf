// The RP2350's UART, which is Arm's PL011. A character is sent at once, so the transmit queue is
// always empty.
#include "apps/machines/peripherals/serial.h"
#include "apps/machines/pico2/rp2350.h"

#define UART_REGISTERS(ONE, MANY)                                                                  \
    ONE(UARTFR, 0x18, 0, 0, PLAIN)                                                                 \
    ONE(UARTDR, 0x00, 0, 0, LOAD_ACTS)                                                             \
    ONE(UARTRSR, 0x04, 0, 0, PLAIN)                                                                \
    ONE(UARTILPR, 0x20, 0, 0, NOT_MODELLED)                                                        \
    ONE(UARTIBRD, 0x24, 0xffff, 0, PLAIN)                                                          \
    ONE(UARTFBRD, 0x28, 0x3f, 0, PLAIN)                                                            \
    ONE(UARTLCR_H, 0x2c, 0xff, 0, PLAIN)                                                           \
    ONE(UARTCR, 0x30, 0xff87, 0x300, PLAIN)                                                        \
    ONE(UARTIFLS, 0x34, 0x3f, 0x12, PLAIN)                                                         \
    ONE(UARTIMSC, 0x38, 0x7ff, 0, PLAIN)                                                           \
    ONE(UARTRIS, 0x3c, 0, 0, PLAIN)                                                                \
    ONE(UARTMIS, 0x40, 0, 0, PLAIN)                                                                \
    ONE(UARTICR, 0x44, 0, 0, PLAIN)                                                                \
    ONE(UARTDMACR, 0x48, 7, 0, PLAIN)
REGISTERS(uart, UART_REGISTERS);

enum { DEPTH = 32, NOTHING_RECEIVED = 1 << 4, ALL_SENT = 1 << 7 };
enum { CAN_SEND = 0x101, RECEIVE_INTERRUPTS = 0x50, SEND_INTERRUPT = 0x20 };
enum { UART1_PINS = 0x0ff00ff0 };

typedef struct Uart {
    uint32_t words[uart_WORDS]; // words[UARTRIS] has SEND_INTERRUPT
    Fifo looped;
} Uart;

static Serial serial_of(const Device *device, Uart *uart) {
    return (Serial){device, &uart->looped};
}

static uint32_t raw_interrupts(const Guest *guest, const Device *device, Uart *uart) {
    bool waiting = serial_waiting(guest, serial_of(device, uart));
    return uart->words[UARTRIS] | (waiting ? RECEIVE_INTERRUPTS : 0);
}

static uint32_t value(const Guest *guest, const Touch *touch) {
    Uart *uart = touch->access->state;
    Serial serial = serial_of(touch->access->device, uart);
    switch (touch->id) {
    case UARTFR: return ALL_SENT | (serial_waiting(guest, serial) ? 0 : NOTHING_RECEIVED);
    case UARTDR: return serial_waiting(guest, serial) ? serial_first(guest, serial) : 0;
    case UARTRIS: return raw_interrupts(guest, serial.device, uart);
    case UARTMIS: return raw_interrupts(guest, serial.device, uart) & uart->words[UARTIMSC];
    default: return stored_word(touch);
    }
}

static void before_load(Guest *guest, const Touch *touch) {
    if (touch->id == UARTFR || touch->id == UARTRIS)
        serial_look(guest, serial_of(touch->access->device, touch->access->state));
}

static void after_load(Guest *guest, const Touch *touch) {
    serial_drop(guest, serial_of(touch->access->device, touch->access->state));
}

// The console needs no set-up, since the firmware has done it.
static void send(Guest *guest, const Touch *touch) {
    Serial serial = serial_of(touch->access->device, touch->access->state);
    if (!serial_is_console(serial.device)) {
        if ((touch->words[UARTCR] & CAN_SEND) != CAN_SEND) {
            device_note(guest, touch->access, "sends nothing until UARTCR has UARTEN and TXE");
            return;
        }
        rp2350_pins_expect(guest, touch->access, UART1_PINS, FUNCTION_UART);
    }
    serial_send(guest, serial, DEPTH, (uint8_t)touch->stored);
    touch->words[UARTRIS] |= SEND_INTERRUPT;
}

static void after_store(Guest *guest, const Touch *touch) {
    if (touch->id == UARTDR)
        send(guest, touch);
    else if (touch->id == UARTICR)
        touch->words[UARTRIS] &= ~touch->access->value;
    else if (touch->id == UARTIMSC)
        serial_listen(guest, serial_of(touch->access->device, touch->access->state),
                      touch->stored & RECEIVE_INTERRUPTS);
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook UNUSED) {
    Uart *uart = unit->state;
    uint32_t asking = raw_interrupts(guest, unit->device, uart) & uart->words[UARTIMSC];
    device_set_line(guest, unit->device->line, asking);
}

const Block rp2350_uart = {BLOCK(uart, Uart),        .model.update = update,
                           .value = value,           .before_load = before_load,
                           .after_load = after_load, .after_store = after_store};
