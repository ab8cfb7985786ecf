// The RP2350's pins. IO_BANK0 chooses which peripheral drives each, and turns its changes into
// interrupts. PADS_BANK0 sets its pulls and its input buffer, and can isolate it from all of that.
#include "apps/machines/pico2/rp2350.h"

#include "apps/machines/peripherals/chip.h"

#define IO_REGISTERS(ONE, MANY)                                                                    \
    MANY(CTRL, "GPIO%u_CTRL", 0x004, RP2350_PINS, 8, 0x3003f01f, 0x1f, PLAIN)                      \
    MANY(STATUS, "GPIO%u_STATUS", 0x000, RP2350_PINS, 8, 0, 0, PLAIN)                              \
    MANY(INTR, "INTR%u", 0x230, 4, 4, 0, 0, PLAIN)                                                 \
    MANY(INTE, "PROC0_INTE%u", 0x248, 4, 4, ALL_BITS, 0, PLAIN)                                    \
    MANY(INTF, "PROC0_INTF%u", 0x260, 4, 4, ALL_BITS, 0, PLAIN)                                    \
    MANY(INTS, "PROC0_INTS%u", 0x278, 4, 4, 0, 0, PLAIN)                                           \
    ONE(IRQSUMMARY_PROC0_SECURE0, 0x200, 0, 0, PLAIN)
REGISTERS(io, IO_REGISTERS);

#define PADS_REGISTERS(ONE, MANY)                                                                  \
    MANY(PAD, "GPIO%u", 0x04, RP2350_PINS, 4, 0x1ff, 0x116, PLAIN)                                 \
    ONE(VOLTAGE_SELECT, 0x00, 1, 0, PLAIN)
REGISTERS(pads, PADS_REGISTERS);

enum { FUNCSEL = 0x1f, OUTOVER_SHIFT = 12, OEOVER_SHIFT = 14, INOVER_SHIFT = 16 };
enum { PULL_DOWN = 1 << 2, PULL_UP = 1 << 3, INPUT_ON = 1 << 6, OUTPUT_OFF = 1 << 7, ISO = 1 << 8 };
enum { LEVEL_LOW = 1, LEVEL_HIGH = 2, EDGE_LOW = 4, EDGE_HIGH = 8, ANY_EVENT = 0xf };
#define SIO_GPIO_OE 0xd0000030u
enum { PINS_A_WORD = 8, INT_WORDS = 4 };

// Set-up takes a few stores in any order. A pin that is still cut off this long after is a slip.
enum { SETTLING_STEPS = 200 };

// A signal's override: bit n of `fixed` replaces it by 0, and then bit n of `flipped` inverts it.
typedef struct Override {
    uint32_t fixed, flipped;
} Override;

// The registers of all pins, sorted into one bit a pin so that a change of level costs little.
typedef struct Wiring {
    uint32_t to_sio, to_pwm, ever_sio;
    Override out, enable, in;
    uint32_t isolated, outputs_off, inputs_on, pull_ups, pull_downs;
} Wiring;

typedef struct Io {
    uint32_t words[io_WORDS];
    Wiring wiring;
    uint32_t sio_outputs, sio_levels, pwm_levels;
    uint32_t ever_outputs;
    uint32_t seen;       // the input levels when they were last looked at
    uint32_t rose, fell; // the edges that INTR shows
    uint32_t explained;
    uint32_t explain_pc; // of the store that should have reached the pin
    uint64_t explain_at; // a step, or 0
} Io;

static Io *io_of(const Guest *guest) {
    return state_of_row(guest, ROW_IO);
}

static uint32_t overridden(Override override, uint32_t bits) {
    return (bits & ~override.fixed) ^ override.flipped;
}

static void set_override(Override *override, unsigned pin, uint32_t field) {
    override->flipped = with_bit(override->flipped, pin, field & 1);
    override->fixed = with_bit(override->fixed, pin, field & 2);
}

uint32_t rp2350_pins_in(const Guest *guest) {
    const Wiring *wiring = &io_of(guest)->wiring;
    return overridden(wiring->in, bench_of(guest)->pins.levels & wiring->inputs_on);
}

uint32_t rp2350_pins_with(const Guest *guest, unsigned function) {
    const Io *io = io_of(guest);
    uint32_t pins = 0;
    for (unsigned pin = 0; pin < RP2350_PINS; pin++)
        pins = with_bit(pins, pin, (io->words[CTRL + pin] & FUNCSEL) == function);
    return pins;
}

