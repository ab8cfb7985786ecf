// The DE1-SoC's two ways to type: the JTAG UART, which is also its text output, and a PS/2
// keyboard. Both take their keys from standard input.
#include "apps/machines/de1soc/de1soc.h"
#include "apps/machines/peripherals/fifo.h"

#include <ctype.h>
#include <string.h>

#define PORT_REGISTERS(ONE, MANY)                                                                  \
    ONE(DATA, 0, 0, 0, LOAD_ACTS)                                                                  \
    ONE(CONTROL, 4, 3, 0, PLAIN)
REGISTERS(port, PORT_REGISTERS);

enum { VALID = 1 << 15, COUNT_SHIFT = 16 };
enum { ON_READ = 1, ON_WRITE = 2, PENDING_SHIFT = 8, HOST_CONNECTED = 1 << 10, WRITE_SPACE = 64 };

static void listen_if_asked(Guest *guest, const Touch *touch) {
    if (touch->id == CONTROL)
        tty_listen(guest, touch->stored & ON_READ);
}

// The JTAG UART

static uint32_t uart_pending(const Guest *guest, const uint32_t *words) {
    return words[CONTROL] & (ON_WRITE | (bench_of(guest)->tty.key_ready ? ON_READ : 0));
}

static uint32_t uart_value(const Guest *guest, const Touch *touch) {
    const Tty *tty = &bench_of(guest)->tty;
    if (touch->id == DATA)
        return tty->key_ready ? VALID | tty->key : 0;
    return stored_word(touch) | uart_pending(guest, touch->words) << PENDING_SHIFT |
           HOST_CONNECTED | WRITE_SPACE << COUNT_SHIFT;
}

static void before_uart_load(Guest *guest, const Touch *touch) {
    if (touch->id != DATA)
        return;
    tty_poll(guest);
    expect_same_if(guest, tty_is_quiet(guest));
}

static void after_uart_load(Guest *guest, const Touch *touch UNUSED) {
    if (bench_of(guest)->tty.key_ready)
        tty_take(guest);
}

static void after_uart_store(Guest *guest, const Touch *touch) {
    uint8_t byte = (uint8_t)touch->stored;
    if (touch->id == DATA && touch->access->mask & 0xff)
        tty_send(guest, &byte, 1);
    listen_if_asked(guest, touch);
}

static void update_uart(Guest *guest, const Unit *unit, Outlook *outlook UNUSED) {
    device_set_line(guest, unit->device->line, uart_pending(guest, unit->state));
}

const Block de1soc_uart = {BLOCK(port, uint32_t[port_WORDS]),
                           .model.update = update_uart,
                           .value = uart_value,
                           .before_load = before_uart_load,
                           .after_load = after_uart_load,
                           .after_store = after_uart_store};

// The keyboard. Each character typed is a key going down and up, in scan code set 2.

enum { KEY_UP = 0xf0, COMMAND_RESET = 0xff, COMMAND_TAKEN = 0xfa, TEST_PASSED = 0xaa };

typedef struct Keyboard {
    uint32_t words[port_WORDS];
    Fifo codes;
} Keyboard;

static uint8_t scan_code(uint8_t character) {
    static const char keys[] = "abcdefghijklmnopqrstuvwxyz0123456789 \n\r\t\x7f\x1b-=,./;";
    static const uint8_t codes[] = {0x1c, 0x32, 0x21, 0x23, 0x24, 0x2b, 0x34, 0x33, 0x43, 0x3b,
                                    0x42, 0x4b, 0x3a, 0x31, 0x44, 0x4d, 0x15, 0x2d, 0x1b, 0x2c,
                                    0x3c, 0x2a, 0x1d, 0x22, 0x35, 0x1a, 0x45, 0x16, 0x1e, 0x26,
                                    0x25, 0x2e, 0x36, 0x3d, 0x3e, 0x46, 0x29, 0x5a, 0x5a, 0x0d,
                                    0x66, 0x76, 0x4e, 0x55, 0x41, 0x49, 0x4a, 0x4c};
    const char *key = memchr(keys, tolower(character), sizeof codes);
    return key ? codes[key - keys] : 0;
}

static void take_key(Guest *guest, Keyboard *keyboard) {
    if (keyboard->codes.count || !bench_of(guest)->tty.key_ready)
        return;
    uint8_t code = scan_code(tty_take(guest));
    if (!code)
        return;
    fifo_put(&keyboard->codes, FIFO_ENTRIES, code);
    fifo_put(&keyboard->codes, FIFO_ENTRIES, KEY_UP);
    fifo_put(&keyboard->codes, FIFO_ENTRIES, code);
}

static uint32_t keyboard_pending(const Keyboard *keyboard) {
    return keyboard->codes.count ? keyboard->words[CONTROL] & ON_READ : 0;
}

static uint32_t keyboard_value(const Guest *guest UNUSED, const Touch *touch) {
    const Keyboard *keyboard = touch->access->state;
    const Fifo *codes = &keyboard->codes;
    if (touch->id == DATA)
        return codes->count ? codes->count << COUNT_SHIFT | VALID | fifo_first(codes) : 0;
    return stored_word(touch) | keyboard_pending(keyboard) << PENDING_SHIFT;
}

static void before_keyboard_load(Guest *guest, const Touch *touch) {
    Keyboard *keyboard = touch->access->state;
    if (touch->id != DATA || keyboard->codes.count)
        return;
    tty_poll(guest);
    take_key(guest, keyboard);
    expect_same_if(guest, tty_is_quiet(guest) && !keyboard->codes.count);
}

static void after_keyboard_load(Guest *guest UNUSED, const Touch *touch) {
    fifo_drop(&((Keyboard *)touch->access->state)->codes);
}

static void after_keyboard_store(Guest *guest, const Touch *touch) {
    Fifo *codes = &((Keyboard *)touch->access->state)->codes;
    if (touch->id == DATA)
        fifo_put(codes, FIFO_ENTRIES, COMMAND_TAKEN);
    if (touch->id == DATA && (uint8_t)touch->stored == COMMAND_RESET)
        fifo_put(codes, FIFO_ENTRIES, TEST_PASSED);
    listen_if_asked(guest, touch);
}

static void update_keyboard(Guest *guest, const Unit *unit, Outlook *outlook UNUSED) {
    Keyboard *keyboard = unit->state;
    if (keyboard->words[CONTROL] & ON_READ)
        take_key(guest, keyboard);
    device_set_line(guest, unit->device->line, keyboard_pending(keyboard));
}

const Block de1soc_keyboard = {BLOCK(port, Keyboard),
                               .model.update = update_keyboard,
                               .value = keyboard_value,
                               .before_load = before_keyboard_load,
                               .after_load = after_keyboard_load,
                               .after_store = after_keyboard_store};
