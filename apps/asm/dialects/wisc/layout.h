// How the WISC machine is laid over RV32; see docs/reference/wisc.md.
#pragma once

#include "apps/program/program.h"

// Word n of its memory is the halfword at 2n. Instruction n is a slot of eight RV32 words, so that
// a return address in $7 becomes a place in the text by a shift.
enum {
    WISC_WORDS = 0x10000,
    WISC_SLOT_SHIFT = 5,
    WISC_SLOT_BYTES = 1 << WISC_SLOT_SHIFT,
    WISC_TEXT = WISC_WORDS << WISC_SLOT_SHIFT,
    WISC_PRINT_BUFFER = 0x30000, // out of a program's reach
    WISC_REGISTERS = 8,
};

// The RV32 register that holds each of $0 to $7, zero-extended, and its WISC name by that number.
extern const uint8_t wisc_registers[WISC_REGISTERS];
extern const char wisc_register_names[32][5];

// The RV32 register, or -1.
int wisc_find_register(const char *name, size_t length);

// The WISC address of a place in the text or the data.
static inline uint32_t wisc_address(uint32_t address) {
    return address >= WISC_TEXT ? (address - WISC_TEXT) >> WISC_SLOT_SHIFT : address >> 1;
}