// Interrupts. Each word of these registers has four bits for each of eight pins.

// Puts `flag` in the place of each of the word's pins that is in `pins`.
static uint32_t flags_of(uint32_t pins, unsigned word, uint32_t flag) {
    uint32_t flags = 0;
    for (uint32_t left = pins >> PINS_A_WORD * word & 0xff; left; left &= left - 1)
        flags |= flag << 4 * __builtin_ctz(left);
    return flags;
}

// The reverse: the pins that have one of `flags` in that word.
static uint32_t pins_flagged(uint32_t value, unsigned word, uint32_t flags) {
    uint32_t pins = 0;
    for (unsigned pin = PINS_A_WORD * word; value; value >>= 4, pin++)
        pins = with_bit(pins, pin, value & flags);
    return pins;
}

static uint32_t pins_of(const uint32_t words[INT_WORDS]) {
    uint32_t pins = 0;
    for (unsigned word = 0; word < INT_WORDS; word++)
        pins |= pins_flagged(words[word], word, ANY_EVENT);
    return pins;
}

static void catch_edges(Guest *guest, Io *io) {
    Pins *pins = &bench_of(guest)->pins;
    uint32_t now = rp2350_pins_in(guest);
    uint32_t pulsed = pins->rose & pins->fell & io->wiring.inputs_on;
    io->rose |= pulsed | (now & ~io->seen);
    io->fell |= pulsed | (~now & io->seen);
    io->seen = now;
    pins->rose = pins->fell = 0;
}

static uint32_t raw_interrupts(const Io *io, unsigned word) {
    uint32_t low = ~io->seen & ((1u << RP2350_PINS) - 1);
    return flags_of(io->rose, word, EDGE_HIGH) | flags_of(io->fell, word, EDGE_LOW) |
           flags_of(io->seen, word, LEVEL_HIGH) | flags_of(low, word, LEVEL_LOW);
}

static uint32_t interrupts(const Io *io, unsigned word) {
    uint32_t enabled = io->words[INTE + word];
    return (enabled ? raw_interrupts(io, word) & enabled : 0) | io->words[INTF + word];
}

static uint32_t interrupting_pins(const Io *io) {
    uint32_t pins = 0;
    for (unsigned word = 0; word < INT_WORDS; word++)
        pins |= pins_flagged(interrupts(io, word), word, ANY_EVENT);
    return pins;
}

// Outputs

static void note_no_output(Guest *guest) {
    device_note_at(guest, SIO_GPIO_OE, "makes no pin an output, so GPIO_OUT changes nothing");
}

static uint32_t wanted_outputs(const Io *io) {
    const Wiring *wiring = &io->wiring;
    return overridden(wiring->enable, (io->sio_outputs & wiring->to_sio) | wiring->to_pwm);
}

// The pins that the program seems to want driven, and that are not.
static uint32_t cut_off_pins(const Io *io) {
    const Wiring *wiring = &io->wiring;
    uint32_t never_sio = io->sio_outputs & io->sio_levels & ~wiring->ever_sio;
    return (never_sio | (wanted_outputs(io) & wiring->isolated)) & ((1u << RP2350_PINS) - 1);
}

// An isolated pad goes on doing what it last did.
static void drive(Guest *guest, Io *io) {
    const Wiring *wiring = &io->wiring;
    const Pins *pins = &bench_of(guest)->pins;
    uint32_t outputs = wanted_outputs(io) & ~wiring->outputs_off, held = wiring->isolated;
    uint32_t levels = overridden(wiring->out, (io->sio_levels & wiring->to_sio) |
                                                  (io->pwm_levels & wiring->to_pwm));
    pins_drive(guest, (outputs & ~held) | (pins->outputs & held),
               (levels & ~held) | (pins->driven & held));
    catch_edges(guest, io);
    if (!io->explain_at && !io->explained && cut_off_pins(io)) {
        io->explain_at = clock_steps(guest) + SETTLING_STEPS;
        io->explain_pc = guest->pc;
        device_touch(guest, ROW_IO); // the slip may be that the program never uses IO_BANK0
        guest->resync = true;
    }
}

