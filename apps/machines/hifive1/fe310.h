// The models of the FE310-G002's peripherals, and what they share.
#pragma once

#include "apps/machines/peripherals/block.h"

// The firmware runs a real HiFive1 at this rate, whatever a guest asks of the PLL. So do the
// models.
enum { FE310_MHZ = 256 };

extern const Block fe310_gpio, fe310_uart, fe310_pwm, fe310_spi, fe310_i2c, fe310_prci, fe310_aon;

// The `config` of a PWM's row.
typedef struct Fe310Pwm {
    uint8_t compare_bits;
    uint8_t pins[4]; // the GPIO that each comparator can drive
} Fe310Pwm;

// Sets the levels that a PWM offers to `pins`, and gives those of them that GPIO lets it drive.
uint32_t fe310_gpio_from_pwm(Guest *guest, uint32_t pins, uint32_t levels);

// When the program has ended: gives a note if it set pins, and made none an output.
void fe310_gpio_explain(Guest *guest);
