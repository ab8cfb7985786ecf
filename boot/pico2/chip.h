// What the Pico 2's files share.
#pragma once

#include "drivers/flash.h"

#define CPU_HZ 150000000
#define TIMER_HZ 1000000

// A write to one of these aliases sets or clears bits of a register. SIO has none.
#define SET_BITS(address) ((address) + 0x2000)
#define CLEAR_BITS(address) ((address) + 0x3000)

#define RESETS 0x40020000
#define RESETS_DONE (RESETS + 0x8)

// The bits of RESETS.
enum {
    BLOCK_ADC = 1 << 0,
    BLOCKS_I2C = 3 << 4,
    BLOCK_IO_BANK0 = 1 << 6,
    BLOCK_PADS_BANK0 = 1 << 9,
    BLOCKS_PIO = 7 << 11,
    BLOCK_PLL_SYS = 1 << 14,
    BLOCK_PLL_USB = 1 << 15,
    BLOCK_PWM = 1 << 16,
    BLOCKS_SPI = 3 << 18,
    BLOCK_TIMER0 = 1 << 23,
    BLOCKS_TIMER = 3 << 23,
    BLOCK_UART0 = 1 << 26,
    BLOCK_UART1 = 1 << 27,
    BLOCK_USB = 1 << 28,
};

// Those that guests of the pico2 machine may use.
#define LENT_BLOCKS                                                                                \
    (BLOCK_ADC | BLOCKS_I2C | BLOCKS_PIO | BLOCK_PWM | BLOCKS_SPI | BLOCKS_TIMER | BLOCK_UART1)

void blocks_hold_in_reset(uint32_t blocks);
// Waits for the blocks, whose clocks must be running.
void blocks_release(uint32_t blocks);

// Runs the core and the peripherals at CPU_HZ, USB and the ADC at 48 MHz, and the timers at
// TIMER_HZ.
void clock_init(void);

// Bit n is the level of interrupt line n, whether or not it is enabled.
uint64_t pending_interrupts(void);

void *rom_routine(const char code[2]);
uint64_t rom_chip_id(void);
// Returns, and the watchdog restarts the chip a moment later.
void rom_reboot(bool to_boot_loader);

extern const Flash file_flash;
