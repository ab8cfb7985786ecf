// The devices in use as lines of text, and as values for the host's report.
#include "apps/machines/jim/jim.h"
#include "apps/ui/panel/parts.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"

#include <stdio.h>

enum { LABEL_WIDTH = 8, BUTTON_NAME_WIDTH = 5 };

typedef struct Part {
    const char *name;
    uint16_t uses;
    uint8_t height;
    void (*print)(const Guest *guest, unsigned line);
} Part;

static const Parts *parts_of(const Guest *guest) {
    return bench_parts(guest->program->machine);
}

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
static void print_digits(const Guest *guest, unsigned line) {
    static const char segments[3][5] = {" a  ", "fgb ", "edch"}, shapes[] = "_||_||_.";
    char text[4 * MAX_DIGITS + 1] = "";
    unsigned count = parts_of(guest)->digits;
    for (unsigned i = 0; i < 4 * count; i++) {
        unsigned digit = bench_of(guest)->digits[count - 1 - i / 4];
        int segment = segments[line][i % 4] - 'a';
        text[i] = segment >= 0 && digit >> segment & 1 ? shapes[segment] : ' ';
    }
    print_lit(text);
}

// The key that is down is in brackets.
static void print_keypad(const Guest *guest, unsigned line UNUSED) {
    unsigned down = bench_of(guest)->keypad;
    for (unsigned key = 0; key < KEYPAD_NONE; key++)
        printf("%c%x", key == down ? '[' : " ]"[key == down + 1], key);
    putchar(down == KEYPAD_NONE - 1 ? ']' : ' ');
}

// Outputs are lamps; inputs are 1 or a dot.
static void print_pins(const Guest *guest, unsigned line UNUSED) {
    const Pins *pins = &bench_of(guest)->pins;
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

static void print_leds(const Guest *guest, unsigned line UNUSED) {
    for (int led = parts_of(guest)->leds - 1; led >= 0; led--)
        print_lamp(bench_of(guest)->leds >> led & 1);
}

static void print_switches(const Guest *guest, unsigned line UNUSED) {
    for (int index = parts_of(guest)->switches - 1; index >= 0; index--)
        putchar(bench_of(guest)->switches >> index & 1 ? '1' : '0');
}

static void print_buttons(const Guest *guest, unsigned line UNUSED) {
    const Parts *parts = parts_of(guest);
    for (unsigned button = 0; button < parts->buttons; button++) {
        char number[] = {(char)('0' + parts->first_button + button), 0};
        const char *name = parts->button_names ? parts->button_names[button] : number;
        printf(bench_of(guest)->buttons >> button & 1 ? "[%-*s]" : " %-*s ",
               parts->button_names ? BUTTON_NAME_WIDTH : 1, name);
    }
}

// The usual character ROM is ASCII but for three codes. Patterns and katakana show as a shade.
static void print_lcd_character(uint8_t code) {
    switch (code) {
    case 0x5c: fputs("¥", stdout); break;
    case 0x7e: fputs("→", stdout); break;
    case 0x7f: fputs("←", stdout); break;
    case 0xdf: fputs("°", stdout); break;
    case 0xff: fputs("█", stdout); break;
    case ' ' ... 0x5b:
    case 0x5d ... 0x7d: putchar(code); break;
    default: fputs("▒", stdout); break;
    }
}

static void print_lcd(const Guest *guest, unsigned line) {
    uint8_t codes[LCD_COLUMNS];
    if (line == 0 || line == 3) {
        fputs(line == 0 ? "┌────────────────┐" : "└────────────────┘", stdout);
        return;
    }
    lcd_visible_line(guest, line - 1, codes);
    fputs("│", stdout);
    for (unsigned i = 0; i < LCD_COLUMNS; i++)
        print_lcd_character(codes[i]);
    fputs("│", stdout);
}

static const Part parts[] = {
    {"lcd", USES_LCD, 4, print_lcd},
    {"leds", USES_LEDS, 1, print_leds},
    {"switch", USES_SWITCHES, 1, print_switches},
    {"buttons", USES_BUTTONS, 1, print_buttons},
    {"digits", USES_DIGITS, 3, print_digits},
    {"keypad", USES_KEYPAD, 1, print_keypad},
    {"pins", USES_PINS, 1, print_pins},
};

static uint16_t used_by(const Guest *guest) {
    return guest->devices ? bench_of(guest)->used : 0;
}

static unsigned width_of(const Guest *guest, const Part *part) {
    const Parts *has = parts_of(guest);
    switch (part->uses) {
    case USES_LCD: return LCD_COLUMNS + 2;
    case USES_LEDS: return has->leds;
    case USES_SWITCHES: return has->switches;
    case USES_BUTTONS: return has->buttons * (has->button_names ? BUTTON_NAME_WIDTH + 2 : 3);
    case USES_DIGITS: return 4 * has->digits;
    case USES_KEYPAD: return 2 * KEYPAD_NONE + 1;
    default: return PIN_COUNT + 8;
    }
}

// The part that holds a line, with *line made relative to it. Otherwise NULL, with *line and *rows
// less the lines of all the parts that fit.
static const Part *find_part(const Guest *guest, unsigned columns, unsigned *rows, unsigned *line) {
    for (const Part *part = parts; part < parts + COUNT_OF(parts); part++) {
        if (!(used_by(guest) & part->uses) || part->height > *rows ||
            LABEL_WIDTH + width_of(guest, part) > columns)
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
    return rows - left + (console_is_terminal() ? bitmap_height(guest, columns, left) : 0);
}

unsigned panel_print_line(const Guest *guest, unsigned columns, unsigned rows, unsigned line) {
    const Part *part = find_part(guest, columns, &rows, &line);
    if (!part)
        return line < bitmap_height(guest, columns, rows)
                   ? bitmap_print_line(guest, columns, rows, line)
                   : 0;
    printf("%-*s", LABEL_WIDTH, line == (part->height > 1) ? part->name : "");
    part->print(guest, line);
    return LABEL_WIDTH + width_of(guest, part);
}

void panel_print(const Guest *guest, unsigned columns, unsigned rows) {
    for (unsigned line = 0; line < panel_height(guest, columns, rows); line++) {
        panel_print_line(guest, columns, rows, line);
        putchar('\n');
    }
}

// Always sixteen characters between bars, so that a line of digits stays text.
static void send_lcd_line(const Guest *guest, unsigned line, const char *name) {
    uint8_t codes[LCD_COLUMNS];
    lcd_visible_line(guest, line, codes);
    for (unsigned i = 0; i < LCD_COLUMNS; i++)
        codes[i] = codes[i] < ' ' || codes[i] > '~' ? '?' : codes[i];
    shell_value(name, "|%.*s|", LCD_COLUMNS, (const char *)codes);
}

void panel_send_values(const Guest *guest) {
    if (!guest->devices)
        return;
    const Bench *bench = bench_of(guest);
    if (bench->used & USES_DIGITS)
        shell_value("devices.digits", "%llu",
                    get_le32(bench->digits) | (unsigned long long)get_le32(bench->digits + 4)
                                                  << 32);
    if (bench->used & USES_PINS)
        shell_value("devices.pins", "%u", bench->pins.levels);
    if (bench->used & USES_LEDS)
        shell_value("devices.leds", "%u", bench->leds);
    if (bench->used & USES_LCD) {
        send_lcd_line(guest, 0, "devices.lcd1");
        send_lcd_line(guest, 1, "devices.lcd2");
    }
}
