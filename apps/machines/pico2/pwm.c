// The RP2350's PWM. Each slice counts from 0 to TOP, and each of its two outputs is high while the
// count is below its half of CC. Slice n drives GPIO 2n and 2n + 1, and the same two plus 16.
#include "apps/machines/peripherals/wave.h"
#include "apps/machines/pico2/rp2350.h"

enum { SLICES = 12, SLICES_WITH_PINS = 8, SLICE_BYTES = 0x14, INTERRUPT_LINES = 2 };

#define PWM_REGISTERS(ONE, MANY)                                                                   \
    MANY(CC, "CH%u_CC", 0x0c, SLICES, SLICE_BYTES, ALL_BITS, 0, PLAIN)                             \
    MANY(CTR, "CH%u_CTR", 0x08, SLICES, SLICE_BYTES, 0, 0, PLAIN)                                  \
    MANY(CSR, "CH%u_CSR", 0x00, SLICES, SLICE_BYTES, 0x3f, 0, PLAIN)                               \
    MANY(DIV, "CH%u_DIV", 0x04, SLICES, SLICE_BYTES, 0xfff, 0x10, PLAIN)                           \
    MANY(TOP, "CH%u_TOP", 0x10, SLICES, SLICE_BYTES, 0xffff, 0xffff, PLAIN)                        \
    ONE(EN, 0xf0, 0xfff, 0, PLAIN)                                                                 \
    ONE(INTR, 0xf4, 0xfff, 0, WRITE_1_CLEARS)                                                      \
    MANY(INTE, "IRQ%u_INTE", 0xf8, INTERRUPT_LINES, 12, 0xfff, 0, PLAIN)                           \
    MANY(INTF, "IRQ%u_INTF", 0xfc, INTERRUPT_LINES, 12, 0xfff, 0, PLAIN)                           \
    MANY(INTS, "IRQ%u_INTS", 0x100, INTERRUPT_LINES, 12, 0, 0, PLAIN)
REGISTERS(pwm, PWM_REGISTERS);

enum { ENABLED = 1, UP_AND_DOWN = 2, INVERT_SHIFT = 2, COUNTS_PIN_B = 0x30 };

// DIV counts sixteenths of a clock cycle.
enum { SIXTEENTHS = 16, LARGEST_DIV = 256 * SIXTEENTHS };

typedef struct Slice {
    uint32_t phase;         // counts since the period began: up and down, twice TOP + 1 of them
    uint32_t compare;       // CC and TOP take effect only when a period ends
    uint16_t top, fraction; // `fraction`: sixteenths of a cycle towards the next count
} Slice;

typedef struct Pwm {
    uint32_t words[pwm_WORDS];
    Slice slices[SLICES];
    uint64_t seen_us;
} Pwm;

static uint32_t divisor(const Pwm *pwm, unsigned n) {
    uint32_t set = pwm->words[DIV + n];
    return set < SIXTEENTHS ? set + LARGEST_DIV : set;
}

// In counts.
static uint32_t period(const Pwm *pwm, unsigned n) {
    uint32_t one_way = pwm->slices[n].top + 1u;
    return pwm->words[CSR + n] & UP_AND_DOWN ? 2 * one_way : one_way;
}

static uint32_t counter(const Pwm *pwm, unsigned n) {
    const Slice *slice = &pwm->slices[n];
    bool falling = pwm->words[CSR + n] & UP_AND_DOWN && slice->phase > slice->top;
    return (falling ? period(pwm, n) - 1 - slice->phase : slice->phase) & 0xffff;
}

static void take_settings(Pwm *pwm, unsigned n) {
    pwm->slices[n].compare = pwm->words[CC + n];
    pwm->slices[n].top = (uint16_t)pwm->words[TOP + n];
}

static void count_on(Pwm *pwm, unsigned n, uint64_t cycles) {
    Slice *slice = &pwm->slices[n];
    uint64_t sixteenths = cycles * SIXTEENTHS + slice->fraction;
    uint64_t phase = slice->phase + sixteenths / divisor(pwm, n);
    slice->fraction = (uint16_t)(sixteenths % divisor(pwm, n));
    if (phase >= period(pwm, n)) {
        phase -= period(pwm, n);
        take_settings(pwm, n);
        phase %= period(pwm, n);
        pwm->words[INTR] |= 1u << n;
    }
    slice->phase = (uint32_t)phase;
}

static uint32_t compare_of(const Slice *slice, unsigned output) {
    return slice->compare >> 16 * output & 0xffff;
}

