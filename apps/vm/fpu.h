// The F and D extensions, in software.
#pragma once

#include "apps/vm/guest.h"
#include "kernel/facts.h"

bool fpu_execute_soft(Guest *guest, uint32_t word);
bool fpu_execute_on_host(Guest *guest, uint32_t word);

// Executes any instruction of CLASS_FADD or later; loads and stores are the engines'. It needs no
// up-to-date pc or count, and reads or writes x[] only if the word names an integer register.
// False after guest_raise, for a reserved rounding mode.
static inline bool fpu_execute(Guest *guest, uint32_t word) {
    return BOARD_HAS_HOST_FLOATS ? fpu_execute_on_host(guest, word) : fpu_execute_soft(guest, word);
}

// Whether such an instruction names a rounding mode that does not exist. In one that has no
// rounding mode, the same field is never 5 or 6.
static inline bool fpu_has_reserved_rounding(uint32_t word) {
    return (word >> 12 & 7) == 5 || (word >> 12 & 7) == 6;
}

// As Java's Float.toString and Double.toString write them. Returns the length.
enum { FPU_TEXT_SIZE = 32 };
size_t fpu_format_single(char text[FPU_TEXT_SIZE], uint32_t bits);
size_t fpu_format_double(char text[FPU_TEXT_SIZE], uint64_t bits);

// Correctly rounded, from what Java's parseFloat and parseDouble take: a sign, then decimal,
// hexadecimal with a p exponent, NaN or Infinity. False unless the whole text is such a number.
bool fpu_parse_single(const char *text, size_t length, uint32_t *bits);
bool fpu_parse_double(const char *text, size_t length, uint64_t *bits);

// A single in a 64-bit register has all ones above it. Anything else there reads as NaN.
static inline uint64_t fpu_box(uint32_t bits) {
    return UINT64_C(0xffffffff00000000) | bits;
}

static inline uint32_t fpu_unbox(uint64_t boxed) {
    return boxed >> 32 == UINT32_MAX ? (uint32_t)boxed : 0x7fc00000;
}
