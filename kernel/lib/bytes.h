// Little-endian numbers at any alignment, and the CRC that the link and the file store share.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

static inline uint32_t get_le16(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

static inline uint32_t get_le32(const uint8_t *bytes) {
    return get_le16(bytes) | get_le16(bytes + 2) << 16;
}

static inline void put_le32(uint8_t *bytes, uint32_t value) {
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

// zlib's CRC-32. Start with 0, and pass the result back in to continue.
uint32_t crc32_update(uint32_t crc, const void *bytes, size_t size);
