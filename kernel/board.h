// What boot/<board>/ gives the kernel.
#pragma once

#include "drivers/flash.h"
#include "drivers/serial.h"

typedef struct Board {
    const char *name;               // as in --board
    const char *description;        // one line for `info`
    const SerialPort *const *ports; // the UART first; NULL ends the list
    const Flash *flash;             // where files are kept, or NULL
    uint32_t cpu_hz;                // 0 when unknown
    uint32_t safe_pins;             // bit n: a guest may use GPIO n
    uint32_t led_pins;              // among the safe pins; level 1 lights one
    uint32_t absent_ram;            // bytes at the top of memory.ld's RAM that this machine lacks
    // QEMU checks in software each access to a page that a PMP boundary splits. Free memory below
    // this address is on such a page, and best used last. NULL if there is none.
    uint8_t *slow_below;
} Board;

// Valid once main runs: the reset code has set up clocks, pins, traps, the timer and the ports,
// and interrupts are on.
extern Board board;

// The RAM that the image leaves over. The end is aligned so that sandbox_fit can carve from it.
void board_free_memory(uint8_t **start, uint8_t **end);

// The most stack ever used, and how much there is. Both are 0 on the native port.
size_t board_stack_peak(void);
size_t board_stack_size(void);

// Drives the safe pins and returns their levels. A set bit in `outputs` makes a pin an output.
uint32_t board_pins(uint32_t outputs, uint32_t levels);

// Stops an emulator that can be stopped from inside; otherwise returns.
void board_power_off(void);
