// CRC-32, a byte at a time from a table.
#include "kernel/lib/bytes.h"

// The table is linear in its index, so the compiler builds it from the entries of the eight bits.
#define BIT(n, bit, entry) ((n) >> (bit)&1 ? (entry) : 0)
#define ENTRY(n)                                                                                   \
    (BIT(n, 0, 0x77073096u) ^ BIT(n, 1, 0xee0e612cu) ^ BIT(n, 2, 0x076dc419u) ^                    \
     BIT(n, 3, 0x0edb8832u) ^ BIT(n, 4, 0x1db71064u) ^ BIT(n, 5, 0x3b6e20c8u) ^                    \
     BIT(n, 6, 0x76dc4190u) ^ BIT(n, 7, 0xedb88320u))
#define ENTRIES_4(n) ENTRY(n), ENTRY((n) + 1), ENTRY((n) + 2), ENTRY((n) + 3)
#define ENTRIES_16(n) ENTRIES_4(n), ENTRIES_4((n) + 4), ENTRIES_4((n) + 8), ENTRIES_4((n) + 12)
#define ENTRIES_64(n)                                                                              \
    ENTRIES_16(n), ENTRIES_16((n) + 16), ENTRIES_16((n) + 32), ENTRIES_16((n) + 48)

static const uint32_t crc_table[256] = {ENTRIES_64(0), ENTRIES_64(64), ENTRIES_64(128),
                                        ENTRIES_64(192)};

uint32_t crc32_update(uint32_t crc, const void *bytes, size_t size) {
    const uint8_t *byte = bytes;
    crc = ~crc;
    for (size_t i = 0; i < size; i++)
        crc = crc_table[(crc ^ byte[i]) & 0xff] ^ crc >> 8;
    return ~crc;
}
