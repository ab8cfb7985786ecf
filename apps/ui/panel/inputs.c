// Pins, buttons and the keypad as a person works them: held by a command, or tapped with a key
// while the program runs. What a command holds stays so from run to run, like a real switch.
#include "apps/session/session.h"
#include "apps/ui/panel/parts.h"
#include "apps/ui/shell.h"
#include "kernel/cpu.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { TAP_US = 150000 };

static struct {
    uint32_t pins, levels;
    uint8_t buttons;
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

static bool parse_switch(char *words, unsigned first, unsigned count, Signal *signal) {
    uint64_t number;
    if (!shell_number(shell_word(&words), &number) || number - first >= count)
        return false;
    signal->index = (uint8_t)(number - first);
    bool is_pin = signal->kind == SIGNAL_PIN;
    if (is_word(words, "1", is_pin ? "high" : "down"))
        signal->value = 1;
    else if (is_pin && is_word(words, "free", "z"))
        signal->value = PIN_FREE;
    else if (!is_word(words, "0", is_pin ? "low" : "up"))
        return false;
    return true;
}

const char *input_parse(SignalKind kind, char *words, Signal *signal) {
    *signal = (Signal){.kind = kind};
    if (kind == SIGNAL_KEYPAD)
        return parse_keypad(words, signal) ? NULL : "a key from 0 to f, or none";
    if (kind == SIGNAL_BUTTON)
        return parse_switch(words, 1, JIM_BUTTONS, signal)
                   ? NULL
                   : "a button from 1 to 4, then down or up";
    return parse_switch(words, 0, 32, signal) ? NULL : "a pin from 0 to 31, then 0, 1 or free";
}

static void apply(Guest *guest, const Signal *signal) {
    devices_input(guest, signal);
    guest->devices->disturbed = true;
    guest->resync = true;
    if (guest->stop == STOP_SLEEP && guest->csr.waiting)
        guest->wake_at_us = 0;
}

static void hold(const Signal *signal) {
    if (signal->kind == SIGNAL_PIN) {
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
    const char *expected = input_parse(kind, words, &signal);
    if (expected)
        return shell_fail("expected %s", expected);
    hold(&signal);
    Guest *guest = session_current_guest();
    if (guest && !panel_need_devices(guest))
        return STATUS_FAILED;
    if (guest)
        apply(guest, &signal);
    return 0;
}

// What a key presses, among the inputs that the program reads.
static bool tapped_input(uint16_t used, int key, Signal *signal) {
    int digit = hex_digit(key);
    if (digit >= 0 && used & USES_KEYPAD)
        *signal = (Signal){.kind = SIGNAL_KEYPAD, .value = digit};
    else if (digit >= 1 && digit <= JIM_BUTTONS && used & USES_BUTTONS)
        *signal = (Signal){.kind = SIGNAL_BUTTON, .index = digit - 1, .value = 1};
    else if (digit >= 0 && used & USES_PIN_INPUTS)
        *signal = (Signal){.kind = SIGNAL_PIN, .index = digit, .value = 1};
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
    uint16_t used = guest->devices->registers.used;
    uint32_t now_us = (uint32_t)timer_now_us();
    if (tap.down && now_us - tap.began_us >= TAP_US)
        end_tap(guest);
    if (!(used & (USES_KEYPAD | USES_BUTTONS | USES_PIN_INPUTS)) || used & USES_KEYBOARD ||
        guest->stop == STOP_INPUT || tap.down || now_us - tap.began_us < TAP_US * 3 / 2)
        return;
    Signal signal;
    int key = shell_key(0);
    if (key < 0 || !tapped_input(used, key, &signal))
        return;
    apply(guest, &signal);
    tap.began_us = now_us;
    tap.down = true;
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

static void release_all(void) {
    held = (__typeof__(held)){0};
}

static bool apply_held(Guest *guest) {
    tap.down = false;
    if (!held.pins && !held.buttons && !held.keypad_down)
        return true;
    if (!panel_need_devices(guest))
        return false;
    Registers *registers = &guest->devices->registers;
    registers->pins = input_held_pins();
    registers->buttons = held.buttons;
    registers->keypad = held.keypad_down ? held.keypad : KEYPAD_NONE;
    guest->devices->disturbed = true;
    return true;
}

SHELL_COMMAND(keypad) = {
    "keypad",       "KEY|none",    "hold a key of Digital Lab Sim's keypad down, or let go",
    command_keypad, GROUP_DEVICES, false};
SHELL_COMMAND(button) = {
    "button",       "N down|up",   "hold a button of the Jim machine down, or let go",
    command_button, GROUP_DEVICES, false};
SHELL_TOOL(inputs) = {.defaults = release_all, .start = apply_held, .prepare = delay_first_tap};
