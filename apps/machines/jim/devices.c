// The Jim machine's table of devices, and the small ones among them.
#include "apps/machines/jim/jim.h"

// Eight LEDs in the first byte, and four buttons in the second.

static uint32_t peek_port(const Guest *guest, const Access *access UNUSED) {
    return bench_of(guest)->leds | bench_of(guest)->buttons << 8;
}

static uint32_t load_port(Guest *guest, Access *access) {
    if (access->mask & 0xff00)
        bench_read_buttons(guest);
    return peek_port(guest, access);
}

static void store_port(Guest *guest, Access *access) {
    bench_set_leds(guest, merged(bench_of(guest)->leds, access) & 0xff);
}

static const DeviceModel port = {.peek = peek_port, .load = load_port, .store = store_port};

// Thirty-two pins.

enum { PIO_DATA = 0x0, PIO_INPUTS = 0x4, PIO_CLEAR = 0x8, PIO_SET = 0xc };

static uint32_t peek_pio(const Guest *guest, const Access *access) {
    const Pins *pins = &bench_of(guest)->pins;
    switch (access->offset) {
    case PIO_DATA: return pins->levels;
    case PIO_INPUTS: return ~pins->outputs;
    default: return pins->driven;
    }
}

static uint32_t load_pio(Guest *guest, Access *access) {
    return access->offset == PIO_DATA ? pins_read(guest) : peek_pio(guest, access);
}

static void store_pio(Guest *guest, Access *access) {
    const Pins *pins = &bench_of(guest)->pins;
    switch (access->offset) {
    case PIO_DATA: pins_drive(guest, pins->outputs, merged(pins->driven, access)); break;
    case PIO_INPUTS: pins_drive(guest, ~merged(~pins->outputs, access), pins->driven); break;
    case PIO_CLEAR: pins_drive(guest, pins->outputs, pins->driven & ~access->value); break;
    default: pins_drive(guest, pins->outputs, pins->driven | access->value); break;
    }
}

static const DeviceModel pio = {
    .uses = USES_PINS, .peek = peek_pio, .load = load_pio, .store = store_pio};

// The UART.

enum { UART_DATA = 0, UART_CAN_SEND = 1, UART_RECEIVED = 2 };

static uint32_t peek_uart(const Guest *guest, const Access *access) {
    const Tty *tty = &bench_of(guest)->tty;
    if (access->offset == UART_DATA)
        return tty->key;
    return (tty_can_send(guest) ? UART_CAN_SEND : 0) | (tty->key_ready ? UART_RECEIVED : 0);
}

static uint32_t load_uart(Guest *guest, Access *access) {
    if (access->offset == UART_DATA)
        return tty_take(guest);
    tty_look(guest);
    return peek_uart(guest, access);
}

static void store_uart(Guest *guest, Access *access) {
    uint8_t byte = (uint8_t)access->value;
    if (access->offset == UART_DATA && access->mask & 0xff)
        tty_send(guest, &byte, 1);
}

static const DeviceModel uart = {.peek = peek_uart, .load = load_uart, .store = store_uart};

// The interrupt controller.

enum { INPUTS = 0x0, ENABLED = 0x4, REQUESTS = 0x8, BY_EDGE = 0xc, EDGES = 0x10, EDGES_SET = 0x14 };

typedef struct Controller {
    uint32_t inputs, enabled, by_edge, edges;
} Controller;

static uint32_t requests(const Controller *controller) {
    return controller->enabled & ((controller->inputs & ~controller->by_edge) |
                                  (controller->edges & controller->by_edge));
}

static uint32_t peek_controller(const Guest *guest UNUSED, const Access *access) {
    const Controller *controller = access->state;
    switch (access->offset) {
    case INPUTS: return controller->inputs;
    case ENABLED: return controller->enabled;
    case REQUESTS: return requests(controller);
    case BY_EDGE: return controller->by_edge;
    default: return controller->edges;
    }
}

