// CRC-32, from tables.
#include "kernel/lib/bytes.h"

#include "kernel/lib/scan.h"

#define POLYNOMIAL 0xedb88320u

// The table is linear in its index, so the compiler builds it from the entries of the eight bits.
#define BIT(n, bit, entry) ((n) >> (bit)&1 ? (entry) : 0)
#define ENTRY(n)                                                                                   \
    (BIT(n, 0, 0x77073096u) ^ BIT(n, 1, 0xee0e612cu) ^ BIT(n, 2, 0x076dc419u) ^                    \
     BIT(n, 3, 0x0edb8832u) ^ BIT(n, 4, 0x1db71064u) ^ BIT(n, 5, 0x3b6e20c8u) ^                    \
     BIT(n, 6, 0x76dc4190u) ^ BIT(n, 7, POLYNOMIAL))
#define ENTRIES_4(n) ENTRY(n), ENTRY((n) + 1), ENTRY((n) + 2), ENTRY((n) + 3)
#define ENTRIES_16(n) ENTRIES_4(n), ENTRIES_4((n) + 4), ENTRIES_4((n) + 8), ENTRIES_4((n) + 12)
#define ENTRIES_64(n)                                                                              \
    ENTRIES_16(n), ENTRIES_16((n) + 16), ENTRIES_16((n) + 32), ENTRIES_16((n) + 48)

static const uint32_t crc_table[256] = {ENTRIES_64(0), ENTRIES_64(64), ENTRIES_64(128),
                                        ENTRIES_64(192)};

static uint32_t add_byte(uint32_t crc, uint8_t byte) {
    if (!BOARD_FAVOURS_SIZE)
        return crc_table[(crc ^ byte) & 0xff] ^ crc >> 8;
    crc ^= byte;
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 1 ^ (crc & 1 ? POLYNOMIAL : 0);
    return crc;
}

// Wide tables take in a word with two look-ups. Filling them costs as much as summing 200 KB a byte
// at a time, so they wait until that much has come in large pieces.
enum { HALFWORDS = 1 << 16, WIDE_PIECE = 256, WIDE_WORTH_IT = 200000 };
static uint32_t low_table[HALFWORDS], high_table[HALFWORDS];

static bool wide_tables_are_ready(size_t size) {
    static size_t summed;
    if (summed >= WIDE_WORTH_IT)
        return true;
    summed += size;
    for (uint32_t half = 0; summed >= WIDE_WORTH_IT && half < HALFWORDS; half++) {
        high_table[half] = add_byte(add_byte(half, 0), 0);
        low_table[half] = add_byte(add_byte(high_table[half], 0), 0);
    }
    return false;
}

static uint32_t add_words(uint32_t crc, const uint8_t *bytes, size_t size) {
#pragma GCC unroll 8
    for (const uint8_t *end = bytes + size; bytes != end; bytes += 4) {
        crc ^= get_any_word(bytes);
        crc = low_table[crc & 0xffff] ^ high_table[crc >> 16];
    }
    return crc;
}

uint32_t crc32_update(uint32_t crc, const void *bytes, size_t size) {
    const uint8_t *byte = bytes;
    size_t done = 0;
    crc = ~crc;
    if (BOARD_WIDE_CRC && size >= WIDE_PIECE && wide_tables_are_ready(size)) {
        done = size / 4 * 4;
        crc = add_words(crc, byte, done);
    }
    for (; done < size; done++)
        crc = add_byte(crc, byte[done]);
    return ~crc;
}
