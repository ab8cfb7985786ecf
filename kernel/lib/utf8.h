// UTF-8, a character at a time.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { UTF8_LONGEST = 4 };

// Whether the byte is the second or a later one of a character.
static inline bool utf8_continues(uint8_t byte) {
    return (byte & 0xc0) == 0x80;
}

// The size that a first byte announces; 1 for ASCII and for a byte that starts no character.
size_t utf8_size(uint8_t first);

// Reads one character from `size` bytes, at least one, and returns how many it took. A byte that
// starts no valid character stands for itself, as in Latin-1: the result is 1 and *code >= 0x80.
size_t utf8_decode(const void *bytes, size_t size, uint32_t *code);

// Writes a code point, and returns how many bytes that took: at most UTF8_LONGEST.
size_t utf8_encode(uint32_t code, void *bytes);
