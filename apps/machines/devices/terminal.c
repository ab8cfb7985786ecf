// Standard input and output as devices: RARS's keyboard and display, and the Jim machine's UART.
// Keys come at a pace counted in instructions, so that a run with piped input repeats exactly, and
// wait for the last one to be read, so that none is lost.
#include "apps/machines/devices/device.h"

#include "apps/vm/port.h"

enum { KEY_STEPS = 10000, IGNORED_KEY_STEPS = 1000000, DISPLAY_STEPS = 5 };
enum { CONTROL = 0, DATA = 4, READY = 1, INTERRUPTS = 2 };
enum { UART_DATA = 0, UART_CAN_SEND = 1, UART_RECEIVED = 2 };
enum { MOVE_CURSOR = '\a', CLEAR_SCREEN = '\f' };

static Terminal *terminal_of(const Guest *guest) {
    return &registers_of(guest)->terminal;
}

static void try_key(Guest *guest) {
    Terminal *terminal = terminal_of(guest);
    if (terminal->input_ended)
        return;
    int32_t key = services_poll_key(guest);
    if (key >= 0) {
        terminal->key = (uint8_t)key;
        terminal->key_ready = true;
        terminal->key_due = clock_steps(guest) + IGNORED_KEY_STEPS;
        if (terminal->key_interrupts)
            hold_interrupt(guest, UTVAL_KEYBOARD);
    } else if (key == PORT_NO_KEY && !guest->csr.waiting) {
        terminal->key_due = clock_steps(guest) + KEY_STEPS;
    } else if (key == KEYS_ENDED) {
        terminal->input_ended = true;
    }
}

// A RARS handler need not read the key, but would miss one that came while another interrupt waits.
static bool can_take_key(const Guest *guest) {
    const Csrs *csr = &guest->csr;
    return csr->user.enabled & UIP_EXTERNAL ? !csr->held_external : !terminal_of(guest)->key_ready;
}

static void update_keyboard(Guest *guest, Outlook *outlook) {
    const Terminal *terminal = terminal_of(guest);
    if (can_take_key(guest) && terminal->key_due <= clock_steps(guest))
        try_key(guest);
    if (terminal->input_ended)
        return;
    if (terminal->key_due > clock_steps(guest))
        expect_step(outlook, terminal->key_due);
    else
        outlook->key = can_take_key(guest);
}

void terminal_update(Guest *guest, Outlook *outlook) {
    Terminal *terminal = terminal_of(guest);
    if (terminal->display_busy && terminal->display_due <= clock_steps(guest)) {
        terminal->display_busy = false;
        if (terminal->display_interrupts)
            hold_interrupt(guest, UTVAL_DISPLAY);
    }
    if (terminal->display_busy && terminal->display_interrupts)
        expect_step(outlook, terminal->display_due);
    if (terminal->key_interrupts)
        update_keyboard(guest, outlook);
}

void terminal_set_key_interrupts(Guest *guest, bool on) {
    Terminal *terminal = terminal_of(guest);
    if (on && !terminal->key_interrupts)
        terminal->key_due = clock_steps(guest) + KEY_STEPS;
    terminal->key_interrupts = on;
}

// A program that polls gets a key at every other look, so a loop that drains the keyboard ends.
static void poll_key(Guest *guest) {
    Terminal *terminal = terminal_of(guest);
    registers_of(guest)->used |= USES_KEYBOARD;
    guest->services->reads_past_end += terminal->input_ended && !terminal->key_ready;
    if (terminal->key_interrupts)
        return;
    if (terminal->found_empty && !terminal->key_ready)
        try_key(guest);
    terminal->found_empty = !terminal->key_ready;
}

// Some games read the data register alone, and compare it with the last key.
static void take_key(Guest *guest) {
    Terminal *terminal = terminal_of(guest);
    if (!terminal->key_interrupts && !terminal->key_ready &&
        terminal->key_due <= clock_steps(guest))
        try_key(guest);
    if (terminal->key_ready)
        terminal->key_due = clock_steps(guest) + KEY_STEPS;
    terminal->key_ready = false;
}

static bool display_ready(const Guest *guest) {
    return terminal_of(guest)->display_due <= clock_steps(guest);
}

