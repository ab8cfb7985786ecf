// The guest's pins on this board, and the `pins` command.
#include "apps/session/session.h"
#include "apps/ui/panel/parts.h"
#include "apps/ui/shell.h"
#include "kernel/board.h"

#include <stdio.h>
#include <strings.h>

enum { LED_PINS = 4, PINS = 32 };

// A guest's pins 0 to 3 are the board's LEDs and the rest its other safe pins, so that one program
// suits every board. Call for pins 0, 1, 2... with *left = board.safe_pins; gives a GPIO's bit or
// 0.
static uint32_t next_gpio(unsigned pin, uint32_t *left) {
    uint32_t choices = *left & (pin < LED_PINS ? board.led_pins : ~board.led_pins);
    uint32_t lowest = choices & -choices;
    *left &= ~lowest;
    return lowest;
}

static uint32_t to_board(uint32_t pins) {
    uint32_t left = board.safe_pins, gpios = 0;
    for (unsigned pin = 0; pins; pin++, pins >>= 1) {
        uint32_t gpio = next_gpio(pin, &left);
        gpios |= pins & 1 ? gpio : 0;
    }
    return gpios;
}

static uint32_t from_board(uint32_t gpios) {
    uint32_t left = board.safe_pins, pins = 0;
    gpios &= ~board.led_pins; // an LED is no input
    for (unsigned pin = 0; pin < PINS && gpios & left; pin++)
        pins |= next_gpio(pin, &left) & gpios ? 1u << pin : 0;
    return pins;
}

uint32_t panel_pins(uint32_t outputs, uint32_t levels) {
    return from_board(board_pins(to_board(outputs), to_board(levels & outputs)));
}

static void release_pins(void) {
    process_release_pins(process_of_prompt());
}

static void show_pin(const Pins *pins, unsigned pin, uint32_t gpio) {
    bool output = pins->outputs >> pin & 1;
    printf("%3u  %-9s  %-5u", pin, output ? "output" : "input", pins->levels >> pin & 1);
    if (gpio)
        printf("  GPIO %d%s", __builtin_ctz(gpio), gpio & board.led_pins ? ", LED" : "");
    puts(pins->forced >> pin & 1 && !output ? "  (set)" : "");
}

static int show_pins(void) {
    const Guest *guest = session_current_guest();
    Pins pins = guest && guest->devices ? bench_of(guest)->pins : input_held_pins();
    uint32_t used = pins.outputs | pins.forced | pins.watched | pins.pull_ups;
    uint32_t left = guest && bench_parts(guest->program->machine)->chip_pins ? 0 : board.safe_pins;
    puts(used | left ? "pin  direction  level" : "all 32 pins are inputs at level 0");
    for (unsigned pin = 0; pin < PINS; pin++) {
        uint32_t gpio = next_gpio(pin, &left);
        if (gpio || used >> pin & 1)
            show_pin(&pins, pin, gpio);
    }
    return 0;
}

static int command_pins(char *arguments) {
    enum { SET, IN, OUT };
    if (*arguments == '\0')
        return show_pins();
    if (*arguments >= '0' && *arguments <= '9')
        return input_command(SIGNAL_PIN, arguments);
    int choice = shell_choice(shell_word(&arguments), (const char *[]){"set", "in", "out", NULL});
    if (choice <= SET)
        return choice < 0 ? STATUS_FAILED : input_command(SIGNAL_PIN, arguments);
    bool off = strcasecmp(arguments, "off") == 0;
    const char *path = shell_word(&arguments);
    if (!path || *arguments)
        return shell_fail("expected one file name, or off");
    return (choice == IN ? script_command : log_command)(off ? NULL : path);
}

SHELL_COMMAND(pins) = {"pins",
                       "[set N 0|1|free | in FILE | out FILE]",
                       "show or set the pins; script their inputs, log their outputs",
                       command_pins,
                       GROUP_DEVICES,
                       false};

const Tool tool_pins = {.detach = release_pins};
