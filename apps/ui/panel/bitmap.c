// The display: ordinary memory, looked at from outside. It is the machine's own, or else RARS's
// bitmap display, which the `bitmap` command sets up.
#include "apps/session/session.h"
#include "apps/ui/panel/parts.h"
#include "apps/ui/shell.h"
#include "apps/vm/memory.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/numbers.h"
#include "kernel/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RGB = 0xffffff, RUN_WORDS = LIMIT_PIXELS_AT_ONCE };

typedef struct Size {
    uint16_t width, height;
} Size;

typedef struct Bitmap {
    Size display, unit;
    uint32_t base;
    bool on, off;            // what the user last asked for, if anything
    bool base_given, set_up; // set_up: a size, unit or base overrides the machine's own display
    char label[LIMIT_BITMAP_LABEL_BYTES + 1]; // what `base` is to be, if not empty
} Bitmap;

#define DEFAULT_BITMAP                                                                             \
    {                                                                                              \
        .display = {512, 256}, .unit = { 1, 1 }                                                    \
    }

static Bitmap bitmap = DEFAULT_BITMAP;

static const Display *own_display(const Guest *guest) {
    return bitmap.set_up ? NULL : guest->program->machine->display;
}

// Whether the program has put memory behind some of those rows.
static bool is_in_use(const Guest *guest, uint32_t base, unsigned height, unsigned stride) {
    for (unsigned row = 0; row < height; row++)
        if (memory_window(guest, base + row * stride, false).size)
            return true;
    return false;
}

// `height` is of all the rows that show, and more_height is 0 unless those do.
static Display display_of(const Guest *guest) {
    const Display *own = own_display(guest);
    if (!own) {
        uint16_t width = MAX_OF(bitmap.display.width / bitmap.unit.width, 1);
        uint16_t height = MAX_OF(bitmap.display.height / bitmap.unit.height, 1);
        return (Display){bitmap.base, width, height, 4 * width, .format = PIXELS_RGB888};
    }
    Display display = *own;
    if (guest->devices && bench_of(guest)->frame)
        display.base = bench_of(guest)->frame;
    if (!is_in_use(guest, own->more_base, own->more_height, own->stride))
        display.more_height = 0;
    display.height += display.more_height;
    return display;
}

// A machine's own display needs no command to turn it on.
bool bitmap_is_on(const Guest *guest) {
    if (bitmap.on || bitmap.off || !own_display(guest))
        return bitmap.on;
    Display display = display_of(guest);
    return display.more_height || is_in_use(guest, display.base, display.height, display.stride);
}

static uint32_t row_address(const Display *display, unsigned y) {
    unsigned first_height = display->height - display->more_height;
    return y < first_height ? display->base + y * display->stride
                            : display->more_base + (y - first_height) * display->stride;
}

// What no memory lies behind is black.
static void read_bytes(const Guest *guest, uint32_t address, uint8_t *bytes, size_t size) {
    if (guest_peek(guest, address, bytes, size))
        return;
    for (uint32_t i = 0; i < size; i++)
        if (!guest_peek(guest, address + i, bytes + i, 1) &&
            !device_peek(guest, address + i, bytes + i))
            bytes[i] = 0;
}

// A field of a pixel, stretched to eight bits.
static uint32_t channel(uint32_t pixel, unsigned shift, unsigned largest) {
    return (pixel >> shift & largest) * 255 / largest;
}

static uint32_t colour_of(PixelFormat format, const uint8_t *bytes) {
    uint32_t pixel = format == PIXELS_BGR233 ? *bytes : get_le16(bytes);
    switch (format) {
    case PIXELS_RGB565:
        return channel(pixel, 11, 31) << 16 | channel(pixel, 5, 63) << 8 | channel(pixel, 0, 31);
    case PIXELS_BGR233:
        return channel(pixel, 0, 7) << 16 | channel(pixel, 3, 7) << 8 | channel(pixel, 6, 3);
    default: return get_le32(bytes) & RGB;
    }
}

// At most RUN_WORDS pixels of one row, as 0x00RRGGBB.
static void read_pixels(const Guest *guest, const Display *display, unsigned x, unsigned y,
                        uint32_t *colours, size_t count) {
    static const uint8_t sizes[] = {[PIXELS_RGB888] = 4, [PIXELS_RGB565] = 2, [PIXELS_BGR233] = 1};
    unsigned size = sizes[display->format];
    uint8_t *bytes = (uint8_t *)colours;
    read_bytes(guest, row_address(display, y) + x * size, bytes, count * size);
    while (count-- > 0) // from the end, since the colours take the place of the bytes
        colours[count] = colour_of(display->format, bytes + count * size);
}

// How many pixels, each way, make one dot. A character is one dot wide and two high.
static unsigned scale_for(const Display *display, unsigned columns, unsigned rows) {
    return MAX_OF((display->width - 1u) / columns, (display->height - 1u) / (2 * rows)) + 1;
}

static unsigned divide_up(unsigned count, unsigned each) {
    return (count + each - 1) / each;
}

unsigned bitmap_height(const Guest *guest, unsigned columns, unsigned rows) {
    if (!columns || !rows || !bitmap_is_on(guest))
        return 0;
    Display display = display_of(guest);
    return divide_up(display.height, 2 * scale_for(&display, columns, rows));
}

static unsigned distance(uint32_t one, uint32_t other) {
    unsigned sum = 0;
    for (unsigned shift = 0; shift < 24; shift += 8)
        sum += (unsigned)abs((int)(one >> shift & 0xff) - (int)(other >> shift & 0xff));
    return sum;
}

