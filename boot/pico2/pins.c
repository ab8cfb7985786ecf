// The Pico 2's pins as the kernel uses them: the console's two, and plain inputs and outputs.
#include "boot/pico2/pins.h"

#include "boot/pico2/chip.h"
#include "drivers/mmio.h"
#include "kernel/board.h"

#define GPIO_INPUT (SIO + 0x04)
#define GPIO_OUTPUT (SIO + 0x10)
#define GPIO_OUTPUT_ENABLE (SIO + 0x30)

enum { UART_TX_PIN = 0, UART_RX_PIN = 1 };

// No pin is pulled down: that does not hold an input low on this chip (erratum E9).
static void connect_pin(unsigned pin, unsigned function, unsigned pull) {
    REG32(PAD(pin)) = PAD_ISOLATED | PAD_INPUT | PAD_4_MA | PAD_SCHMITT | pull;
    REG32(PIN_CONTROL(pin)) = function;
    REG32(CLEAR_BITS(PAD(pin))) = PAD_ISOLATED;
}

void pins_make_inputs(void) {
    board_pins(0, 0);
    for (unsigned pin = 0; pin < PIN_COUNT; pin++) {
        if (SAFE_PINS >> pin & 1)
            connect_pin(pin, FUNCTION_SIO, 0);
    }
}

void pins_init(void) {
    connect_pin(UART_TX_PIN, FUNCTION_UART, 0);
    connect_pin(UART_RX_PIN, FUNCTION_UART, PAD_PULL_UP); // idle when nothing is wired to it
    pins_make_inputs();
}

uint32_t board_pins(uint32_t outputs, uint32_t levels) {
    REG32(GPIO_OUTPUT) = levels & SAFE_PINS;
    REG32(GPIO_OUTPUT_ENABLE) = outputs & SAFE_PINS;
    return REG32(GPIO_INPUT) & SAFE_PINS;
}
