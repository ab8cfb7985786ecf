// For the code that runs once an instruction. Under QEMU a return, a jump to another page and a
// memory access each cost as much as many other instructions.
#pragma once

#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

// A 64-bit count whose upper half is only touched by a carry.
typedef struct Counter {
    uint32_t low, high;
} Counter;

INLINE void count_one(Counter *counter) {
    if (__builtin_expect(++counter->low == 0, 0))
        counter->high++;
}

INLINE uint64_t count_of(Counter counter) {
    return (uint64_t)counter.high << 32 | counter.low;
}
