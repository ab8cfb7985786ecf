// The devices in use as lines of text, and as values for the host's report.
#include "apps/ui/panel/parts.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"

#include <stdio.h>

enum { LABEL_WIDTH = 8 };

typedef struct Part {
    const char *name;
    uint16_t uses;
    uint8_t height, width;
    void (*print)(const Registers *registers, unsigned line);
} Part;

static void print_lit(const char *text) {
    printf(console_is_terminal() ? "\033[1;31m%s\033[0m" : "%s", text);
}

static void print_lamp(bool lit) {
    if (lit)
        print_lit("●");
    else
        fputs("○", stdout);
}

// Segments a to g and the point are bits 0 to 7.
static void print_digits(const Registers *registers, unsigned line) {
    static const char segments[3][5] = {" a  ", "fgb ", "edch"}, shapes[] = "_||_||_.";
    char text[9] = "        ";
    for (unsigned i = 0; i < 8; i++) {
        unsigned digit = registers->lab.digits >> (i < 4 ? 8 : 0);
        int segment = segments[line][i % 4] - 'a';
        if (segment >= 0 && digit >> segment & 1)
            text[i] = shapes[segment];
    }
    print_lit(text);
}

static void print_keypad(const Registers *registers, unsigned line) {
    (void)line;
    unsigned down = registers->keypad;
    for (unsigned key = 0; key < KEYPAD_NONE; key++)
        printf("%c%x", key == down ? '[' : key == down + 1 ? ']' : ' ', key);
    putchar(down == KEYPAD_NONE - 1 ? ']' : ' ');
}

// Outputs are lamps; inputs are 1 or a dot.
static void print_pins(const Registers *registers, unsigned line) {
    (void)line;
    const Pins *pins = &registers->pins;
    fputs("31", stdout);
    for (int pin = 31; pin >= 0; pin--) {
        if (pin % 8 == 7)
            putchar(' ');
        if (pins->outputs >> pin & 1)
            print_lamp(pins->levels >> pin & 1);
        else
            putchar(pins->levels >> pin & 1 ? '1' : '.');
    }
    fputs(" 0", stdout);
}

static void print_leds(const Registers *registers, unsigned line) {
    (void)line;
    for (int led = 7; led >= 0; led--)
        print_lamp(registers->leds >> led & 1);
}

static void print_buttons(const Registers *registers, unsigned line) {
    (void)line;
    for (unsigned button = 0; button < JIM_BUTTONS; button++)
        printf(registers->buttons >> button & 1 ? "[%u]" : " %u ", button + 1);
}

// The usual character ROM is ASCII but for three codes. Patterns and katakana show as a shade.
static void print_lcd_character(uint8_t code) {
    const char *glyph = code == 0x5c   ? "¥"
                        : code == 0x7e ? "→"
                        : code == 0x7f ? "←"
                        : code == 0xdf ? "°"
                        : code == 0xff ? "█"
                                       : "▒";
    if (code >= ' ' && code < 0x7e && code != 0x5c)
        putchar(code);
    else
        fputs(glyph, stdout);
}

static void print_lcd(const Registers *registers, unsigned line) {
    uint8_t codes[LCD_COLUMNS];
    if (line == 0 || line == 3) {
        fputs(line == 0 ? "┌────────────────┐" : "└────────────────┘", stdout);
        return;
    }
    lcd_visible_line(&registers->lcd, line - 1, codes);
    fputs("│", stdout);
    for (unsigned i = 0; i < LCD_COLUMNS; i++)
        print_lcd_character(codes[i]);
    fputs("│", stdout);
}

static const Part parts[] = {
    {"lcd", USES_LCD, 4, LCD_COLUMNS + 2, print_lcd},
    {"leds", USES_LEDS, 1, 8, print_leds},
    {"buttons", USES_BUTTONS, 1, 3 * JIM_BUTTONS, print_buttons},
    {"digits", USES_DIGITS, 3, 8, print_digits},
    {"keypad", USES_KEYPAD, 1, 2 * KEYPAD_NONE + 1, print_keypad},
    {"pins", USES_PINS, 1, 40, print_pins},
};

static uint16_t used_by(const Guest *guest) {
    return guest->devices ? guest->devices->registers.used : 0;
}

// The part that holds a line, with *line made relative to it. Otherwise NULL, with *line and *rows
// less the lines of all the parts that fit.
static const Part *find_part(const Guest *guest, unsigned columns, unsigned *rows, unsigned *line) {
    for (const Part *part = parts; part < parts + COUNT_OF(parts); part++) {
        if (!(used_by(guest) & part->uses) || part->height > *rows ||
            LABEL_WIDTH + part->width > (int)columns)
            continue;
        if (*line < part->height)
            return part;
        *line -= part->height;
        *rows -= part->height;
    }
    return NULL;
}

unsigned panel_height(const Guest *guest, unsigned columns, unsigned rows) {
    unsigned left = rows, line = rows;
    find_part(guest, columns, &left, &line);
    return rows - left + (console_is_terminal() ? bitmap_height(columns, left) : 0);
}

unsigned panel_print_line(const Guest *guest, unsigned columns, unsigned rows, unsigned line) {
    const Part *part = find_part(guest, columns, &rows, &line);
    if (!part)
        return line < bitmap_height(columns, rows) ? bitmap_print_line(guest, columns, rows, line)
                                                   : 0;
    printf("%-*s", LABEL_WIDTH, line == (part->height > 1) ? part->name : "");
    part->print(&guest->devices->registers, line);
    return LABEL_WIDTH + part->width;
}

void panel_print(const Guest *guest, unsigned columns, unsigned rows) {
    for (unsigned line = 0; line < panel_height(guest, columns, rows); line++) {
        panel_print_line(guest, columns, rows, line);
        putchar('\n');
    }
}

// Always sixteen characters between bars, so that a line of digits stays text.
static void send_lcd_line(const Lcd *lcd, unsigned line, const char *name) {
    uint8_t codes[LCD_COLUMNS];
    lcd_visible_line(lcd, line, codes);
    for (unsigned i = 0; i < LCD_COLUMNS; i++)
        codes[i] = codes[i] < ' ' || codes[i] > '~' ? '?' : codes[i];
    shell_value(name, "|%.*s|", LCD_COLUMNS, (const char *)codes);
}

void panel_send_values(const Guest *guest) {
    if (!guest->devices)
        return;
    const Registers *registers = &guest->devices->registers;
    if (registers->used & USES_DIGITS)
        shell_value("devices.digits", "%u", registers->lab.digits);
    if (registers->used & USES_PINS)
        shell_value("devices.pins", "%u", registers->pins.levels);
    if (registers->used & USES_LEDS)
        shell_value("devices.leds", "%u", registers->leds);
    if (registers->used & USES_LCD) {
        send_lcd_line(&registers->lcd, 0, "devices.lcd1");
        send_lcd_line(&registers->lcd, 1, "devices.lcd2");
    }
}
