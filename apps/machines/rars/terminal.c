// RARS's Keyboard and Display MMIO Simulator. Each half has a control word, then a data word.
#include "apps/machines/rars/rars.h"

enum { CONTROL = 0, DATA = 4, READY = 1, INTERRUPTS = 2 };
enum { MOVE_CURSOR = '\a', CLEAR_SCREEN = '\f' };

static const RegisterName names[] = {NAMED(CONTROL), NAMED(DATA), {0}};

static uint32_t control_word(bool ready, bool interrupts) {
    return (ready ? READY : 0) | (interrupts ? INTERRUPTS : 0);
}

static uint32_t peek_keyboard(const Guest *guest, const Access *access) {
    const Tty *tty = &bench_of(guest)->tty;
    return access->offset == DATA ? tty->key : control_word(tty->key_ready, tty->listening);
}

static uint32_t load_keyboard(Guest *guest, Access *access) {
    if (access->offset == DATA)
        return tty_take(guest);
    tty_poll(guest);
    if (tty_is_quiet(guest))
        device_expect_same(guest);
    return peek_keyboard(guest, access);
}

// In RARS the segment is plain memory until a tool is connected, and some programs keep an array or
// a string at its start. They give themselves away with a store that means nothing to the keyboard.
static bool is_plain_data(const Access *access) {
    bool sets_every_bit = access->value == access->mask || access->value == UINT8_MAX;
    return access->offset == CONTROL && access->value > (READY | INTERRUPTS) && !sets_every_bit;
}

static void store_keyboard(Guest *guest, Access *access) {
    Tty *tty = &bench_of(guest)->tty;
    if (is_plain_data(access)) {
        devices_hide_segment(guest, true);
        uint32_t word = 0, address = access->address & ~3u;
        guest_peek(guest, address, &word, sizeof word);
        word = merged(word, access);
        if (!guest_poke(guest, address, &word, sizeof word))
            access->refusal = "the board has no memory left for this";
    } else if (access->offset == CONTROL && access->mask & 0xff) {
        tty_listen(guest, access->value & INTERRUPTS);
    } else if (access->mask & 0xff && !tty->key_ready) {
        tty->key = (uint8_t)access->value;
    }
}

static void update_keyboard(Guest *guest, const Unit *unit UNUSED, Outlook *outlook UNUSED) {
    const Tty *tty = &bench_of(guest)->tty;
    device_set_line(guest, LINE_KEYBOARD, tty->key_ready && tty->listening);
}

const DeviceModel rars_keyboard = {
    .uses = USES_KEYBOARD,
    .peek = peek_keyboard,
    .load = load_keyboard,
    .store = store_keyboard,
    .update = update_keyboard,
    .names = DEVICE_NAMES(names),
};

typedef struct TextDisplay {
    uint32_t shown;
    bool busy, interrupts;
} TextDisplay;

static uint32_t peek_display(const Guest *guest, const Access *access) {
    const TextDisplay *display = access->state;
    return access->offset == DATA ? display->shown
                                  : control_word(tty_can_send(guest), display->interrupts);
}

static char *put_four_digits(char *text, uint32_t number) {
    for (uint32_t unit = 1000; unit; unit /= 10)
        *text++ = (char)('0' + number / unit % 10);
    return text;
}

// The column is in bits 31 to 20, the row in bits 19 to 8.
static void send_cursor_move(Guest *guest, uint32_t word) {
    char text[] = "\033[0000;0000H";
    put_four_digits(put_four_digits(text + 2, (word >> 8 & 0xfff) + 1) + 1, (word >> 20) + 1);
    tty_send(guest, text, sizeof text - 1);
}

static void show(Guest *guest, uint32_t word) {
    static const char clear[] = "\033[H\033[2J";
    uint8_t byte = (uint8_t)word;
    bool on_screen = guest->csr.live_inputs & LIVE_PERSON;
    if (on_screen && byte == CLEAR_SCREEN)
        tty_send(guest, clear, sizeof clear - 1);
    else if (on_screen && byte == MOVE_CURSOR)
        send_cursor_move(guest, word);
    else
        tty_send(guest, &byte, 1);
}

static void store_display(Guest *guest, Access *access) {
    TextDisplay *display = access->state;
    if (!(access->mask & 0xff))
        return;
    if (access->offset == DATA) {
        display->shown = access->value;
        show(guest, access->value);
    } else {
        display->interrupts = access->value & INTERRUPTS;
        bench_of(guest)->eager |= display->interrupts;
    }
    display->busy = !tty_can_send(guest);
}

static void update_display(Guest *guest, const Unit *unit, Outlook *outlook) {
    TextDisplay *display = unit->state;
    if (display->busy && tty_can_send(guest)) {
        display->busy = false;
        if (display->interrupts)
            rars_interrupt(guest, UTVAL_DISPLAY);
    }
    if (display->busy && display->interrupts)
        expect_step(outlook, bench_of(guest)->tty.sent_due);
    device_set_line(guest, LINE_DISPLAY, !display->busy && display->interrupts);
}

const DeviceModel rars_display = {
    .state_size = sizeof(TextDisplay),
    .peek = peek_display,
    .store = store_display,
    .update = update_display,
    .names = DEVICE_NAMES(names),
};
