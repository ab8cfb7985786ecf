// The devices as events, for a front end that draws them itself. docs/reference/devices.md has the
// name and the bytes of each.
#include "apps/machines/jim/jim.h"
#include "apps/program/event.h"
#include "apps/ui/panel/parts.h"
#include "kernel/cpu.h"

enum { FRAME_US = 15000 };

typedef struct Field {
    const char *name;
    uint16_t uses;
    uint8_t offset, size; // in the Bench
} Field;

#define FIELD(name, uses, member)                                                                  \
    { name, uses, offsetof(Bench, member), sizeof((Bench){0}.member) }

static const Field fields[] = {
    FIELD("leds", USES_LEDS, leds),          FIELD("switches", USES_SWITCHES, switches),
    FIELD("buttons", USES_BUTTONS, buttons), FIELD("digits", USES_DIGITS, digits),
    FIELD("keypad", USES_KEYPAD, keypad),    FIELD("outputs", USES_PINS, pins.outputs),
    FIELD("pins", USES_PINS, pins.levels),
};

// Checksums of what was sent last. It lives in the guest's arena.
typedef struct Sent {
    uint64_t at_us;
    uint32_t fields[COUNT_OF(fields)], lcd, display;
} Sent;

static Sent *sent;
static bool wanted;

void panel_send_events(bool on) {
    wanted = on;
}

bool events_are_wanted(void) {
    return wanted;
}

void events_forget(void) {
    sent = NULL;
}

static void send(const Guest *guest, const char *name, const void *bytes, size_t size) {
    event_emit(&(Event){EVENT_DEVICE, guest, .device = {name, 0, (uint32_t)size, bytes}});
}

static void send_if_changed(const Guest *guest, const char *name, const void *bytes, size_t size,
                            uint32_t *last) {
    uint32_t checksum = crc32_update(1, bytes, size);
    if (checksum != *last)
        send(guest, name, bytes, size);
    *last = checksum;
}

void events_send_signals(const Guest *guest, const SignalLog *log) {
    if (wanted && log->count)
        send(guest, "signals", log->signals, log->count * sizeof(Signal));
}

static void send_bench(const Guest *guest) {
    const Bench *bench = bench_of(guest);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (bench->used & fields[i].uses)
            send_if_changed(guest, fields[i].name, (const uint8_t *)bench + fields[i].offset,
                            fields[i].size, &sent->fields[i]);
    if (bench->used & USES_LCD) {
        uint8_t codes[2][LCD_COLUMNS];
        lcd_visible_line(guest, 0, codes[0]);
        lcd_visible_line(guest, 1, codes[1]);
        send_if_changed(guest, "lcd", codes, sizeof codes, &sent->lcd);
    }
}

// Only that it changed: the front end asks for the pixels when it is ready to draw them.
static void send_display(const Guest *guest) {
    Display display;
    uint32_t fingerprint = bitmap_fingerprint(guest, &display);
    uint32_t words[] = {display.width, display.height, display.base, fingerprint};
    send_if_changed(guest, "display", words, sizeof words, &sent->display);
}

void events_send_changes(Guest *guest, bool now) {
    if (!wanted || (!sent && !(sent = arena_alloc(guest->arena, sizeof *sent))))
        return;
    if (!now && timer_now_us() - sent->at_us < FRAME_US)
        return;
    sent->at_us = timer_now_us();
    if (guest->devices)
        send_bench(guest);
    if (bitmap_is_on(guest))
        send_display(guest);
}
