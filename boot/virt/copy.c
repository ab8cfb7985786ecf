// memcpy for a CPU that takes misaligned words. picolibc's goes a byte at a time unless both
// addresses are aligned alike, which in a stream of frames they seldom are.
#include <stddef.h>
#include <stdint.h>

typedef uint32_t __attribute__((may_alias)) Word;

enum { STRIDE_WORDS = 16, STRIDE = 4 * STRIDE_WORDS };

// The compiler must not turn these loops back into calls of memcpy.
__attribute__((optimize("O2", "no-tree-loop-distribute-patterns"))) void *
memcpy(void *destination, const void *source, size_t size) {
    uint8_t *to = destination;
    const uint8_t *from = source;
    for (; size >= STRIDE; size -= STRIDE, to += STRIDE, from += STRIDE) {
#pragma GCC unroll 16
        for (size_t i = 0; i < STRIDE_WORDS; i++)
            ((Word *)to)[i] = ((const Word *)from)[i];
    }
    for (; size >= 4; size -= 4, to += 4, from += 4)
        *(Word *)to = *(const Word *)from;
    while (size-- != 0)
        *to++ = *from++;
    return destination;
}
