// RARS's bitmap display: ordinary memory, one 0x00RRGGBB word a unit, looked at from outside.
#include "apps/session/session.h"
#include "apps/ui/panel/parts.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RGB = 0xffffff, RUN_WORDS = BY_RAM(16, 64, 256) };

typedef struct Size {
    uint16_t width, height;
} Size;

typedef struct Bitmap {
    Size display, unit;
    uint32_t base;
    bool on, base_given;
    char label[LIMIT_BITMAP_LABEL_BYTES + 1]; // what `base` is to be, if not empty
} Bitmap;

#define DEFAULT_BITMAP                                                                             \
    {                                                                                              \
        .display = {512, 256}, .unit = { 1, 1 }                                                    \
    }

static Bitmap bitmap = DEFAULT_BITMAP;

bool bitmap_is_on(void) {
    return bitmap.on;
}

static Size grid(void) {
    return (Size){MAX_OF(bitmap.display.width / bitmap.unit.width, 1),
                  MAX_OF(bitmap.display.height / bitmap.unit.height, 1)};
}

// What no memory lies behind is black.
static void read_units(const Guest *guest, uint32_t index, uint32_t *words, size_t count) {
    uint32_t address = bitmap.base + 4 * index;
    if (guest_peek(guest, address, words, 4 * count))
        return;
    uint8_t *bytes = (uint8_t *)words;
    for (uint32_t i = 0; i < 4 * count; i++)
        if (!device_peek(guest, address + i, bytes + i) &&
            !guest_peek(guest, address + i, bytes + i, 1))
            bytes[i] = 0;
}

// How many units, each way, make one dot. A character is one dot wide and two high.
static unsigned scale_for(unsigned columns, unsigned rows) {
    Size size = grid();
    return MAX_OF((size.width - 1) / columns, (size.height - 1) / (2 * rows)) + 1;
}

static unsigned divide_up(unsigned count, unsigned each) {
    return (count + each - 1) / each;
}

unsigned bitmap_height(unsigned columns, unsigned rows) {
    return bitmap.on && columns && rows ? divide_up(grid().height, 2 * scale_for(columns, rows))
                                        : 0;
}

static unsigned distance(uint32_t one, uint32_t other) {
    unsigned sum = 0;
    for (unsigned shift = 0; shift < 24; shift += 8)
        sum += (unsigned)abs((int)(one >> shift & 0xff) - (int)(other >> shift & 0xff));
    return sum;
}

// The unit least like the background stands for its square, so that thin lines survive shrinking.
static uint32_t dot_colour(const Guest *guest, unsigned left, unsigned top, unsigned scale,
                           uint32_t background) {
    Size size = grid();
    uint32_t words[RUN_WORDS], colour = top < size.height ? background : 0;
    unsigned count = MIN_OF(MIN_OF(scale, size.width - left), RUN_WORDS), farthest = 0;
    for (unsigned row = top; row < MIN_OF(top + scale, size.height); row++) {
        read_units(guest, row * size.width + left, words, count);
        for (unsigned i = 0; i < count; i++) {
            if (words[i] != background && words[i] != colour &&
                distance(words[i], background) > farthest) {
                colour = words[i];
                farthest = distance(colour, background);
            }
        }
    }
    return colour & RGB;
}

static void set_colour(unsigned layer, uint32_t *current, uint32_t colour) {
    if (colour != *current)
        printf("\033[%u;2;%u;%u;%um", layer, colour >> 16, colour >> 8 & 0xff, colour & 0xff);
    *current = colour;
}

unsigned bitmap_print_line(const Guest *guest, unsigned columns, unsigned rows, unsigned line) {
    enum { FOREGROUND = 38, BACKGROUND = 48 };
    unsigned scale = scale_for(columns, rows), width = divide_up(grid().width, scale);
    uint32_t corner, upper = UINT32_MAX, lower = UINT32_MAX;
    read_units(guest, 0, &corner, 1);
    for (unsigned x = 0; x < width; x++) {
        uint32_t top = dot_colour(guest, x * scale, 2 * line * scale, scale, corner);
        set_colour(BACKGROUND, &lower,
                   dot_colour(guest, x * scale, (2 * line + 1) * scale, scale, corner));
        if (top != lower)
            set_colour(FOREGROUND, &upper, top);
        fputs(top == lower ? " " : "▀", stdout);
    }
    fputs("\033[0m", stdout);
    return width;
}