// Start-up code may set a pin's level before it makes it an output, but does not take it back.
void rp2350_pins_from_sio(Guest *guest, uint32_t outputs, uint32_t levels) {
    Io *io = io_of(guest);
    io->ever_outputs |= outputs;
    if (!io->ever_outputs && io->sio_levels & ~levels)
        note_no_output(guest);
    io->sio_outputs = outputs;
    io->sio_levels = levels;
    drive(guest, io);
}

void rp2350_pins_from_pwm(Guest *guest, uint32_t levels) {
    Io *io = io_of(guest);
    uint32_t changed = io->pwm_levels ^ levels;
    io->pwm_levels = levels;
    if (changed & io->wiring.to_pwm)
        drive(guest, io);
}

// Slips

static void note_pad(Guest *guest, uint32_t pins, const char *text) {
    if (pins)
        device_note_at(guest, PADS_BANK0_BASE + 4 + 4 * __builtin_ctz(pins), text);
}

static const char isolated[] = "still isolates the pad, so nothing passes: clear its bit 8 (ISO)";
static const char input_off[] = "makes the pin read as 0: set its bit 6 (IE) and clear bit 8 (ISO)";

static void note_store(Guest *guest, uint32_t address, const char *text) {
    devices_add_note(
        guest, (DeviceNote){io_of(guest)->explain_pc, address, NOTE_OF_REGISTER, .text = text});
}

static void explain_outputs(Guest *guest, Io *io) {
    uint32_t pins = cut_off_pins(io), first = pins & -pins;
    io->explained = pins;
    io->explain_at = 0;
    if (!first)
        return;
    unsigned pin = (unsigned)__builtin_ctz(first);
    if (first & io->sio_outputs & ~io->wiring.ever_sio)
        note_store(guest, IO_BANK0_BASE + 4 + 8 * pin,
                   "gives the pin another function, so SIO does not drive it: store 5 there");
    if (first & io->wiring.isolated)
        note_store(guest, PADS_BANK0_BASE + 4 + 4 * pin, isolated);
}

void rp2350_pins_explain(Guest *guest) {
    Io *io = io_of(guest);
    if (io->explain_at)
        explain_outputs(guest, io);
    if (io->sio_levels && !io->ever_outputs)
        note_no_output(guest);
    note_pad(guest, bench_of(guest)->pins.watched & ~io->wiring.inputs_on, input_off);
}

void rp2350_pins_look(Guest *guest, const Access *access) {
    Io *io = io_of(guest);
    const Wiring *wiring = &io->wiring;
    if (wiring->to_pwm)
        blocks_catch_up(guest, &rp2350_pwm);
    pins_read(guest);
    catch_edges(guest, io);
    uint32_t deaf = wiring->to_sio & ~io->sio_outputs & ~wiring->inputs_on;
    note_pad(guest, deaf, input_off);
    if (!deaf && !wiring->inputs_on)
        device_note(guest, access,
                    "shows every pin as 0, since no pad's input is on: in PADS_BANK0, set the "
                    "pin's bit 6 (IE) and clear bit 8 (ISO)");
}

void rp2350_pins_expect(Guest *guest, const Access *access, uint32_t pins, unsigned function) {
    uint32_t chosen = rp2350_pins_with(guest, function) & pins;
    if (function == FUNCTION_UART)
        chosen |= rp2350_pins_with(guest, FUNCTION_UART_AUX) & pins;
    if (!chosen)
        device_note_block(guest, access,
                          "lacks a pin: on the chip, choose its function in a pin's GPIOn_CTRL");
    note_pad(guest, chosen & io_of(guest)->wiring.isolated, isolated);
}

// IO_BANK0

static uint32_t pin_status(const Guest *guest, const Io *io, unsigned pin) {
    const Pins *pins = &bench_of(guest)->pins;
    return (pins->driven >> pin & 1) << 9 | (pins->outputs >> pin & 1) << 13 |
           ((pins->levels & io->wiring.inputs_on) >> pin & 1) << 17 |
           (interrupting_pins(io) >> pin & 1) << 26;
}

static uint32_t io_value(const Guest *guest, const Touch *touch) {
    const Io *io = touch->access->state;
    switch (touch->id) {
    case STATUS: return pin_status(guest, io, touch->index);
    case INTR: return raw_interrupts(io, touch->index);
    case INTS: return interrupts(io, touch->index);
    case IRQSUMMARY_PROC0_SECURE0: return interrupting_pins(io);
    default: return stored_word(touch);
    }
}

