// Pins, buttons, switches and the keypad as a person works them: held by a command, or tapped with
// a key while the program runs. What a command holds stays so from run to run, like a real switch.
#include "apps/session/session.h"
#include "apps/ui/panel/parts.h"
#include "apps/ui/shell.h"
#include "kernel/cpu.h"

#include <string.h>

enum { TAP_US = 150000 };

static struct {
    uint32_t pins, levels, buttons, switches;
    // Analog pins are neighbours, so each has a slot of its own here: its number modulo
    // ANALOG_PINS.
    uint16_t millivolts[ANALOG_PINS];
    uint8_t analog_pins[ANALOG_PINS];
    bool keypad_down;
    uint8_t keypad;
} held;

static struct {
    uint32_t began_us;
    bool down;
    uint8_t kind, index;
} tap;

bool panel_need_devices(Guest *guest) {
    if (!devices_create(guest))
        shell_fail("there is no memory left for the devices");
    return guest->devices;
}

static void apply(Guest *guest, const Signal *signal) {
    bench_input(guest, signal);
    guest->devices->disturbed = true;
    guest_note_outside(guest);
    guest->resync = true;
    if (guest->stop == STOP_SLEEP && guest->csr.waiting)
        guest->wake_at_us = 0;
}

static void hold_pin(unsigned pin, bool forced, uint32_t millivolts) {
    held.pins = with_bit(held.pins, pin, forced);
    held.levels = with_bit(held.levels, pin, 2 * millivolts > SUPPLY_MILLIVOLTS);
    if (millivolts % SUPPLY_MILLIVOLTS || held.analog_pins[pin % ANALOG_PINS] == pin) {
        held.analog_pins[pin % ANALOG_PINS] = (uint8_t)pin;
        held.millivolts[pin % ANALOG_PINS] = (uint16_t)millivolts;
    }
}

static void hold(const Signal *signal) {
    unsigned index = signal->index, value = signal->value;
    switch (signal->kind) {
    case SIGNAL_PIN: hold_pin(index, value != PIN_FREE, value == 1 ? SUPPLY_MILLIVOLTS : 0); break;
    case SIGNAL_VOLTAGE: hold_pin(index, true, value); break;
    case SIGNAL_SWITCH: held.switches = with_bit(held.switches, index, value); break;
    case SIGNAL_BUTTON: held.buttons = with_bit(held.buttons, index, value); break;
    default:
        held.keypad_down = value != KEYPAD_NONE;
        held.keypad = (uint8_t)value;
        break;
    }
}

Pins input_held_pins(void) {
    return (Pins){.forced = held.pins, .forced_levels = held.levels, .levels = held.levels};
}

int input_command(SignalKind kind, char *words) {
    Signal signal;
    Guest *guest = session_current_guest();
    // Which buttons and switches there are depends on the machine, and so on the program's text.
    bool needs_machine = kind == SIGNAL_BUTTON || kind == SIGNAL_SWITCH;
    const Program *program = needs_machine && session.source.state == SOURCE_OPEN
                                 ? session_program()
                                 : session_current_program();
    const Parts *parts =
        bench_parts(program ? program->machine : session.options.assembler.machine);
    const char *expected = input_parse(parts, kind, words, &signal);
    if (expected)
        return shell_fail("expected %s", expected);
    hold(&signal);
    if (guest && !panel_need_devices(guest))
        return STATUS_FAILED;
    if (guest)
        apply(guest, &signal);
    return 0;
}

// Buttons that have keys of their own are a D-pad, so the arrow keys work them too.
static unsigned button_of_key(const Parts *parts, int key) {
    if (!parts->button_keys)
        return (unsigned)hex_digit_of(key) - parts->first_button;
    if (key >= KEY_UP && key <= KEY_LEFT)
        key = (uint8_t) "wsda"[key - KEY_UP];
    const char *found = key <= UINT8_MAX ? memchr(parts->button_keys, key, parts->buttons) : NULL;
    return found ? (unsigned)(found - parts->button_keys) : UINT32_MAX;
}

