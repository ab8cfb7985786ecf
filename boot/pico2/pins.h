// The Pico 2's GPIO pins: which are whose, and the registers that connect them.
#pragma once

#include <stdint.h>

#define IO_BANK0 0x40028000
#define PADS_BANK0 0x40038000
#define SIO 0xd0000000

#define PIN_STATUS(pin) (IO_BANK0 + 8 * (pin))
#define PIN_CONTROL(pin) (PIN_STATUS(pin) + 4)
#define PAD(pin) (PADS_BANK0 + 4 + 4 * (pin))

#define LED_PINS (1u << 25)
// The LED and the header's pins, less the console's 0 and 1. Pins 23, 24 and 29 are wired to the
// board's power supply.
#define SAFE_PINS (0x1fffffu << 2 | 7u << 26 | LED_PINS)
enum { PIN_COUNT = 30 };

enum {
    FUNCTION_SPI = 1,
    FUNCTION_UART = 2,
    FUNCTION_SIO = 5,
    FUNCTION_PIO2 = 8,
    FUNCTION_UART_AUXILIARY = 11, // TX and RX on a pin whose usual UART signal is CTS or RTS
    FUNCTION_NONE = 31,
};

enum {
    PAD_SCHMITT = 0x02,
    PAD_PULL_UP = 0x08,
    PAD_4_MA = 0x10,
    PAD_INPUT = 0x40,
    PAD_ISOLATED = 0x100
};

// Connects the console's pins, and makes every safe pin an input for board_pins.
void pins_init(void);
void pins_make_inputs(void);
