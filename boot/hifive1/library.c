// Smaller stand-ins for parts of libgcc and picolibc, which save this image 5 KB.
#include "kernel/cpu.h"

#include <stdint.h>

static uint64_t magnitude(int64_t value) {
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

// NOLINTBEGIN(bugprone-reserved-identifier)

// The digits for printf's %f and %g. The firmware prints floats with apps/vm/fpu instead.
_Noreturn void __dtoa_engine(void) {
    cpu_panic("printf was given a float", (uintptr_t)__builtin_return_address(0), 0);
}

// libgcc has a whole copy of 64-bit division in each of these four. One is enough.
uint64_t __udivdi3(uint64_t dividend, uint64_t divisor);

uint64_t __umoddi3(uint64_t dividend, uint64_t divisor) {
    return dividend - __udivdi3(dividend, divisor) * divisor;
}

int64_t __divdi3(int64_t dividend, int64_t divisor) {
    uint64_t quotient = __udivdi3(magnitude(dividend), magnitude(divisor));
    return (int64_t)((dividend < 0) != (divisor < 0) ? -quotient : quotient);
}

int64_t __moddi3(int64_t dividend, int64_t divisor) {
    return (int64_t)((uint64_t)dividend -
                     (uint64_t)__divdi3(dividend, divisor) * (uint64_t)divisor);
}
// NOLINTEND(bugprone-reserved-identifier)
