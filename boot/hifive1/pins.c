// The HiFive1's pins as the kernel uses them: the console's two, and plain inputs and outputs.
#include "boot/hifive1/pins.h"

#include "drivers/mmio.h"
#include "kernel/board.h"

void pins_init(void) {
    REG32(GPIO_OUTPUT_ENABLE) &= ~SAFE_PINS;
    REG32(GPIO_PULL_UP) = (REG32(GPIO_PULL_UP) & ~SAFE_PINS) | WIRELESS_SELECT_PIN;
    REG32(GPIO_INVERT) = LED_PINS; // they light when low
    REG32(GPIO_INPUT_ENABLE) |= SAFE_PINS;
    REG32(GPIO_FUNCTION_SELECT) &= ~UART0_PINS;
    REG32(GPIO_FUNCTION_ENABLE) = UART0_PINS;
}

static void set_safe_bits(uintptr_t address, uint32_t bits) {
    REG32(address) = (REG32(address) & ~SAFE_PINS) | (bits & SAFE_PINS);
}

uint32_t board_pins(uint32_t outputs, uint32_t levels) {
    set_safe_bits(GPIO_OUTPUT, levels);
    set_safe_bits(GPIO_OUTPUT_ENABLE, outputs);
    return (REG32(GPIO_INPUT) ^ (outputs & LED_PINS)) & SAFE_PINS;
}
