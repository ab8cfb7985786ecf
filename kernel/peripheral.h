// Lends the chip's own peripherals to a guest that is written for that chip. PMP stays closed: each
// access is a request, which the kernel checks against the board's table and then performs.
#pragma once

#include "kernel/sandbox.h"

typedef enum {
    PERIPHERAL_MODELLED,  // not lent, so nothing was done; the machine's model should serve it
    PERIPHERAL_PERFORMED, // on the real register, except for `kept_bits`
    PERIPHERAL_REFUSED,   // nothing was done, and no model should pretend otherwise
} PeripheralVerdict;

typedef struct PeripheralAccess {
    uint32_t address; // as the guest gave it, with any alias bits; a multiple of `size`
    uint32_t value;   // what is stored, or what was loaded, in the low `size` bytes
    uint8_t size;     // 1, 2 or 4
    bool store;
    // The answer:
    uint8_t verdict;
    // Bits of `value` that belong to the kernel, such as the console's pins. A store left them as
    // they were, and a load gives them as 0.
    uint32_t kept_bits;
    // Why it was refused, as a clause: "DMA could overwrite the kernel". It is also set when an
    // access is modelled because the real thing is too dangerous to lend; otherwise it is NULL.
    const char *reason;
} PeripheralAccess;

// The work behind the three functions below, in kernel/cpu/peripheral.c.
void peripheral_serve_access(PeripheralAccess *access);
uint64_t peripheral_serve_interrupts(void);
void peripheral_take_back(void);

// From inside the sandbox. The first access that is performed finds the peripherals as they are
// after a reset. Call it only for a guest of the machine that BOARD_CHIP names.
static inline void peripheral_access(PeripheralAccess *access) {
    access->verdict = PERIPHERAL_MODELLED;
    access->reason = NULL;
    if (BOARD_HAS_PERIPHERALS)
        sandbox_request(SANDBOX_PERIPHERAL_ACCESS, (uintptr_t)access, 0, 0);
}

// From inside the sandbox: bit n is the level of the lent peripherals' interrupt line n, by the
// datasheet's numbers. They never interrupt the kernel, so the guest's machine polls them.
static inline uint64_t peripheral_interrupts(void) {
    uint64_t lines = 0;
    if (BOARD_HAS_PERIPHERALS)
        sandbox_request(SANDBOX_PERIPHERAL_INTERRUPTS, (uintptr_t)&lines, 0, 0);
    return lines;
}

// From the kernel, when the guest is gone: stops the peripherals and makes the pins inputs again.
// It does nothing if none was used.
static inline void peripheral_release(void) {
    if (BOARD_HAS_PERIPHERALS)
        peripheral_take_back();
}