static void send(Guest *guest, const void *bytes, size_t size) {
    Terminal *terminal = terminal_of(guest);
    services_put(guest, bytes, size);
    terminal->display_busy = true;
    terminal->display_due = clock_steps(guest) + DISPLAY_STEPS;
}

static uint32_t peek_keyboard(const Guest *guest, uint32_t offset) {
    const Terminal *terminal = terminal_of(guest);
    if (offset == DATA)
        return terminal->key;
    return (terminal->key_ready ? READY : 0) | (terminal->key_interrupts ? INTERRUPTS : 0);
}

static void prepare_keyboard(Guest *guest, const Access *access) {
    if (access->offset == CONTROL)
        poll_key(guest);
    else
        take_key(guest);
}

static void store_keyboard(Guest *guest, const Access *access) {
    if (access->offset == CONTROL && access->mask & 0xff)
        terminal_set_key_interrupts(guest, access->value & INTERRUPTS);
    else if (access->mask & 0xff && !terminal_of(guest)->key_ready)
        terminal_of(guest)->key = (uint8_t)access->value;
}

static uint32_t peek_display(const Guest *guest, uint32_t offset) {
    if (offset == DATA)
        return terminal_of(guest)->shown;
    return (display_ready(guest) ? READY : 0) |
           (terminal_of(guest)->display_interrupts ? INTERRUPTS : 0);
}

static char *put_decimal(char *text, uint32_t number) {
    for (uint32_t unit = 1000; unit; unit /= 10)
        *text++ = (char)('0' + number / unit % 10);
    return text;
}

// The column is in bits 31 to 20, the row in bits 19 to 8.
static void send_cursor_move(Guest *guest, uint32_t word) {
    char text[] = "\033[0000;0000H";
    put_decimal(put_decimal(text + 2, (word >> 8 & 0xfff) + 1) + 1, (word >> 20) + 1);
    send(guest, text, sizeof text - 1);
}

static void display(Guest *guest, uint32_t word) {
    static const char clear[] = "\033[H\033[2J";
    uint8_t byte = (uint8_t)word;
    bool on_screen = guest->csr.live_inputs & LIVE_PERSON;
    terminal_of(guest)->shown = word;
    if (on_screen && byte == CLEAR_SCREEN)
        send(guest, clear, sizeof clear - 1);
    else if (on_screen && byte == MOVE_CURSOR)
        send_cursor_move(guest, word);
    else
        send(guest, &byte, 1);
}

static void store_display(Guest *guest, const Access *access) {
    Terminal *terminal = terminal_of(guest);
    if (!(access->mask & 0xff))
        return;
    if (access->offset == DATA) {
        display(guest, access->value);
    } else {
        terminal->display_busy = !display_ready(guest);
        terminal->display_interrupts = access->value & INTERRUPTS;
    }
}

static uint32_t peek_uart(const Guest *guest, uint32_t offset) {
    if (offset == UART_DATA)
        return terminal_of(guest)->key;
    return (display_ready(guest) ? UART_CAN_SEND : 0) |
           (terminal_of(guest)->key_ready ? UART_RECEIVED : 0);
}

// One status register serves both directions, so a look at it must not wait for input: the program
// may only want to send. It is taken to be waiting for a key once it looks again and again.
static void prepare_uart(Guest *guest, const Access *access) {
    enum { LOOKS_FOR_KEY = 3 };
    Terminal *terminal = terminal_of(guest);
    if (access->offset == UART_DATA) {
        take_key(guest);
        terminal->idle_looks = 0;
    } else if (terminal->idle_looks == LOOKS_FOR_KEY) {
        poll_key(guest);
    } else if (display_ready(guest)) {
        terminal->idle_looks++;
    }
}

static void store_uart(Guest *guest, const Access *access) {
    uint8_t byte = (uint8_t)access->value;
    if (access->offset == UART_DATA && access->mask & 0xff) {
        send(guest, &byte, 1);
        terminal_of(guest)->idle_looks = 0;
    }
}

const Device rars_keyboard = {
    0, 8, true, USES_KEYBOARD, peek_keyboard, prepare_keyboard, store_keyboard};
const Device rars_display = {8, 8, true, 0, peek_display, NULL, store_display};
const Device jim_uart = {0x10500, 8, false, 0, peek_uart, prepare_uart, store_uart};
