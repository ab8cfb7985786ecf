// The receive queue of a modelled UART, SPI, I2C or ADC. All zeros is an empty one.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FIFO_ENTRIES = 32 };

typedef struct Fifo {
    uint16_t entries[FIFO_ENTRIES];
    uint8_t first, count;
} Fifo;

// False, and nothing is added, if it already holds `depth` entries.
static inline bool fifo_put(Fifo *fifo, unsigned depth, uint32_t value) {
    if (fifo->count >= depth)
        return false;
    fifo->entries[(fifo->first + fifo->count++) % FIFO_ENTRIES] = (uint16_t)value;
    return true;
}

static inline uint32_t fifo_first(const Fifo *fifo) {
    return fifo->count ? fifo->entries[fifo->first] : 0;
}

static inline void fifo_drop(Fifo *fifo) {
    if (!fifo->count)
        return;
    fifo->first = (fifo->first + 1) % FIFO_ENTRIES;
    fifo->count--;
}
