// The FE310's GPIO: 32 pins with pull-ups and four kinds of interrupt. A pin whose bit is set in
// iof_en belongs to another peripheral: to a PWM if its bit in iof_sel is set too.
#include "apps/machines/hifive1/fe310.h"
#include "apps/machines/peripherals/chip.h"

#define GPIO_REGISTERS(ONE, MANY)                                                                  \
    ONE(input_val, 0x00, 0, 0, PLAIN)                                                              \
    ONE(output_val, 0x0c, ALL_BITS, 0, PLAIN)                                                      \
    ONE(input_en, 0x04, ALL_BITS, 0, PLAIN)                                                        \
    ONE(output_en, 0x08, ALL_BITS, 0, PLAIN)                                                       \
    ONE(pue, 0x10, ALL_BITS, 0, PLAIN)                                                             \
    ONE(ds, 0x14, ALL_BITS, 0, PLAIN)                                                              \
    ONE(rise_ie, 0x18, ALL_BITS, 0, PLAIN)                                                         \
    ONE(rise_ip, 0x1c, ALL_BITS, 0, WRITE_1_CLEARS)                                                \
    ONE(fall_ie, 0x20, ALL_BITS, 0, PLAIN)                                                         \
    ONE(fall_ip, 0x24, ALL_BITS, 0, WRITE_1_CLEARS)                                                \
    ONE(high_ie, 0x28, ALL_BITS, 0, PLAIN)                                                         \
    ONE(high_ip, 0x2c, ALL_BITS, 0, WRITE_1_CLEARS)                                                \
    ONE(low_ie, 0x30, ALL_BITS, 0, PLAIN)                                                          \
    ONE(low_ip, 0x34, ALL_BITS, 0, WRITE_1_CLEARS)                                                 \
    ONE(iof_en, 0x38, ALL_BITS, 0, PLAIN)                                                          \
    ONE(iof_sel, 0x3c, ALL_BITS, 0, PLAIN)                                                         \
    ONE(out_xor, 0x40, ALL_BITS, 0, PLAIN)
REGISTERS(gpio, GPIO_REGISTERS);

enum { GPIO_OUTPUT_EN = 0x10012008 };

typedef struct Gpio {
    uint32_t words[gpio_WORDS];
    uint32_t pwm_levels;
} Gpio;

static uint32_t pwm_pins(const Gpio *gpio) {
    return gpio->words[iof_en] & gpio->words[iof_sel];
}

// Reads the pins into input_val and the four kinds of pending interrupt.
static void sample(Guest *guest, Gpio *gpio) {
    uint32_t *words = gpio->words;
    Pins *pins = &bench_of(guest)->pins;
    uint32_t now = pins->levels & words[input_en], before = words[input_val];
    words[rise_ip] |= (pins->rose & words[input_en]) | (now & ~before);
    words[fall_ip] |= (pins->fell & words[input_en]) | (~now & before);
    words[high_ip] |= now;
    words[low_ip] |= ~now;
    words[input_val] = now;
    pins->rose = pins->fell = 0;
    pins->watched = words[rise_ie] | words[fall_ie] | words[high_ie] | words[low_ie];
}

static void drive(Guest *guest, Gpio *gpio) {
    const uint32_t *words = gpio->words;
    uint32_t by_pwm = pwm_pins(gpio), by_program = words[output_en] & ~words[iof_en];
    uint32_t levels = (words[output_val] & by_program) | (gpio->pwm_levels & by_pwm);
    if (words[pue] != bench_of(guest)->pins.pull_ups)
        pins_pull(guest, words[pue], 0);
    pins_drive(guest, by_program | by_pwm, levels ^ words[out_xor]);
    sample(guest, gpio);
}

uint32_t fe310_gpio_from_pwm(Guest *guest, uint32_t pins, uint32_t levels) {
    Gpio *gpio = device_state_of(guest, &fe310_gpio.model);
    uint32_t changed = (gpio->pwm_levels ^ levels) & pins;
    gpio->pwm_levels ^= changed;
    if (changed & pwm_pins(gpio))
        drive(guest, gpio);
    return pins & pwm_pins(gpio);
}

static void before_load(Guest *guest, const Touch *touch) {
    Gpio *gpio = touch->access->state;
    if (BOARD_HAS_OTHER_CHIPS && pwm_pins(gpio))
        blocks_catch_up(guest, &fe310_pwm);
    if (touch->id != input_val && touch->id != rise_ip && touch->id != fall_ip &&
        touch->id != high_ip && touch->id != low_ip)
        return;
    pins_read(guest);
    sample(guest, gpio);
    if (!gpio->words[input_en])
        device_note(guest, touch->access, "reads every pin as 0: set the pin's bit in input_en");
}

static uint32_t value(const Guest *guest UNUSED, const Touch *touch) {
    return touch->words[touch->id];
}

static void note_no_output(Guest *guest) {
    device_note_at(guest, GPIO_OUTPUT_EN, "makes no pin an output, so output_val changes nothing");
}

void fe310_gpio_explain(Guest *guest) {
    const uint32_t *words = device_state_of(guest, &fe310_gpio.model);
    if (words[output_val] && !(bench_of(guest)->used & USES_PINS))
        note_no_output(guest);
}

// Start-up code may set a pin's level before it makes it an output, but does not take it back.
static void after_store(Guest *guest, const Touch *touch) {
    const uint32_t *words = touch->words;
    uint32_t raised = touch->stored & ~touch->old;
    if (touch->id == output_val && raised & words[output_en] & words[iof_en])
        device_note(guest, touch->access,
                    "does not reach the pin: its bit in iof_en gives it to another peripheral");
    bool lowers = touch->id == output_val && touch->old & ~touch->stored;
    if (BOARD_HAS_OTHER_CHIPS && lowers && !(bench_of(guest)->used & USES_PINS))
        note_no_output(guest);
    if (touch->id == output_en)
        chip_check_outputs(guest, touch->access);
    guest->resync |= touch->id == iof_en || touch->id == iof_sel;
    drive(guest, touch->access->state);
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook UNUSED) {
    sample(guest, unit->state);
    const uint32_t *words = unit->state;
    uint64_t asking = (words[rise_ip] & words[rise_ie]) | (words[fall_ip] & words[fall_ie]) |
                      (words[high_ip] & words[high_ie]) | (words[low_ip] & words[low_ie]);
    set_lines(guest, unit->device->line, PIN_COUNT, asking);
}

const Block fe310_gpio = {BLOCK(gpio, Gpio), .model.update = update, .value = value,
                          .before_load = before_load, .after_store = after_store};
