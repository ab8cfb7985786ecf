// The FE310-G002's clocks.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CLINT 0x02000000
#define MTIME (CLINT + 0xbff8)
#define MTIMECMP (CLINT + 0x4000)
#define QSPI0 0x10014000

#define CPU_HZ 256000000
#define BOARD_TIMER_HZ 32768

// The chip could not be running this code with its flash unmapped. QEMU has no flash controller.
bool is_emulated(void);

// Runs the core and its devices at CPU_HZ, from the crystal.
void clock_init(void);

// QEMU's timer runs at 10 MHz in some versions and at the board's rate in others.
uint32_t clock_emulated_timer_hz(void);
