// How a board describes the peripherals that it lends to guests; peripheral.c obeys it.
#pragma once

#include "kernel/peripheral.h"

// What a store does to the register's bits. The three operations are the RP2350's address aliases.
typedef enum { STORE_PLAIN, STORE_XOR, STORE_SET, STORE_CLEAR } StoreKind;

// A row of registers that are lent. Anything that is in no row is never touched.
typedef struct LentRegisters {
    uint32_t address;
    uint32_t bits; // those that the guest may read and write; the rest are the kernel's
    uint8_t count; // of consecutive words
    // Set if writing 0 to a bit does nothing, as in a write-one-to-clear register. The kernel's
    // bits are then written as 0, where otherwise they are written back as they were read.
    bool zero_is_idle;
} LentRegisters;

// A range that is not lent because of the harm that it could do.
typedef struct GuardedRange {
    uint32_t start, end;
    const char *reason;
} GuardedRange;

typedef struct Chip {
    const LentRegisters *lent; // in order of address
    size_t lent_count;
    const GuardedRange *guarded; // the first that matches gives the reason
    size_t guarded_count;
    // Below this address, bits 12 and 13 choose a StoreKind. 0 on a chip without such aliases.
    uint32_t aliases_end;
    bool widens_stores; // the bus repeats a byte or a halfword across the whole register
    // Optional. Serves, in place of the usual way, a register whose values need a closer look.
    // False if it is not one of them. `value` is a whole word.
    bool (*serve_specially)(PeripheralAccess *access, StoreKind kind);
    void (*reset)(void);          // puts what is lent in its power-on state, with the pins undriven
    void (*take_back)(void);      // after `reset`: sets the pins up for board_pins again
    uint64_t (*interrupts)(void); // as peripheral_interrupts
} Chip;

// Each board with BOARD_HAS_PERIPHERALS defines this.
const Chip *board_chip(void);

// The bits of a value of 1, 2 or 4 bytes.
static inline uint32_t size_mask(unsigned size) {
    return UINT32_MAX >> (32 - 8 * size);
}

// Accesses to device registers that may fail, from bus.c. False after a bus error.
bool bus_load(uint32_t address, unsigned size, uint32_t *value);
bool bus_store(uint32_t address, unsigned size, uint32_t value);
