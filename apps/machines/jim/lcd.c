// The Jim machine's HD44780, two lines of sixteen, on an eight-bit bus. It is never busy.
#include "apps/machines/jim/jim.h"

#include <string.h>

enum { CONTROL_READ = 1, CONTROL_DATA = 2, CONTROL_ENABLE = 4 };
enum { SECOND_LINE = 0x40, LCD_LINE_BYTES = 40 };

typedef struct Lcd {
    uint8_t text[2 * LCD_LINE_BYTES], patterns[64];
    uint8_t bus, control;
    uint8_t cursor; // an index into text or patterns
    uint8_t shift;  // the first column that shows
    bool in_patterns, backwards, shifts, off;
} Lcd;

// An instruction is named by its highest set bit.
enum {
    CLEAR = 0x01,
    HOME = 0x02,
    ENTRY_MODE = 0x04,
    DISPLAY_CONTROL = 0x08,
    SHIFT = 0x10,
    FUNCTION_SET = 0x20,
    PATTERN_ADDRESS = 0x40,
    TEXT_ADDRESS = 0x80,
};

static void clear(Lcd *lcd) {
    memset(lcd->text, ' ', sizeof lcd->text);
    lcd->cursor = lcd->shift = 0;
    lcd->in_patterns = lcd->backwards = false;
}

void lcd_visible_line(const Guest *guest, unsigned line, uint8_t codes[LCD_COLUMNS]) {
    const Lcd *lcd = device_state_of(guest, &jim_lcd);
    const uint8_t *text = lcd->text + line * LCD_LINE_BYTES;
    for (unsigned i = 0; i < LCD_COLUMNS; i++)
        codes[i] = lcd->off ? ' ' : text[(lcd->shift + i) % LCD_LINE_BYTES];
}

static uint8_t stepped(unsigned index, unsigned count, bool backwards) {
    return (uint8_t)((index + (backwards ? count - 1 : 1)) % count);
}

static void move_cursor(Lcd *lcd, bool backwards) {
    unsigned count = lcd->in_patterns ? sizeof lcd->patterns : sizeof lcd->text;
    lcd->cursor = stepped(lcd->cursor, count, backwards);
}

static uint8_t *cell_of(Lcd *lcd) {
    return (lcd->in_patterns ? lcd->patterns : lcd->text) + lcd->cursor;
}

static uint8_t address_counter(const Lcd *lcd) {
    bool second = !lcd->in_patterns && lcd->cursor >= LCD_LINE_BYTES;
    return second ? lcd->cursor - LCD_LINE_BYTES + SECOND_LINE : lcd->cursor;
}

static void set_text_address(Lcd *lcd, unsigned address) {
    unsigned line = address & SECOND_LINE ? LCD_LINE_BYTES : 0;
    lcd->cursor = (uint8_t)((line + address % SECOND_LINE) % sizeof lcd->text);
    lcd->in_patterns = false;
}

static void execute(Lcd *lcd, uint8_t code) {
    switch (code ? 0x80000000u >> __builtin_clz(code) : 0) {
    case CLEAR: clear(lcd); break;
    case HOME:
        set_text_address(lcd, 0);
        lcd->shift = 0;
        break;
    case ENTRY_MODE:
        lcd->backwards = !(code & 2);
        lcd->shifts = code & 1;
        break;
    case DISPLAY_CONTROL: lcd->off = !(code & 4); break;
    case SHIFT:
        if (code & 8)
            lcd->shift = stepped(lcd->shift, LCD_LINE_BYTES, code & 4);
        else
            move_cursor(lcd, !(code & 4));
        break;
    case PATTERN_ADDRESS:
        lcd->cursor = code - PATTERN_ADDRESS;
        lcd->in_patterns = true;
        break;
    case TEXT_ADDRESS: set_text_address(lcd, code - TEXT_ADDRESS); break;
    default: break;
    }
}

// A transfer happens when E falls.
static void transfer(Lcd *lcd) {
    bool writes = !(lcd->control & CONTROL_READ);
    if (!(lcd->control & CONTROL_DATA)) {
        if (writes)
            execute(lcd, lcd->bus);
        return;
    }
    if (writes)
        *cell_of(lcd) = lcd->bus;
    if (writes && lcd->shifts && !lcd->in_patterns)
        lcd->shift = stepped(lcd->shift, LCD_LINE_BYTES, lcd->backwards);
    move_cursor(lcd, lcd->backwards);
}

static void reset(Guest *guest UNUSED, const Unit *unit) {
    clear(unit->state);
}

static uint32_t peek(const Guest *guest UNUSED, const Access *access) {
    Lcd *lcd = access->state;
    uint8_t bus = lcd->bus;
    if (lcd->control & CONTROL_READ)
        bus = lcd->control & CONTROL_DATA ? *cell_of(lcd) : address_counter(lcd);
    return bus | (uint32_t)lcd->control << 8;
}

static void store(Guest *guest UNUSED, Access *access) {
    Lcd *lcd = access->state;
    uint32_t word = merged(lcd->bus | (uint32_t)lcd->control << 8, access);
    uint8_t control = (uint8_t)(word >> 8);
    if (lcd->control & ~control & CONTROL_ENABLE)
        transfer(lcd);
    lcd->bus = (uint8_t)word;
    lcd->control = control;
}

const DeviceModel jim_lcd = {
    .state_size = sizeof(Lcd), .uses = USES_LCD, .reset = reset, .peek = peek, .store = store};
