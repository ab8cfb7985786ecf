// memcpy. picolibc's is slow unless both addresses are aligned alike, which in lines of source and
// in a stream of frames they seldom are.
#include "kernel/facts.h"

#include <stddef.h>
#include <stdint.h>

typedef uint32_t __attribute__((may_alias)) Word;

enum { STRIDE_WORDS = BOARD_HAS_MISALIGNED ? 16 : 4, STRIDE = 4 * STRIDE_WORDS };

void *memcpy(void *destination, const void *source, size_t size) {
    uint8_t *to = destination;
    const uint8_t *from = source, *end = from + size;
    if (BOARD_HAS_MISALIGNED || ((uintptr_t)to | (uintptr_t)from) % 4 == 0) {
        for (; end - from >= STRIDE; to += STRIDE, from += STRIDE) {
#pragma GCC unroll 16
            for (size_t i = 0; i < STRIDE_WORDS; i++)
                ((Word *)to)[i] = ((const Word *)from)[i];
        }
        for (; end - from >= 4; to += 4, from += 4)
            *(Word *)to = *(const Word *)from;
    }
    for (; end - from >= 4; to += 4, from += 4) {
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            to[i] = from[i];
    }
    while (from != end)
        *to++ = *from++;
    return destination;
}
