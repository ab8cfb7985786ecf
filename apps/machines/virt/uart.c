// The 16550 UART of QEMU's virt machine, wired to the console. Its registers are single bytes.
#include "apps/machines/virt/virt.h"

enum { DATA, IER, IIR, LCR, MCR, LSR, MSR, SCR, FCR = IIR };
enum { IER_RECEIVED = 1, IER_SENT = 2, IER_BITS = 0xf };
enum { IIR_NONE = 1, IIR_SENT = 2, IIR_RECEIVED = 4, IIR_FIFOS_ON = 0xc0 };
enum { LSR_RECEIVED = 1, LSR_CAN_SEND = 0x60 };
enum { FCR_FIFOS_ON = 1, LCR_DIVISOR = 0x80, MCR_OUT2 = 8, MCR_BITS = 0x1f, MSR_CONNECTED = 0xb0 };

typedef struct Uart {
    uint8_t bytes[8];
    uint8_t divisor[2]; // takes the place of DATA and IER while LCR_DIVISOR is set
    bool sent_unseen;   // the transmit interrupt: set by each character, cleared by reading IIR
} Uart;

static void reset(Guest *guest UNUSED, const Unit *unit) {
    *(Uart *)unit->state = (Uart){.bytes = {[MCR] = MCR_OUT2}, .divisor = {12}};
}

static bool is_divisor(const Uart *uart, unsigned number) {
    return number <= IER && uart->bytes[LCR] & LCR_DIVISOR;
}

static uint8_t interrupt_cause(const Guest *guest, const Uart *uart) {
    if (uart->bytes[IER] & IER_RECEIVED && bench_of(guest)->tty.key_ready)
        return IIR_RECEIVED;
    return uart->bytes[IER] & IER_SENT && uart->sent_unseen ? IIR_SENT : IIR_NONE;
}

static uint8_t register_value(const Guest *guest, const Uart *uart, unsigned number) {
    const Tty *tty = &bench_of(guest)->tty;
    if (is_divisor(uart, number))
        return uart->divisor[number];
    switch (number) {
    case DATA: return tty->key_ready ? tty->key : 0;
    case IIR:
        return interrupt_cause(guest, uart) | (uart->bytes[FCR] & FCR_FIFOS_ON ? IIR_FIFOS_ON : 0);
    case LSR: return LSR_CAN_SEND | (tty->key_ready ? LSR_RECEIVED : 0);
    case MSR: return MSR_CONNECTED;
    default: return uart->bytes[number];
    }
}

static uint32_t peek(const Guest *guest, const Access *access) {
    uint32_t word = 0;
    for (unsigned i = 0; i < 4; i++)
        word |= (uint32_t)register_value(guest, access->state, access->offset + i) << 8 * i;
    return word;
}

// As on QEMU, an access of any width reaches only the register at its address.
static uint32_t load(Guest *guest, Access *access) {
    Uart *uart = access->state;
    unsigned number = access->address % 8;
    bool is_data = number == DATA && !is_divisor(uart, number);
    if (number == LSR)
        tty_look(guest);
    else if (is_data)
        tty_poll(guest);
    uint32_t value = register_value(guest, uart, number);
    if (is_data && bench_of(guest)->tty.key_ready)
        tty_take(guest);
    else if (number == IIR && interrupt_cause(guest, uart) == IIR_SENT)
        uart->sent_unseen = false;
    guest->resync |= uart->bytes[IER] && number != LSR; // its line may drop
    return value << 8 * (number % 4);
}

static void enable_interrupts(Guest *guest, Uart *uart, uint8_t enabled) {
    if ((enabled ^ uart->bytes[IER]) & IER_SENT)
        uart->sent_unseen = enabled & IER_SENT;
    uart->bytes[IER] = enabled & IER_BITS;
    tty_listen(guest, enabled & IER_RECEIVED);
}

static void store(Guest *guest, Access *access) {
    Uart *uart = access->state;
    unsigned number = access->address % 8;
    uint8_t byte = (uint8_t)(access->value >> 8 * (number % 4));
    if (is_divisor(uart, number)) {
        uart->divisor[number] = byte;
    } else if (number == DATA) {
        tty_send(guest, &byte, 1);
        uart->sent_unseen = true;
    } else if (number == IER) {
        enable_interrupts(guest, uart, byte);
    } else {
        uart->bytes[number] = number == MCR ? byte & MCR_BITS : byte;
    }
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook UNUSED) {
    device_set_line(guest, unit->device->line, interrupt_cause(guest, unit->state) != IIR_NONE);
}

static const RegisterName names[] = {
    {DATA, "RBR_THR", 0, 0}, {IER, "IER", 0, 0}, {IIR, "IIR_FCR", 0, 0},
    {LCR, "LCR", 0, 0},      {MCR, "MCR", 0, 0}, {LSR, "LSR", 0, 0},
    {MSR, "MSR", 0, 0},      {SCR, "SCR", 0, 0}, {0}};

const DeviceModel virt_uart = {.state_size = sizeof(Uart),
                               .quiet_loads = true,
                               .reset = reset,
                               .peek = peek,
                               .load = load,
                               .store = store,
                               .update = update,
                               .names = DEVICE_NAMES(names)};
