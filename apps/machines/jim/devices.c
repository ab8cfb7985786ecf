// The Jim course machine: its LEDs and buttons, interrupt controller and system block.
#include "apps/machines/devices/device.h"

static uint32_t peek_port(const Guest *guest, uint32_t offset) {
    (void)offset;
    return registers_of(guest)->leds | (uint32_t)registers_of(guest)->buttons << 8;
}

static void prepare_port(Guest *guest, const Access *access) {
    if (access->mask & 0xff00)
        registers_of(guest)->used |= USES_BUTTONS;
}

static void store_port(Guest *guest, const Access *access) {
    Registers *registers = registers_of(guest);
    uint8_t leds = (uint8_t)merged(registers->leds, access);
    registers->used |= USES_LEDS;
    if (leds != registers->leds)
        log_output(guest, SIGNAL_LEDS, leds);
    registers->leds = leds;
}

static const Device port = {0x10000, 4, false, 0, peek_port, prepare_port, store_port};

enum { INPUTS = 0x0, ENABLED = 0x4, REQUESTS = 0x8, BY_EDGE = 0xc, EDGES = 0x10, EDGES_SET = 0x14 };
enum { LINE_TIMER = 0x10, LINE_BUTTONS = 0x20, LINE_CAN_SEND = 0x100, LINE_RECEIVED = 0x200 };

static uint32_t requests(const Controller *controller) {
    return controller->enabled & ((controller->inputs & ~controller->by_edge) |
                                  (controller->edges & controller->by_edge));
}

static uint32_t peek_controller(const Guest *guest, uint32_t offset) {
    const Controller *controller = &registers_of(guest)->controller;
    switch (offset) {
    case INPUTS: return controller->inputs;
    case ENABLED: return controller->enabled;
    case REQUESTS: return requests(controller);
    case BY_EDGE: return controller->by_edge;
    default: return controller->edges;
    }
}

static void prepare_controller(Guest *guest, const Access *access) {
    (void)access;
    devices_update(guest);
}

static void enable_lines(Guest *guest, uint32_t lines) {
    Registers *registers = registers_of(guest);
    registers->controller.enabled = lines;
    registers->used |=
        (lines & LINE_BUTTONS ? USES_BUTTONS : 0) | (lines & LINE_RECEIVED ? USES_KEYBOARD : 0);
    registers->terminal.display_interrupts = lines & LINE_CAN_SEND;
    terminal_set_key_interrupts(guest, lines & LINE_RECEIVED);
}

static void store_controller(Guest *guest, const Access *access) {
    Controller *controller = &registers_of(guest)->controller;
    switch (access->offset) {
    case ENABLED: enable_lines(guest, merged(controller->enabled, access)); break;
    case BY_EDGE: controller->by_edge = merged(controller->by_edge, access); break;
    case EDGES: controller->edges &= ~access->value; break;
    case EDGES_SET: controller->edges |= access->value; break;
    default: break;
    }
}

static const Device interrupt_controller = {
    0x10400, 0x18, false, 0, peek_controller, prepare_controller, store_controller};

enum { HALT = 0x0, CLOCK_SPEED = 0x4, PIN_FUNCTION = 0x8, LED_SOURCE = 0xc };

static uint32_t peek_system(const Guest *guest, uint32_t offset) {
    switch (offset) {
    case CLOCK_SPEED: return clock_ticks_per_us(guest) * 1000000;
    case PIN_FUNCTION: return registers_of(guest)->pin_function;
    case LED_SOURCE: return registers_of(guest)->led_source;
    default: return 0;
    }
}

static void store_system(Guest *guest, const Access *access) {
    Registers *registers = registers_of(guest);
    if (access->offset == HALT)
        devices_halt(guest);
    else if (access->offset == PIN_FUNCTION)
        registers->pin_function = merged(registers->pin_function, access);
    else if (access->offset == LED_SOURCE)
        registers->led_source = merged(registers->led_source, access);
}

static const Device system_block = {0x10700, 0x10, false, 0, peek_system, NULL, store_system};

static bool update(Guest *guest, Outlook *outlook) {
    Registers *registers = registers_of(guest);
    Controller *controller = &registers->controller;
    uint32_t inputs = (jim_timer_update(guest, outlook) ? LINE_TIMER : 0) |
                      (registers->buttons ? LINE_BUTTONS : 0) |
                      (registers->terminal.display_busy ? 0 : LINE_CAN_SEND) |
                      (registers->terminal.key_ready ? LINE_RECEIVED : 0);
    controller->edges |= inputs & ~controller->inputs;
    controller->inputs = inputs;
    if (controller->enabled & LINE_BUTTONS)
        outlook->live |= LIVE_PERSON;
    return requests(controller);
}

static const Device *const devices[] = {
    &port,     &jim_lcd,      &jim_timer, &jim_pio,     &interrupt_controller,
    &jim_uart, &system_block, &jim_time,  &jim_compare, NULL,
};

const DeviceTable jim_devices = {devices, update};
