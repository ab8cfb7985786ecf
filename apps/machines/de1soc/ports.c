// The DE1-SoC's parallel ports: LEDs, seven-segment digits, switches, keys and the JP1 header. They
// are one design, but each has only the registers that it needs.
#include "apps/machines/de1soc/de1soc.h"

#define PORT_REGISTERS(ONE, MANY)                                                                  \
    ONE(DATA, 0x0, ALL_BITS, 0, PLAIN)                                                             \
    ONE(EDGECAPTURE, 0xc, ALL_BITS, 0, WRITE_1_CLEARS)                                             \
    ONE(DIRECTION, 0x4, ALL_BITS, 0, PLAIN)                                                        \
    ONE(INTERRUPTMASK, 0x8, ALL_BITS, 0, PLAIN)
REGISTERS(port, PORT_REGISTERS);

typedef uint32_t Port[port_WORDS];

enum { LED_BITS = 0x3ff, KEY_BITS = 0xf, FOUR_DIGITS = 0x7f7f7f7f, TWO_DIGITS = 0x7f7f };

static uint32_t fresh_word(const Guest *guest UNUSED, const Touch *touch) {
    return touch->words[touch->id];
}

static void after_led_store(Guest *guest, const Touch *touch) {
    bench_set_leds(guest, touch->words[DATA] &= LED_BITS);
}

const Block de1soc_leds = {BLOCK(port, Port), .after_store = after_led_store};

// HEX3_HEX0 and HEX5_HEX4 lie 16 bytes apart.
static void after_digit_store(Guest *guest, const Touch *touch) {
    unsigned group = touch->access->device->base >> 4 & 1;
    bench_set_digits(guest, group, touch->words[DATA] &= group ? TWO_DIGITS : FOUR_DIGITS);
}

const Block de1soc_digits = {BLOCK(port, Port), .after_store = after_digit_store};

static uint32_t switches_value(const Guest *guest, const Touch *touch) {
    return touch->id == DATA ? bench_of(guest)->switches : 0;
}

const Block de1soc_switches = {BLOCK(port, Port), .model.uses = USES_SWITCHES,
                               .value = switches_value};

static void set_line(Guest *guest, const Unit *unit) {
    const uint32_t *words = unit->state;
    device_set_line(guest, unit->device->line, words[EDGECAPTURE] & words[INTERRUPTMASK]);
}

// A key's edge is captured when it is let go.
static void capture_keys(Guest *guest, uint32_t *words) {
    words[DATA] = bench_read_buttons(guest);
    words[EDGECAPTURE] |= bench_of(guest)->released;
    words[INTERRUPTMASK] &= KEY_BITS;
    bench_of(guest)->released = 0;
}

static void before_key_load(Guest *guest, const Touch *touch) {
    capture_keys(guest, touch->words);
}

static void after_key_store(Guest *guest, const Touch *touch) {
    if (touch->id == EDGECAPTURE)
        bench_of(guest)->released &= ~touch->access->value;
    capture_keys(guest, touch->words);
}

static void update_keys(Guest *guest, const Unit *unit, Outlook *outlook) {
    uint32_t *words = unit->state;
    capture_keys(guest, words);
    set_line(guest, unit);
    if (words[INTERRUPTMASK])
        outlook->live |= LIVE_PERSON;
}

const Block de1soc_keys = {BLOCK(port, Port), .model.update = update_keys, .value = fresh_word,
                           .before_load = before_key_load, .after_store = after_key_store};

// The header's 32 lines are the bench's pins. A falling edge is captured.
static void capture_pins(Guest *guest, uint32_t *words) {
    Pins *pins = &bench_of(guest)->pins;
    words[EDGECAPTURE] |= pins->fell & ~words[DIRECTION];
    pins->rose = pins->fell = 0;
    pins->watched = words[INTERRUPTMASK];
}

static uint32_t header_value(const Guest *guest, const Touch *touch) {
    return touch->id == DATA ? bench_of(guest)->pins.levels : fresh_word(guest, touch);
}

static void before_header_load(Guest *guest, const Touch *touch) {
    pins_read(guest);
    capture_pins(guest, touch->words);
}

static void after_header_store(Guest *guest, const Touch *touch) {
    if (touch->id == EDGECAPTURE)
        bench_of(guest)->pins.fell &= ~touch->access->value;
    pins_drive(guest, touch->words[DIRECTION], touch->words[DATA]);
    capture_pins(guest, touch->words);
}

static void update_header(Guest *guest, const Unit *unit, Outlook *outlook UNUSED) {
    capture_pins(guest, unit->state);
    set_line(guest, unit);
}

const Block de1soc_header = {BLOCK(port, Port), .model.update = update_header,
                             .value = header_value, .before_load = before_header_load,
                             .after_store = after_header_store};
