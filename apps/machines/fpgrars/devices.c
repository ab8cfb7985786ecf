// FPGRARS's keyboard, and the register that chooses which frame shows.
//
// A terminal sends characters, and never says that a key was let go. So each key is taken to be
// down for HELD_US, or for longer if the terminal repeats it.
#include "apps/machines/fpgrars/fpgrars.h"

#include <ctype.h>
#include <string.h>

enum { HELD_US = 150000, RELEASE_CODE = 0xf0 };

// Offsets from KEYBOARD.
enum {
    CONTROL = 0,
    DATA = 4,
    BUFFER = 0x100,
    KEY_MAP = 0x520,
    KEY_DOWN = 0x10000,
    DATA_DOWN = 0x10004
};

typedef struct Keyboard {
    uint64_t released_at; // on the guest's clock
    uint64_t buffer;      // the last eight scan codes, the newest lowest
    uint8_t character, scan_code;
    bool down, unread;
} Keyboard;

// Where a character is on a PC's keyboard; 0 for one that is not here.
static uint8_t scan_code_of(uint8_t character) {
    static const char keys[] = "\0\033"
                               "1234567890-=\b\tqwertyuiop[]\n\0asdfghjkl;'`\0\\zxcvbnm,./\0*\0 ";
    const char *key = memchr(keys, tolower(character), sizeof keys - 1);
    return key ? (uint8_t)(key - keys) : 0;
}

static void release(Keyboard *keyboard) {
    keyboard->buffer = keyboard->buffer << 16 | RELEASE_CODE << 8 | keyboard->scan_code;
    keyboard->down = false;
}

static void press(Guest *guest, Keyboard *keyboard, uint8_t character) {
    if (keyboard->down && character != keyboard->character)
        release(keyboard);
    keyboard->character = character == '\r' ? '\n' : character;
    keyboard->scan_code = scan_code_of(keyboard->character);
    keyboard->buffer = keyboard->buffer << 8 | keyboard->scan_code;
    keyboard->released_at = clock_now(guest) + HELD_US;
    keyboard->down = keyboard->unread = true;
}

// Piped keys would all come at once, so each waits until the one before has been let go.
static void look_for_key(Guest *guest, Keyboard *keyboard, bool by_level) {
    if (keyboard->down && by_level && clock_now(guest) >= keyboard->released_at) {
        release(keyboard);
        return;
    }
    if (by_level ? keyboard->down && !(guest->csr.live_inputs & LIVE_PERSON) : keyboard->unread)
        return;
    tty_poll(guest);
    if (bench_of(guest)->tty.key_ready)
        press(guest, keyboard, tty_take(guest));
}

static const DeviceModel keyboard_model;

static uint32_t offset_of(const Access *access) {
    return (access->address & ~3u) - KEYBOARD;
}

static uint32_t peek_keyboard(const Guest *guest, const Access *access) {
    const Keyboard *keyboard = device_state_of(guest, &keyboard_model);
    uint32_t offset = offset_of(access);
    switch (offset) {
    case CONTROL: return keyboard->unread;
    case KEY_DOWN: return keyboard->down;
    case DATA:
    case DATA_DOWN: return keyboard->character;
    case BUFFER:
    case BUFFER + 4: return half_at(keyboard->buffer, offset);
    default: // a bit for each scan code
        return keyboard->down && keyboard->scan_code / 32u == (offset - KEY_MAP) / 4
                   ? 1u << keyboard->scan_code % 32
                   : 0;
    }
}

static uint32_t load_keyboard(Guest *guest, Access *access) {
    Keyboard *keyboard = device_state_of(guest, &keyboard_model);
    uint32_t offset = offset_of(access);
    if (offset > DATA)
        bench_of(guest)->used |= USES_TIMER;
    // After a poll has found a key, the load of its character must not fetch another.
    if (offset != DATA_DOWN && !(offset == DATA && keyboard->unread))
        look_for_key(guest, keyboard, offset > DATA);
    if (offset == DATA)
        keyboard->unread = false;
    if (!keyboard->unread && (offset <= DATA || !keyboard->down) && tty_is_quiet(guest))
        device_expect_same(guest);
    return peek_keyboard(guest, access);
}

static void store_keyboard(Guest *guest, Access *access) {
    Keyboard *keyboard = device_state_of(guest, &keyboard_model);
    if (offset_of(access) == CONTROL && access->mask & 0xff)
        keyboard->unread &= access->value & 1;
    else if (offset_of(access) == DATA && access->mask & 0xff && !keyboard->unread)
        keyboard->character = (uint8_t)access->value;
}

// Its registers are far apart, so it has several rows. They all use the state of the first.
static const DeviceModel keyboard_model = {.state_size = sizeof(Keyboard),
                                           .uses = USES_KEYBOARD,
                                           .peek = peek_keyboard,
                                           .load = load_keyboard,
                                           .store = store_keyboard};

// The word reads back as it was stored, since programs flip it with xori.
static void store_select(Guest *guest, Access *access) {
    device_scratch.store(guest, access);
    bench_of(guest)->frame = *(const uint8_t *)access->state ? FRAME_1 : FRAME_0;
}

static uint32_t peek_select(const Guest *guest, const Access *access) {
    return device_scratch.peek(guest, access);
}

static const DeviceModel frame_select = {
    .state_size = 4, .peek = peek_select, .store = store_select};

static const Device rows[] = {
    {"KEYBOARD", KEYBOARD + CONTROL, 8, .model = &keyboard_model},
    {"FRAME_SELECT", FRAME_SELECT, 4, .model = &frame_select},
    {"KEY_MAP", KEYBOARD + KEY_MAP, 16, .model = &keyboard_model},
    {"KEY_DOWN", KEYBOARD + KEY_DOWN, 8, .model = &keyboard_model},
    {"KEY_BUFFER", KEYBOARD + BUFFER, 8, .model = &keyboard_model},
    {0},
};

const DeviceTable fpgrars_devices = {.rows = rows};
