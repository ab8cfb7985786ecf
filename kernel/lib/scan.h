// Searches bytes four at a time, on a board that can load a word from any address.
#pragma once

#include "kernel/facts.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Only for BOARD_HAS_MISALIGNED. The compiler does not know that an emulated RISC-V has that.
static inline uint32_t get_any_word(const uint8_t *bytes) {
#ifdef __riscv
    typedef uint32_t __attribute__((may_alias)) Word;
#else
    typedef uint32_t __attribute__((may_alias, aligned(1))) Word;
#endif
    return *(const Word *)bytes;
}

// The bytes that equal `value` in every bit but those of `ignored`.
typedef struct ByteClass {
    uint8_t value, ignored;
} ByteClass;

static inline bool class_has(ByteClass class, uint8_t byte) {
    return (byte | class.ignored) == (class.value | class.ignored);
}

// All ones, unless the word has a byte of the class.
static inline uint32_t class_misses(ByteClass class, uint32_t word) {
    const uint32_t each = 0x01010101;
    uint32_t differences = (word | class.ignored * each) ^ (class.value | class.ignored) * each;
#ifdef __riscv_zbb
    __asm__("orc.b %0, %0" : "+r"(differences)); // each byte that is not zero becomes 0xff
    return differences;
#else
    return ~((differences - each) & ~differences & 0x80 * each);
#endif
}

// The first byte of either class, or `end`.
static inline __attribute__((always_inline)) const uint8_t *
scan_for(const uint8_t *next, const uint8_t *end, ByteClass one, ByteClass other) {
    for (; BOARD_HAS_MISALIGNED && end - next >= 16; next += 16) {
        uint32_t misses = UINT32_MAX;
#pragma GCC unroll 4
        for (size_t i = 0; i < 16; i += 4)
            misses &= class_misses(one, get_any_word(next + i)) &
                      class_misses(other, get_any_word(next + i));
        if (misses != UINT32_MAX)
            break;
    }
    while (next < end && !class_has(one, *next) && !class_has(other, *next))
        next++;
    return next;
}