static void send_picture(const Guest *guest) {
    Size size = grid();
    uint32_t words[RUN_WORDS] = {size.width, size.height, bitmap.unit.width, bitmap.unit.height};
    shell_data(words, 4 * sizeof words[0]);
    uint32_t total = (uint32_t)size.width * size.height;
    for (uint32_t done = 0; done < total && !console_interrupted(); done += RUN_WORDS) {
        size_t count = MIN_OF(total - done, RUN_WORDS);
        uint8_t rgb[3 * RUN_WORDS];
        read_units(guest, done, words, count);
        for (size_t i = 0; i < 3 * count; i++)
            rgb[i] = (uint8_t)(words[i / 3] >> (16 - 8 * (i % 3)));
        shell_data(rgb, 3 * count);
    }
}

static bool place_bitmap(Guest *guest) {
    const Program *program = guest->program;
    SymbolInfo symbol = {.value = bitmap.base_given ? bitmap.base : program->map->data};
    if (bitmap.on && bitmap.label[0] &&
        !program_find_symbol(program, bitmap.label, strlen(bitmap.label), &symbol)) {
        shell_fail("the bitmap's base, %s, is no label of this program", bitmap.label);
        return false;
    }
    bitmap.base = symbol.value;
    bool in_segment = bitmap.on && bitmap.base == program->map->devices;
    if (in_segment && !panel_need_devices(guest))
        return false;
    if (guest->devices)
        guest->devices->all_memory = in_segment;
    return true;
}

// size = N, or W and H with an x or a space between
static bool parse_size(const char *text, Size *size) {
    char *end;
    unsigned long width = strtoul(text, &end, 10), height = width;
    if (*end)
        height = strtoul(end + strspn(end, "xX \t"), &end, 10);
    if (*end || width - 1 >= LIMIT_BITMAP_SIDE || height - 1 >= LIMIT_BITMAP_SIDE) {
        shell_fail("expected a width and height from 1 to %u, as in 64x32", LIMIT_BITMAP_SIDE);
        return false;
    }
    *size = (Size){(uint16_t)width, (uint16_t)height};
    return true;
}

static bool parse_base(const char *word) {
    uint64_t address = 0;
    bool is_label = !(word[0] >= '0' && word[0] <= '9');
    if (is_label ? !word[0] || strlen(word) > LIMIT_BITMAP_LABEL_BYTES
                 : !shell_number(word, &address) || address > UINT32_MAX || address % 4) {
        shell_fail("expected a word's address, or a label of at most %u bytes",
                   LIMIT_BITMAP_LABEL_BYTES);
        return false;
    }
    snprintf(bitmap.label, sizeof bitmap.label, "%s", is_label ? word : "");
    bitmap.base = (uint32_t)address;
    bitmap.base_given = true;
    return true;
}

static void show_bitmap(const Guest *guest) {
    unsigned columns, rows;
    shell_terminal_size(&columns, &rows);
    rows = MAX_OF(rows, 3) - 2;
    for (unsigned line = 0; line < bitmap_height(columns, rows); line++) {
        bitmap_print_line(guest, columns, rows, line);
        putchar('\n');
    }
    printf("%ux%u pixels in units of %ux%u, at 0x%08x\n", bitmap.display.width,
           bitmap.display.height, bitmap.unit.width, bitmap.unit.height, bitmap.base);
}

static int command_bitmap(char *arguments) {
    enum { ON, OFF, SIZE, UNIT, BASE, DATA, SHOW };
    static const char *const verbs[] = {"on", "off", "size", "unit", "base", "data", NULL};
    int verb = *arguments ? shell_choice(shell_word(&arguments), verbs) : SHOW;
    const char *value = *arguments == '"' ? shell_word(&arguments) : arguments;
    if (verb < 0 || (verb == SIZE && !parse_size(value, &bitmap.display)) ||
        (verb == UNIT && !parse_size(value, &bitmap.unit)) || (verb == BASE && !parse_base(value)))
        return STATUS_FAILED;
    bitmap.on = verb != OFF;
    Guest *guest = verb >= DATA ? session_guest() : session_current_guest();
    if (!guest)
        return verb >= DATA ? session_failure() : 0;
    if (!place_bitmap(guest))
        return STATUS_FAILED;
    if (verb >= DATA)
        (verb == DATA ? send_picture : show_bitmap)(guest);
    return 0;
}

static void forget_bitmap(void) {
    bitmap = (Bitmap)DEFAULT_BITMAP;
}

SHELL_COMMAND(bitmap) = {"bitmap",
                         "[on|off | size WxH | unit WxH | base ADDRESS]",
                         "draw the bitmap display, or set it up",
                         command_bitmap,
                         GROUP_DEVICES,
                         false};
SHELL_TOOL(bitmap) = {.defaults = forget_bitmap, .start = place_bitmap};
