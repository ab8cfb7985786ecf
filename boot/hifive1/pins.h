// The HiFive1's GPIO pins: which are whose, and their registers.
#pragma once

#define GPIO 0x10012000

// Each has a bit a pin. Each kind of event has an enable register, followed by a pending one.
enum {
    GPIO_INPUT = GPIO + 0x00,
    GPIO_INPUT_ENABLE = GPIO + 0x04,
    GPIO_OUTPUT_ENABLE = GPIO + 0x08,
    GPIO_OUTPUT = GPIO + 0x0c,
    GPIO_PULL_UP = GPIO + 0x10,
    GPIO_ON_RISE = GPIO + 0x18,
    GPIO_ON_FALL = GPIO + 0x20,
    GPIO_ON_HIGH = GPIO + 0x28,
    GPIO_ON_LOW = GPIO + 0x30,
    GPIO_FUNCTION_ENABLE = GPIO + 0x38,
    GPIO_FUNCTION_SELECT = GPIO + 0x3c,
    GPIO_INVERT = GPIO + 0x40,
};

#define UART0_PINS (1u << 16 | 1u << 17)
#define LED_PINS (1u << 19 | 1u << 21 | 1u << 22)
// The wireless module shares SPI1 (3-5) with the header, and listens only while 9 is low.
#define WIRELESS_SELECT_PIN (1u << 9)
#define WIRELESS_READY_PIN (1u << 10)
// The header's pins, less the UART's and the wireless module's.
#define SAFE_PINS (7u << 0 | 7u << 11 | 0x3fu << 18)

// Connects the console's pins, and makes every safe pin an input for board_pins.
void pins_init(void);
