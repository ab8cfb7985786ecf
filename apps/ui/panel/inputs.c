// Pins, buttons, switches and the keypad as a person works them: held by a command, or tapped with
// a key while the program runs. What a command holds stays so from run to run, like a real switch.
#include "apps/machines/machines.h"
#include "apps/session/session.h"
#include "apps/ui/panel/parts.h"
#include "apps/ui/shell.h"
#include "kernel/cpu.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { TAP_US = 150000 };

static struct {
    uint32_t pins, levels, buttons, switches;
    Signal voltage; // the last that was set, if its value is not 0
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

static bool is_word(const char *word, const char *one, const char *other) {
    return word && (strcasecmp(word, one) == 0 || strcasecmp(word, other) == 0);
}

static int hex_digit(int key) {
    return key <= UINT8_MAX && isxdigit(key) ? (int)strtol((char[]){(char)key, 0}, NULL, 16) : -1;
}

static bool parse_keypad(char *words, Signal *signal) {
    const char *word = shell_word(&words);
    int key = is_word(word, "none", "up")   ? KEYPAD_NONE
              : word && word[0] && !word[1] ? hex_digit((uint8_t)word[0])
                                            : -1;
    signal->value = (uint32_t)key;
    return key >= 0 && !*words;
}

// volts = digits ["." digits] "V" | digits "mV"
static bool parse_millivolts(const char *text, uint32_t *millivolts) {
    char *end;
    unsigned long whole = strtoul(text, &end, 10), thousandths = 0;
    if (!isdigit((uint8_t)*text) || whole > SUPPLY_MILLIVOLTS)
        return false;
    bool has_point = *end == '.';
    if (has_point)
        for (unsigned unit = 100; isdigit((uint8_t) * ++end); unit /= 10)
            thousandths += unit * (unsigned)(*end - '0');
    end += *end == ' ';
    bool in_millivolts = !has_point && strcasecmp(end, "mV") == 0;
    *millivolts = (uint32_t)(in_millivolts ? whole : 1000 * whole + thousandths);
    return (in_millivolts || strcasecmp(end, "V") == 0) && *millivolts <= SUPPLY_MILLIVOLTS;
}

static bool parse_index(const char *word, unsigned first, unsigned count, const char *const *names,
                        Signal *signal) {
    uint64_t number = UINT64_MAX;
    for (unsigned i = 0; word && names && i < count; i++)
        if (strcasecmp(word, names[i]) == 0)
            number = first + i;
    bool found = (number != UINT64_MAX || shell_number(word, &number)) && number - first < count;
    signal->index = (uint8_t)(number - first);
    return found;
}

static bool parse_level(const char *word, const char *high, const char *low, Signal *signal) {
    signal->value = is_word(word, "1", high);
    return signal->value || is_word(word, "0", low);
}

static bool parse_pin(char *words, Signal *signal) {
    if (!parse_index(shell_word(&words), 0, PIN_COUNT, NULL, signal))
        return false;
    if (parse_level(words, "high", "low", signal))
        return true;
    signal->value = PIN_FREE;
    if (is_word(words, "free", "z"))
        return true;
    signal->kind = SIGNAL_VOLTAGE;
    return parse_millivolts(words, &signal->value);
}

// Before there is a program, and on a machine without buttons, they are numbered from 1 to 4.
static const char *parse_button(const Parts *parts, char *words, Signal *signal) {
    static const Parts usual = {.buttons = 4, .first_button = 1};
    parts = parts->buttons ? parts : &usual;
    if (parse_index(shell_word(&words), parts->first_button, parts->buttons, parts->button_names,
                    signal) &&
        parse_level(words, "down", "up", signal))
        return NULL;
    if (parts->button_names)
        return "the name of a button, as `devices` shows it, then down or up";
    return parts->first_button ? "a button from 1 to 4, then down or up"
                               : "a button from 0 to 3, then down or up";
}

const char *input_parse(const Parts *parts, SignalKind kind, char *words, Signal *signal) {
    *signal = (Signal){.kind = kind};
    switch (kind) {
    case SIGNAL_KEYPAD: return parse_keypad(words, signal) ? NULL : "a key from 0 to f, or none";
    case SIGNAL_BUTTON: return parse_button(parts, words, signal);
    case SIGNAL_SWITCH:
        return parse_index(shell_word(&words), 0, parts->switches ? parts->switches : 32, NULL,
                           signal) &&
                       parse_level(words, "on", "off", signal)
                   ? NULL
                   : "the number of a switch, from 0, then on or off";
    default:
        return parse_pin(words, signal)
                   ? NULL
                   : "a pin from 0 to 31, then 0, 1 or free, or a voltage up to 3.3V";
    }
}

static void apply(Guest *guest, const Signal *signal) {
    bench_input(guest, signal);
    guest->devices->disturbed = true;
    guest_note_outside(guest);
    guest->resync = true;
    if (guest->stop == STOP_SLEEP && guest->csr.waiting)
        guest->wake_at_us = 0;
}

static void hold(const Signal *signal) {
    if (signal->kind == SIGNAL_VOLTAGE) {
        held.pins = with_bit(held.pins, signal->index, true);
        held.levels = with_bit(held.levels, signal->index, false);
        held.voltage = *signal;
    } else if (signal->kind == SIGNAL_SWITCH) {
        held.switches = with_bit(held.switches, signal->index, signal->value);
    } else if (signal->kind == SIGNAL_PIN) {
        if (held.voltage.index == signal->index)
            held.voltage.value = 0;
        held.pins = with_bit(held.pins, signal->index, signal->value != PIN_FREE);
        held.levels = with_bit(held.levels, signal->index, signal->value == 1);
    } else if (signal->kind == SIGNAL_BUTTON) {
        held.buttons = with_bit(held.buttons, signal->index, signal->value);
    } else {
        held.keypad_down = signal->value != KEYPAD_NONE;
        held.keypad = signal->value;
    }
}

Pins input_held_pins(void) {
    return (Pins){.forced = held.pins, .forced_levels = held.levels, .levels = held.levels};
}

int input_command(SignalKind kind, char *words) {
    Signal signal;
    Guest *guest = session_current_guest();
    const Parts *parts = bench_parts(guest ? guest->program->machine : machines[0]);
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

// What a key presses, among the inputs that the program reads.
static bool tapped_input(const Guest *guest, int key, Signal *signal) {
    const Parts *parts = bench_parts(guest->program->machine);
    const Bench *bench = bench_of(guest);
    unsigned digit = (unsigned)hex_digit(key), button = digit - parts->first_button;
    const char *by_letter = parts->button_keys && key ? strchr(parts->button_keys, key) : NULL;
    if (parts->button_keys)
        button = by_letter ? (unsigned)(by_letter - parts->button_keys) : UINT32_MAX;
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
    if (held.voltage.value)
        bench_input(guest, &held.voltage);
    bench->pins.rose = bench->pins.fell = 0;
    bench->buttons = held.buttons;
    bench->switches = held.switches;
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
SHELL_TOOL(inputs) = {.defaults = release_all, .start = apply_held, .prepare = delay_first_tap};
