// The part of a NOR flash that is set aside for files. Offsets count from its start.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Flash {
    const uint8_t *bytes; // readable in place between operations
    uint32_t block_size;  // what one erase sets to 0xff
    uint32_t block_count;
    bool (*erase)(const struct Flash *flash, uint32_t block);
    // Clears bits in erased words. `offset` and `size` are multiples of 4; `bytes` is in RAM.
    bool (*program)(const struct Flash *flash, uint32_t offset, const void *bytes, size_t size);
} Flash;
