// The F and D extensions, on a core that has neither.
#pragma once

#include "apps/vm/guest.h"

// Executes any instruction of CLASS_FADD or later; loads and stores are the engines'. It needs no
// up-to-date pc or count, and reads or writes x[] only if the word names an integer register.
// False after guest_raise, for a reserved rounding mode.
bool fpu_execute(Guest *guest, uint32_t word);

// As Java's Float.toString and Double.toString write them. Returns the length.
enum { FPU_TEXT_SIZE = 32 };
size_t fpu_format_single(char text[FPU_TEXT_SIZE], uint32_t bits);
size_t fpu_format_double(char text[FPU_TEXT_SIZE], uint64_t bits);
