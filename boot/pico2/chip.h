// What the Pico 2's files share.
#pragma once

#include "drivers/flash.h"

#define CPU_HZ 150000000
#define TIMER_HZ 1000000

// A write to one of these aliases sets or clears bits of a register. SIO has none.
#define SET_BITS(address) ((address) + 0x2000)
#define CLEAR_BITS(address) ((address) + 0x3000)

enum {
    BLOCK_IO_BANK0 = 1 << 6,
    BLOCK_PADS_BANK0 = 1 << 9,
    BLOCK_PLL_SYS = 1 << 14,
    BLOCK_PLL_USB = 1 << 15,
    BLOCK_UART0 = 1 << 26,
    BLOCK_USB = 1 << 28,
};

void blocks_hold_in_reset(uint32_t blocks);
// Waits for the blocks, whose clocks must be running.
void blocks_release(uint32_t blocks);

// Runs the core and the UART at CPU_HZ, USB at 48 MHz and the machine timer at TIMER_HZ.
void clock_init(void);

extern const Flash file_flash;
