// SiFive's PWM, which is also the chip's general timer. A counter is scaled down to `pwms`, and
// each of four comparators is high while pwms is at or above its pwmcmp.
#include "apps/machines/hifive1/fe310.h"
#include "apps/machines/peripherals/plic.h"
#include "apps/machines/peripherals/wave.h"

#define PWM_REGISTERS(ONE, MANY)                                                                   \
    ONE(pwmcfg, 0x00, 0xff0f370f, 0, PLAIN)                                                        \
    ONE(pwmcount, 0x08, 0x7fffffff, 0, PLAIN)                                                      \
    ONE(pwms, 0x10, 0, 0, PLAIN)                                                                   \
    MANY(pwmcmp, "pwmcmp%u", 0x20, 4, 4, 0xffff, 0, PLAIN)
REGISTERS(pwm, PWM_REGISTERS);

enum { COMPARATORS = 4, ALL_COMPARATORS = 0xf };
enum { SCALE = 0xf, STICKY = 1 << 8, ZERO_AT_CMP0 = 1 << 9, ALWAYS = 1 << 12, ONE_SHOT = 1 << 13 };
enum { CENTER_SHIFT = 16, GANG_SHIFT = 24, PENDING_SHIFT = 28 };

typedef struct Pwm {
    uint32_t words[pwm_WORDS];
    uint64_t seen_us;
} Pwm;

static uint32_t largest_scaled(const Device *device) {
    return (1u << ((const Fe310Pwm *)device->config)->compare_bits) - 1;
}

static bool is_running(const uint32_t *words) {
    return words[pwmcfg] & (ALWAYS | ONE_SHOT);
}

// In clock cycles.
static uint32_t period(const Device *device, const uint32_t *words) {
    unsigned scale = words[pwmcfg] & SCALE;
    if (words[pwmcfg] & ZERO_AT_CMP0)
        return (words[pwmcmp] << scale) + 1;
    return (largest_scaled(device) + 1) << scale;
}

static uint32_t scaled(const Device *device, const uint32_t *words, uint32_t count) {
    return count >> (words[pwmcfg] & SCALE) & largest_scaled(device);
}

static bool is_centered(const uint32_t *words, unsigned comparator) {
    return words[pwmcfg] >> (CENTER_SHIFT + comparator) & 1;
}

// Bit n is comparator n at that count. A centered one counts down in the second half of a period.
static uint32_t comparators(const Device *device, const uint32_t *words, uint32_t count) {
    uint32_t up = scaled(device, words, count), down = largest_scaled(device) - up, high = 0;
    for (unsigned i = 0; i < COMPARATORS; i++) {
        uint32_t compared = is_centered(words, i) ? MIN_OF(up, down) : up;
        high = with_bit(high, i, compared >= words[pwmcmp + i]);
    }
    return high;
}

// Moves the counter on. Gives the comparators that were high at the end of a period, if one ended.
static uint32_t count_on(const Device *device, uint32_t *words, uint64_t cycles) {
    uint32_t length = period(device, words);
    uint64_t count = words[pwmcount] + cycles;
    words[pwmcount] = (uint32_t)(count % length);
    if (count < length)
        return 0;
    words[pwmcfg] &= ~ONE_SHOT;
    if (!is_running(words))
        words[pwmcount] = 0;
    return comparators(device, words, length - 1);
}

// Offers the outputs to GPIO, and gives the pins that take them. A ganged comparator is cut off by
// the next one.
static uint32_t drive_pins(Guest *guest, const Device *device, const uint32_t *words) {
    const Fe310Pwm *config = device->config;
    uint32_t high = words[pwmcfg] >> PENDING_SHIFT, next = high >> 1 | high << (COMPARATORS - 1);
    uint32_t outputs = high & ~(words[pwmcfg] >> GANG_SHIFT & next), pins = 0, levels = 0;
    for (unsigned i = 0; i < COMPARATORS; i++) {
        pins |= 1u << config->pins[i];
        levels = with_bit(levels, config->pins[i], outputs >> i & 1);
    }
    return fe310_gpio_from_pwm(guest, pins, levels);
}

static uint32_t cycles_to_next_change(const Device *device, const uint32_t *words) {
    unsigned scale = words[pwmcfg] & SCALE;
    uint32_t count = words[pwmcount], next = period(device, words);
    for (unsigned i = 0; i < COMPARATORS; i++) {
        uint32_t rise = words[pwmcmp + i] << scale;
        uint32_t fall = (largest_scaled(device) + 1 - words[pwmcmp + i]) << scale;
        if (rise > count)
            next = MIN_OF(next, rise);
        else if (is_centered(words, i) && fall > count)
            next = MIN_OF(next, fall);
    }
    return next - count;
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook) {
    const Device *device = unit->device;
    Pwm *pwm = unit->state;
    uint32_t *words = pwm->words;
    uint64_t cycles = cycles_since(guest, &pwm->seen_us, FE310_MHZ);
    uint32_t passed = is_running(words) ? count_on(device, words, cycles) : 0;
    uint32_t high = comparators(device, words, words[pwmcount]);
    if (words[pwmcfg] & STICKY)
        high |= passed | words[pwmcfg] >> PENDING_SHIFT;
    words[pwmcfg] =
        (words[pwmcfg] & ~((uint32_t)ALL_COMPARATORS << PENDING_SHIFT)) | high << PENDING_SHIFT;
    set_lines(guest, device->line, COMPARATORS, high | passed);
    uint32_t pins = drive_pins(guest, device, words);
    bool interrupts = plic_enabled(guest) >> device->line & ALL_COMPARATORS;
    if (is_running(words) &&
        (interrupts || wave_is_watched(guest, pins, period(device, words) / FE310_MHZ)))
        expect_after_cycles(guest, outlook, cycles_to_next_change(device, words), FE310_MHZ);
}

static uint32_t value(const Guest *guest UNUSED, const Touch *touch) {
    if (touch->id == pwms)
        return scaled(touch->access->device, touch->words, touch->words[pwmcount]);
    return stored_word(touch);
}

static void after_store(Guest *guest, const Touch *touch) {
    if (touch->id == pwmcmp)
        touch->words[pwmcmp + touch->index] &= largest_scaled(touch->access->device);
    guest->resync = true;
}

const Block fe310_pwm = {BLOCK(pwm, Pwm), .model.uses = USES_TIMER, .model.update = update,
                         .value = value, .after_store = after_store};
