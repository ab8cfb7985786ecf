// When the devices are drawn. While the program runs they float below the cursor, and only lines
// that changed are sent again; when it stops they are printed once, to stay.
#include "apps/machines/choose/choose.h"
#include "apps/session/session.h"
#include "apps/ui/panel/parts.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/lib/bytes.h"

#include <stdio.h>

enum { MAX_ROWS = LIMIT_PANEL_ROWS, FRAME_US = 30000, PLAIN_COLUMNS = 80, PLAIN_ROWS = 22 };

// Drawing gets one part in this many of the time, but a slow line does not freeze the picture.
enum { DRAWING_SHARE = 5, LONGEST_REST_US = 500000 };

// In the guest's arena, from the first time that there is something to draw.
typedef struct Screen {
    const Guest *guest;
    uint64_t next_frame_us;
    uint16_t columns, rows, height;
    uint32_t printed; // the hash of the panel that was last printed to stay
    uint32_t lines[MAX_ROWS];
} Screen;

static Screen *screen;
static uint32_t hash;
static bool is_embedded;

void panel_embed(bool embedded) {
    is_embedded = embedded;
}

static bool is_drawn_elsewhere(void) {
    return is_embedded || (events_are_wanted() && !session.at_prompt);
}

static void add_to_hash(char byte) {
    hash = (hash ^ (uint8_t)byte) * 16777619;
}

// Prints the line into a hash, and not to the console.
static uint32_t hash_line(unsigned line) {
    hash = 1;
    console_divert(add_to_hash);
    panel_print_line(screen->guest, screen->columns, screen->rows, line);
    console_divert(NULL);
    return hash;
}

// Only the bitmap needs the terminal's size, and a terminal may take long to give it.
static void measure(const Guest *guest, unsigned *columns, unsigned *rows) {
    *columns = PLAIN_COLUMNS;
    *rows = PLAIN_ROWS + 2;
    if (guest && bitmap_is_on(guest))
        shell_terminal_size(columns, rows);
    *rows = MIN_OF(MAX_OF(*rows, 3) - 2, MAX_ROWS);
}

static bool open_screen(Guest *guest) {
    if (screen || !panel_height(guest, PLAIN_COLUMNS, PLAIN_ROWS) ||
        !(screen = arena_alloc(guest->arena, sizeof *screen)))
        return screen;
    screen->guest = guest;
    screen->next_frame_us = timer_now_us() + FRAME_US; // a short run is only printed at its end
    return true;
}

static unsigned current_height(void) {
    if (!screen->columns) {
        unsigned columns, rows;
        measure(screen->guest, &columns, &rows);
        screen->columns = (uint16_t)columns;
        screen->rows = (uint16_t)rows;
    }
    return panel_height(screen->guest, screen->columns, screen->rows);
}

// Scrolls to make room if need be; ESC D keeps the column.
static void make_room(unsigned height) {
    for (unsigned line = 0; line < height; line++)
        fputs("\033D", stdout);
    printf("\033[%uA", height);
}

// Each line is drawn between ESC 7 and ESC 8, which save the cursor and put it back.
static void draw_frame(void) {
    unsigned height = current_height();
    bool afresh = height != screen->height;
    if (afresh && height)
        make_room(height);
    screen->height = (uint16_t)height;
    for (unsigned line = 0; line < height; line++) {
        uint32_t now = hash_line(line);
        if (!afresh && now == screen->lines[line])
            continue;
        screen->lines[line] = now;
        printf("\0337\033[%uB\r\033[K", line + 1);
        panel_print_line(screen->guest, screen->columns, screen->rows, line);
        fputs("\0338", stdout);
    }
}

// A guest that is about to wait for long is drawn at once, since no tick will come meanwhile.
static bool frame_is_due(const Guest *guest, uint64_t now_us) {
    return now_us >= screen->next_frame_us || guest->stop == STOP_INPUT ||
           (guest->stop == STOP_SLEEP && guest->wake_at_us > screen->next_frame_us + FRAME_US);
}

static bool is_watched(const Guest *guest) {
    bool goes_on =
        guest->stop == STOP_SLICE || guest->stop == STOP_SLEEP || guest->stop == STOP_INPUT;
    return goes_on && console_is_terminal() && !guest->muted;
}

static void tick(Guest *guest) {
    devices_tell_notes(guest);
    events_send_changes(guest, guest->stop != STOP_SLICE);
    if (!is_watched(guest) || (!guest->devices && !bitmap_is_on(guest)))
        return;
    if (guest->devices)
        input_take_typed_keys(guest);
    uint64_t began_us = timer_now_us();
    if (is_drawn_elsewhere() || !open_screen(guest) || !frame_is_due(guest, began_us))
        return;
    if (!console_overlay_shown())
        screen->height = 0;
    console_overlay(draw_frame);
    console_flush();
    uint64_t took_us = timer_now_us() - began_us;
    screen->next_frame_us =
        began_us + MAX_OF(FRAME_US, MIN_OF(took_us * DRAWING_SHARE, took_us + LONGEST_REST_US));
}

// When the guest stops. The panel is printed only if it changed, so that most steps print nothing.
static int print_if_changed(Guest *guest) {
    devices_tell_notes(guest);
    if (session.options.assembler.choose && guest_has_ended(guest) &&
        (guest->stop == STOP_FAULT || !bitmap_is_on(guest)))
        machine_suggest(guest);
    events_send_changes(guest, true);
    panel_send_values(guest);
    if (is_drawn_elsewhere() || !open_screen(guest))
        return 0;
    uint32_t whole = 0;
    for (unsigned line = current_height(); line-- > 0;)
        whole = whole * 31 + hash_line(line);
    if (whole != screen->printed || guest_has_ended(guest)) {
        console_fresh_line();
        panel_print(guest, screen->columns, screen->rows);
    }
    screen->printed = whole;
    return 0;
}

static void close_screen(void) {
    screen = NULL;
    events_forget();
}

static int command_devices(char *arguments) {
    const Guest *guest = session_current_guest();
    unsigned columns, rows;
    if (*arguments)
        return shell_fail("devices takes no argument");
    measure(guest, &columns, &rows);
    if (guest && panel_height(guest, columns, rows))
        panel_print(guest, columns, rows);
    else
        puts("the program has used no device that can be drawn");
    return 0;
}

SHELL_COMMAND(devices) = {
    "devices",     "",   "draw the devices that the program has used", command_devices,
    GROUP_DEVICES, false};

const Tool tool_screen = {.detach = close_screen, .tick = tick, .stopped = print_if_changed};
