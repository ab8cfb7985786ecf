// The compiler's other helpers for 64-bit division, in terms of the unsigned quotient. libgcc has a
// whole copy of the algorithm in each, which would cost this image 2.5 KB.
#include <stdint.h>

static uint64_t magnitude(int64_t value) {
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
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
