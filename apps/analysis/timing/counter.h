// A count for code that runs once an instruction, where a 64-bit addition would cost too much.
#pragma once

#include "apps/vm/semantics.h"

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
