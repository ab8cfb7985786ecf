// Between boot/ and kernel/cpu/. The rest of the kernel uses board.h, cpu.h and sandbox.h.
#pragma once

#include "kernel/cpu/pmp.h"

typedef struct Hart {
    uintptr_t mtime, mtimecmp; // the addresses of the timer's registers
    PmpShape pmp;
} Hart;

// Each board defines these three.
extern const Hart board_hart;
// Sets up clocks, pins, ports and `board`, and calls timer_init. Interrupts are off.
void board_init(void);
// Serves an external interrupt: quiets the device and calls console_interrupt.
void board_interrupt(void);

// Calls attempt(argument) in M-mode, and says whether it ended without a trap. Interrupts are off.
bool cpu_try(uintptr_t argument, void (*attempt)(uintptr_t));

void timer_init(uint32_t hz);
// Interrupts once, `delay_us` from now.
void timer_arm(uint32_t delay_us);
void timer_disarm(void);

// Finds out what sandbox_enforced will say.
void sandbox_probe(void);
// Tells a running sandbox of an interrupt. False if it has ignored them for too long.
bool sandbox_interrupt(bool slice_ended, bool was_inside);