// What a key works, among the inputs that the program reads. It flips a switch, and it takes a pin
// to the level that its pull does not.
static bool tapped_input(const Guest *guest, int key, Signal *signal) {
    const Parts *parts = bench_parts(guest->program->machine);
    const Bench *bench = bench_of(guest);
    unsigned digit = (unsigned)hex_digit_of(key), button = button_of_key(parts, key);
    if (digit < KEYPAD_NONE && bench->used & USES_KEYPAD)
        *signal = (Signal){.kind = SIGNAL_KEYPAD, .value = digit};
    else if (button < parts->buttons && bench->used & USES_BUTTONS)
        *signal = (Signal){.kind = SIGNAL_BUTTON, .index = button, .value = 1};
    else if (digit < parts->switches && bench->used & USES_SWITCHES)
        *signal =
            (Signal){.kind = SIGNAL_SWITCH, .index = digit, .value = ~bench->switches >> digit & 1};
    else if (digit < PIN_COUNT && bench->used & USES_PIN_INPUTS)
        *signal = (Signal){
            .kind = SIGNAL_PIN, .index = digit, .value = ~bench->pins.pull_ups >> digit & 1};
    else
        return false;
    return true;
}

static void end_tap(Guest *guest) {
    static const uint8_t released[] = {[SIGNAL_PIN] = PIN_FREE, [SIGNAL_KEYPAD] = KEYPAD_NONE};
    apply(guest, &(Signal){.kind = tap.kind, .index = tap.index, .value = released[tap.kind]});
    tap.down = false;
}

// Each key is down for TAP_US, and the next waits as long again, so that debouncing sees both.
void input_take_typed_keys(Guest *guest) {
    uint16_t used = bench_of(guest)->used;
    uint32_t now_us = (uint32_t)timer_now_us();
    if (tap.down && now_us - tap.began_us >= TAP_US)
        end_tap(guest);
    if (!(used & (USES_KEYPAD | USES_BUTTONS | USES_SWITCHES | USES_PIN_INPUTS)) ||
        used & USES_KEYBOARD || guest->stop == STOP_INPUT || tap.down ||
        now_us - tap.began_us < TAP_US * 3 / 2)
        return;
    Signal signal;
    int key = shell_key(0);
    if (key < 0 || !tapped_input(guest, key, &signal))
        return;
    apply(guest, &signal);
    tap.began_us = now_us;
    tap.down = signal.kind != SIGNAL_SWITCH; // a switch stays where it is put
    tap.kind = signal.kind;
    tap.index = signal.index;
}

// A short run, such as a step, must leave the commands that were typed ahead of it alone.
static bool delay_first_tap(Guest *guest) {
    (void)guest;
    if (!tap.down)
        tap.began_us = (uint32_t)timer_now_us();
    return true;
}

static int command_keypad(char *arguments) {
    return input_command(SIGNAL_KEYPAD, arguments);
}

static int command_button(char *arguments) {
    return input_command(SIGNAL_BUTTON, arguments);
}

static int command_switch(char *arguments) {
    return input_command(SIGNAL_SWITCH, arguments);
}

static void release_all(void) {
    held = (__typeof__(held)){0};
}

static bool apply_held(Guest *guest) {
    tap.down = false;
    if (!held.pins && !held.buttons && !held.switches && !held.keypad_down)
        return true;
    if (!panel_need_devices(guest))
        return false;
    Bench *bench = bench_of(guest);
    for (unsigned pin = 0; pin < PIN_COUNT; pin++)
        if (held.pins >> pin & 1)
            bench_input(
                guest,
                &(Signal){.kind = SIGNAL_PIN, .index = pin, .value = held.levels >> pin & 1});
    for (unsigned slot = 0; slot < ANALOG_PINS; slot++)
        if (held.millivolts[slot])
            bench_input(
                guest, &(Signal){0, held.millivolts[slot], SIGNAL_VOLTAGE, held.analog_pins[slot]});
    bench->pins.rose = bench->pins.fell = 0;
    const Parts *parts = bench_parts(guest->program->machine);
    bench->buttons = held.buttons & ((1u << parts->buttons) - 1);
    bench->switches = held.switches & ((1u << parts->switches) - 1);
    bench->keypad = held.keypad_down ? held.keypad : KEYPAD_NONE;
    guest->devices->disturbed = true;
    return true;
}

SHELL_COMMAND(keypad) = {
    "keypad",       "KEY|none",    "hold a key of Digital Lab Sim's keypad down, or let go",
    command_keypad, GROUP_DEVICES, false};
SHELL_COMMAND(button) = {"button",       "N down|up",   "hold a button down, or let go",
                         command_button, GROUP_DEVICES, false};
SHELL_COMMAND(switch) = {"switch",       "N on|off",    "set a switch",
                         command_switch, GROUP_DEVICES, false};

const Tool tool_inputs = {.defaults = release_all, .start = apply_held, .prepare = delay_first_tap};