// Outputs A and B of a slice, in the places of the pins that they can drive.
static uint32_t on_pins(unsigned n, uint32_t outputs) {
    return n < SLICES_WITH_PINS ? (outputs << 2 * n) * 0x10001 : 0;
}

static uint32_t outputs_of(const Pwm *pwm, unsigned n) {
    uint32_t high = 0;
    for (unsigned output = 0; output < 2; output++)
        high = with_bit(high, output, counter(pwm, n) < compare_of(&pwm->slices[n], output));
    return high ^ (pwm->words[CSR + n] >> INVERT_SHIFT & 3);
}

// The phase at which an output next changes, or else the period's end.
static uint32_t next_edge(const Pwm *pwm, unsigned n) {
    const Slice *slice = &pwm->slices[n];
    uint32_t next = period(pwm, n);
    for (unsigned output = 0; output < 2; output++) {
        uint32_t fall = compare_of(slice, output), rise = period(pwm, n) - fall;
        if (fall > slice->phase)
            next = MIN_OF(next, fall);
        else if (pwm->words[CSR + n] & UP_AND_DOWN && rise > slice->phase)
            next = MIN_OF(next, rise);
    }
    return next;
}

static void expect_change(Guest *guest, const Pwm *pwm, unsigned n, Outlook *outlook) {
    const Slice *slice = &pwm->slices[n];
    uint32_t pins = rp2350_pins_with(guest, FUNCTION_PWM) & on_pins(n, 3);
    uint32_t period_us = period(pwm, n) * divisor(pwm, n) / (SIXTEENTHS * RP2350_MHZ);
    bool watched = wave_is_watched(guest, pins, period_us);
    if (!watched && !((pwm->words[INTE] | pwm->words[INTE + 1]) >> n & 1))
        return;
    uint32_t due = watched ? next_edge(pwm, n) : period(pwm, n);
    uint32_t counts = due > slice->phase ? due - slice->phase : 1;
    expect_after_cycles(guest, outlook, counts * divisor(pwm, n) - slice->fraction,
                        SIXTEENTHS * RP2350_MHZ);
}

static uint32_t interrupts(const Pwm *pwm, unsigned line) {
    return (pwm->words[INTR] & pwm->words[INTE + line]) | pwm->words[INTF + line];
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook) {
    Pwm *pwm = unit->state;
    uint64_t cycles = cycles_since(guest, &pwm->seen_us, RP2350_MHZ);
    uint32_t levels = 0;
    for (unsigned n = 0; n < SLICES; n++) {
        if (pwm->words[EN] >> n & 1) {
            count_on(pwm, n, cycles);
            expect_change(guest, pwm, n, outlook);
        } else {
            take_settings(pwm, n);
        }
        levels |= on_pins(n, outputs_of(pwm, n));
    }
    rp2350_pins_from_pwm(guest, levels);
    for (unsigned line = 0; line < INTERRUPT_LINES; line++)
        device_set_line(guest, unit->device->line + line, interrupts(pwm, line));
}

static uint32_t value(const Guest *guest UNUSED, const Touch *touch) {
    if (touch->id == CTR)
        return counter(touch->access->state, touch->index);
    return touch->id == INTS ? interrupts(touch->access->state, touch->index) : stored_word(touch);
}

// EN and bit 0 of each CSR are the same switches.
static void after_store(Guest *guest, const Touch *touch) {
    Pwm *pwm = touch->access->state;
    uint32_t *words = pwm->words;
    unsigned n = touch->index;
    if (touch->id == CTR) {
        pwm->slices[n].phase = touch->stored & 0xffff;
    } else if (touch->id == CSR) {
        words[EN] = with_bit(words[EN], n, touch->stored & ENABLED);
        if (touch->stored & COUNTS_PIN_B)
            device_note(guest, touch->access, "asks to count pin B, which is not modelled");
    } else if (touch->id == EN) {
        for (n = 0; n < SLICES; n++)
            words[CSR + n] = with_bit(words[CSR + n], 0, words[EN] >> n & 1);
    } else if (touch->id == CC && words[EN] >> n & 1) {
        rp2350_pins_expect(guest, touch->access, on_pins(n, 3), FUNCTION_PWM);
    }
    guest->resync = true;
}

const Block rp2350_pwm = {BLOCK(pwm, Pwm), .model.uses = USES_TIMER, .model.update = update,
                          .value = value, .after_store = after_store};