// The pixel least like the background stands for its square, so that thin lines survive shrinking.
static uint32_t dot_colour(const Guest *guest, const Display *display, unsigned left, unsigned top,
                           unsigned scale, uint32_t background) {
    Size size = {display->width, display->height};
    uint32_t words[RUN_WORDS], colour = top < size.height ? background : 0;
    unsigned count = MIN_OF(MIN_OF(scale, size.width - left), RUN_WORDS), farthest = 0;
    for (unsigned row = top; row < MIN_OF(top + scale, size.height); row++) {
        read_pixels(guest, display, left, row, words, count);
        for (unsigned i = 0; i < count; i++) {
            if (words[i] != background && words[i] != colour &&
                distance(words[i], background) > farthest) {
                colour = words[i];
                farthest = distance(colour, background);
            }
        }
    }
    return colour;
}

static void set_colour(unsigned layer, uint32_t *current, uint32_t colour) {
    if (colour != *current)
        printf("\033[%u;2;%u;%u;%um", layer, colour >> 16, colour >> 8 & 0xff, colour & 0xff);
    *current = colour;
}

unsigned bitmap_print_line(const Guest *guest, unsigned columns, unsigned rows, unsigned line) {
    enum { FOREGROUND = 38, BACKGROUND = 48 };
    Display display = display_of(guest);
    unsigned scale = scale_for(&display, columns, rows), width = divide_up(display.width, scale);
    uint32_t corner, upper = UINT32_MAX, lower = UINT32_MAX;
    read_pixels(guest, &display, 0, 0, &corner, 1);
    for (unsigned x = 0; x < width; x++) {
        uint32_t top = dot_colour(guest, &display, x * scale, 2 * line * scale, scale, corner);
        set_colour(BACKGROUND, &lower,
                   dot_colour(guest, &display, x * scale, (2 * line + 1) * scale, scale, corner));
        if (top != lower)
            set_colour(FOREGROUND, &upper, top);
        fputs(top == lower ? " " : "▀", stdout);
    }
    fputs("\033[0m", stdout);
    return width;
}

uint32_t bitmap_fingerprint(const Guest *guest, Display *display) {
    uint32_t words[RUN_WORDS], hash = 0;
    *display = display_of(guest);
    for (unsigned y = 0; y < display->height; y++) {
        for (uint32_t done = 0; done < display->stride; done += sizeof words) {
            size_t count = MIN_OF(display->stride - done, sizeof words);
            read_bytes(guest, row_address(display, y) + done, (uint8_t *)words, count);
            for (size_t i = 0; i < count / 4; i++)
                hash = ((hash << 5 | hash >> 27) ^ words[i]) * 0x9e3779b1;
        }
    }
    return hash + display->base;
}

static void send_row(const Guest *guest, const Display *display, unsigned y) {
    for (unsigned x = 0; x < display->width; x += RUN_WORDS) {
        size_t count = MIN_OF(display->width - x, (unsigned)RUN_WORDS);
        uint32_t colours[RUN_WORDS];
        uint8_t rgb[3 * RUN_WORDS];
        read_pixels(guest, display, x, y, colours, count);
        for (size_t i = 0; i < 3 * count; i++)
            rgb[i] = (uint8_t)(colours[i / 3] >> (16 - 8 * (i % 3)));
        shell_data(rgb, 3 * count);
    }
}

static Size unit_of(const Guest *guest) {
    const Display *own = own_display(guest);
    return own ? (Size){own->scale, own->scale} : bitmap.unit;
}

// Four words (the width, the height, and the same of one unit), then three bytes for each unit.
static void send_picture(const Guest *guest) {
    Display display = display_of(guest);
    uint32_t header[] = {display.width, display.height, unit_of(guest).width,
                         unit_of(guest).height};
    shell_data(header, sizeof header);
    for (unsigned y = 0; y < display.height && !console_interrupted(); y++)
        send_row(guest, &display, y);
}

static bool place_bitmap(Guest *guest) {
    const Program *program = guest->program;
    const Display *own = program->machine->display;
    uint32_t usual = own && own->format == PIXELS_RGB888 ? own->base : program->map->data;
    SymbolInfo symbol = {.value = bitmap.base_given ? bitmap.base : usual};
    if (bitmap.on && bitmap.label[0] &&
        !program_find_symbol(program, bitmap.label, strlen(bitmap.label), &symbol)) {
        shell_fail("the bitmap's base, %s, is no label of this program", bitmap.label);
        return false;
    }
    bitmap.base = symbol.value;
    bool in_segment = bitmap.on && !own_display(guest) && bitmap.base == program->map->devices;
    if (in_segment && !panel_need_devices(guest))
        return false;
    if (guest->devices)
        devices_hide_segment(guest, in_segment);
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
                 : !number_from_word(word, &address) || address > UINT32_MAX || address % 4) {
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
    for (unsigned line = 0; line < bitmap_height(guest, columns, rows); line++) {
        bitmap_print_line(guest, columns, rows, line);
        putchar('\n');
    }
    Display display = display_of(guest);
    Size unit = unit_of(guest), size = bitmap.display;
    if (own_display(guest))
        size = (Size){display.width * unit.width, display.height * unit.height};
    printf("%ux%u pixels in units of %ux%u, at 0x%08x\n", size.width, size.height, unit.width,
           unit.height, display.base);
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
    bitmap.off = verb == OFF;
    bitmap.set_up |= verb == SIZE || verb == UNIT || verb == BASE;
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

const Tool tool_bitmap = {.defaults = forget_bitmap, .start = place_bitmap};