static void before_io_load(Guest *guest, const Touch *touch) {
    if (touch->id == STATUS || touch->id == INTR || touch->id == INTS)
        rp2350_pins_look(guest, touch->access);
}

static void wire_function(Wiring *wiring, unsigned pin, uint32_t control) {
    wiring->to_sio = with_bit(wiring->to_sio, pin, (control & FUNCSEL) == FUNCTION_SIO);
    wiring->to_pwm = with_bit(wiring->to_pwm, pin, (control & FUNCSEL) == FUNCTION_PWM);
    wiring->ever_sio |= wiring->to_sio;
    set_override(&wiring->out, pin, control >> OUTOVER_SHIFT);
    set_override(&wiring->enable, pin, control >> OEOVER_SHIFT);
    set_override(&wiring->in, pin, control >> INOVER_SHIFT);
}

static void after_io_store(Guest *guest, const Touch *touch) {
    Io *io = touch->access->state;
    if (touch->id == CTRL) {
        wire_function(&io->wiring, touch->index, touch->stored);
        drive(guest, io);
        guest->resync = true; // a PWM may now be seen
    } else if (touch->id == INTR) {
        catch_edges(guest, io);
        io->rose &= ~pins_flagged(touch->access->value, touch->index, EDGE_HIGH);
        io->fell &= ~pins_flagged(touch->access->value, touch->index, EDGE_LOW);
    } else if (touch->id == INTE) {
        bench_of(guest)->pins.watched = pins_of(&io->words[INTE]);
        pins_read(guest);
    }
}

static void update_io(Guest *guest, const Unit *unit, Outlook *outlook) {
    Io *io = unit->state;
    catch_edges(guest, io);
    device_set_line(guest, unit->device->line, interrupting_pins(io));
    if (io->explain_at && io->explain_at <= clock_steps(guest))
        explain_outputs(guest, io);
    else if (io->explain_at)
        expect_step(outlook, io->explain_at);
}

// What SIO asks for is not this block's to forget.
static void reset_io(Guest *guest, const Unit *unit) {
    Io *io = unit->state;
    uint32_t outputs = io->sio_outputs, levels = io->sio_levels;
    block_reset(guest, unit);
    io->sio_outputs = outputs;
    io->sio_levels = levels;
    io->wiring.isolated = ALL_BITS;
}

const Block rp2350_io = {BLOCK_WITH_RESET(io, Io, reset_io), .model.update = update_io,
                         .value = io_value, .before_load = before_io_load,
                         .after_store = after_io_store};

// PADS_BANK0

static void wire_pad(Wiring *wiring, unsigned pin, uint32_t pad) {
    wiring->isolated = with_bit(wiring->isolated, pin, pad & ISO);
    if (pad & ISO)
        return;
    wiring->outputs_off = with_bit(wiring->outputs_off, pin, pad & OUTPUT_OFF);
    wiring->inputs_on = with_bit(wiring->inputs_on, pin, pad & INPUT_ON);
    // With both pulls on, the pad keeps its last level.
    uint32_t pulls = pad & (PULL_UP | PULL_DOWN);
    wiring->pull_ups = with_bit(wiring->pull_ups, pin, pulls == PULL_UP);
    wiring->pull_downs = with_bit(wiring->pull_downs, pin, pulls == PULL_DOWN);
}

static void after_pad_store(Guest *guest, const Touch *touch) {
    Io *io = io_of(guest);
    if (touch->id != PAD)
        return;
    if ((touch->stored & PULL_UP) && (touch->stored & PULL_DOWN))
        device_note(guest, touch->access,
                    "has both pulls on, which only holds the last level: for a pull-up, clear "
                    "bit 2 (PDE)");
    wire_pad(&io->wiring, touch->index, touch->stored);
    pins_pull(guest, io->wiring.pull_ups, io->wiring.pull_downs);
    drive(guest, io);
}

void rp2350_pins_rewire(Guest *guest) {
    Io *io = io_of(guest);
    const uint32_t *pads = state_of_row(guest, ROW_PADS);
    for (unsigned pin = 0; pin < RP2350_PINS; pin++)
        wire_pad(&io->wiring, pin, pads[PAD + pin]);
    if (bench_of(guest)->used & USES_PINS)
        drive(guest, io);
}

const Block rp2350_pads = {BLOCK(pads, uint32_t[pads_WORDS]), .after_store = after_pad_store};
