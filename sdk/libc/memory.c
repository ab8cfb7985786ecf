// Copying and filling a word at a time, where picolibc goes by bytes, and a compact strcmp. None
// reads past its operands, which `--check` would report.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t __attribute__((may_alias)) Word;

static bool are_aligned(const void *first, const void *second) {
    return ((uintptr_t)first | (uintptr_t)second) % sizeof(Word) == 0;
}

void *memcpy(void *destination, const void *source, size_t size) {
    char *to = destination, *end = to + size;
    const char *from = source;
    if (are_aligned(to, from))
        for (char *last = end - size % sizeof(Word); to != last; to += 4, from += 4)
            *(Word *)to = *(const Word *)from;
    while (to != end)
        *to++ = *from++;
    return destination;
}

void *memmove(void *destination, const void *source, size_t size) {
    if ((uintptr_t)destination - (uintptr_t)source >= size)
        return memcpy(destination, source, size);
    char *to = (char *)destination + size;
    const char *from = (const char *)source + size;
    if (are_aligned(to, from))
        for (; size >= sizeof(Word); size -= sizeof(Word))
            *(Word *)(to -= 4) = *(const Word *)(from -= 4);
    while (to != destination)
        *--to = *--from;
    return destination;
}

void *memset(void *destination, int value, size_t size) {
    char *to = destination, *end = to + size;
    if (are_aligned(to, to))
        for (char *last = end - size % sizeof(Word); to != last; to += 4)
            *(Word *)to = (uint8_t)value * 0x01010101u;
    while (to != end)
        *to++ = value;
    return destination;
}

int strcmp(const char *left, const char *right) {
    for (; *left && *left == *right; left++)
        right++;
    return (unsigned char)*left - (unsigned char)*right;
}