static uint32_t load_controller(Guest *guest, Access *access) {
    devices_update(guest, &(Outlook){0});
    return peek_controller(guest, access);
}

static void store_controller(Guest *guest, Access *access) {
    Controller *controller = access->state;
    Bench *bench = bench_of(guest);
    switch (access->offset) {
    case ENABLED: controller->enabled = merged(controller->enabled, access); break;
    case BY_EDGE: controller->by_edge = merged(controller->by_edge, access); break;
    case EDGES: controller->edges &= ~access->value; break;
    case EDGES_SET: controller->edges |= access->value; break;
    default: break;
    }
    if (controller->enabled >> LINE_BUTTONS & 1)
        bench_read_buttons(guest);
    tty_listen(guest, controller->enabled >> LINE_RECEIVED & 1);
    bench->eager |= controller->by_edge || controller->enabled >> LINE_CAN_SEND & 1;
}

static const DeviceModel interrupt_controller = {
    .state_size = sizeof(Controller),
    .peek = peek_controller,
    .load = load_controller,
    .store = store_controller,
};

static bool interrupts(Guest *guest, Outlook *outlook) {
    Controller *controller = device_state_of(guest, &interrupt_controller);
    const Bench *bench = bench_of(guest);
    device_set_line(guest, LINE_BUTTONS, bench->buttons);
    device_set_line(guest, LINE_CAN_SEND, tty_can_send(guest));
    device_set_line(guest, LINE_RECEIVED, bench->tty.key_ready);
    controller->edges |= (uint32_t)bench->lines & ~controller->inputs;
    controller->inputs = (uint32_t)bench->lines;
    if (controller->enabled >> LINE_BUTTONS & 1)
        outlook->live |= LIVE_PERSON;
    if (controller->enabled >> LINE_CAN_SEND & 1 && !tty_can_send(guest))
        expect_step(outlook, bench->tty.sent_due);
    return requests(controller);
}

// The system block. Its last two registers only hold what is written.

enum { HALT = 0x0, CLOCK_SPEED = 0x4, PIN_FUNCTION = 0x8, SYSTEM_BYTES = 0x10 };

static uint32_t peek_system(const Guest *guest, const Access *access) {
    if (access->offset == CLOCK_SPEED)
        return clock_ticks_per_us(guest) * 1000000;
    return device_scratch.peek(guest, access);
}

static void store_system(Guest *guest, Access *access) {
    if (access->offset == HALT)
        devices_halt(guest, 0);
    else if (access->offset >= PIN_FUNCTION)
        device_scratch.store(guest, access);
}

static const DeviceModel system_block = {
    .state_size = SYSTEM_BYTES, .peek = peek_system, .store = store_system};

static const uint64_t never = UINT64_MAX;

static const Device rows[] = {
    {"PORT", 0x10000, 4, .model = &port},
    {"LCD", 0x10100, 4, .model = &jim_lcd},
    {"TIMER", 0x10200, 0x18, .model = &jim_timer},
    {"PIO", 0x10300, 0x10, .model = &pio},
    {"INTERRUPTS", 0x10400, 0x18, .model = &interrupt_controller},
    {"UART", 0x10500, 8, .model = &uart},
    {"SYSTEM", 0x10700, SYSTEM_BYTES, .model = &system_block},
    {"MTIME", 0x10710, 8, .model = &device_mtime},
    {"MTIMECMP", 0x10718, 8, &device_mtimecmp, .config = &never},
    {0},
};

static bool gate(Guest *guest, Access *access) {
    if (guest->csr.user_mode)
        access->refusal = "the devices answer only M-mode";
    return !access->refusal;
}

const DeviceTable jim_devices = {
    .rows = rows,
    .parts = {.leds = 8, .buttons = 4, .first_button = 1},
    .gate = gate,
    .waits_for_keys = true,
    .interrupts = interrupts,
};
