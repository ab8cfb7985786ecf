// SiFive's SPI controller, with its output wired to its input. A frame takes no time.
#include "apps/machines/hifive1/fe310.h"
#include "apps/machines/peripherals/fifo.h"

#define SPI_REGISTERS(ONE, MANY)                                                                   \
    ONE(txdata, 0x48, 0, 0, PLAIN)                                                                 \
    ONE(rxdata, 0x4c, 0, 0, LOAD_ACTS)                                                             \
    ONE(sckdiv, 0x00, 0xfff, 3, PLAIN)                                                             \
    ONE(sckmode, 0x04, 3, 0, PLAIN)                                                                \
    ONE(csid, 0x10, 3, 0, PLAIN)                                                                   \
    ONE(csdef, 0x14, 0xf, 0xf, PLAIN)                                                              \
    ONE(csmode, 0x18, 3, 0, PLAIN)                                                                 \
    ONE(delay0, 0x28, 0xff00ff, 0x10001, PLAIN)                                                    \
    ONE(delay1, 0x2c, 0xff00ff, 1, PLAIN)                                                          \
    ONE(fmt, 0x40, 0xf000f, 0x80000, PLAIN)                                                        \
    ONE(txmark, 0x50, 7, 0, PLAIN)                                                                 \
    ONE(rxmark, 0x54, 7, 0, PLAIN)                                                                 \
    ONE(fctrl, 0x60, 1, 0, PLAIN)                                                                  \
    ONE(ffmt, 0x64, ALL_BITS, 0, PLAIN)                                                            \
    ONE(ie, 0x70, 3, 0, PLAIN)                                                                     \
    ONE(ip, 0x74, 0, 0, PLAIN)
REGISTERS(spi, SPI_REGISTERS);

enum { DEPTH = 8, ONLY_SENDS = 8, BELOW_TX_MARK = 1, ABOVE_RX_MARK = 2 };
#define EMPTY 0x80000000u

typedef struct Spi {
    uint32_t words[spi_WORDS];
    Fifo received;
} Spi;

static uint32_t pending(const Spi *spi) {
    return (spi->words[txmark] ? BELOW_TX_MARK : 0) |
           (spi->received.count > spi->words[rxmark] ? ABOVE_RX_MARK : 0);
}

static uint32_t value(const Guest *guest UNUSED, const Touch *touch) {
    const Spi *spi = touch->access->state;
    if (touch->id == rxdata)
        return spi->received.count ? fifo_first(&spi->received) : EMPTY;
    return touch->id == ip ? pending(spi) : stored_word(touch);
}

static void after_load(Guest *guest UNUSED, const Touch *touch) {
    fifo_drop(&((Spi *)touch->access->state)->received);
}

static void after_store(Guest *guest UNUSED, const Touch *touch) {
    Spi *spi = touch->access->state;
    if (touch->id == txdata && !(spi->words[fmt] & ONLY_SENDS))
        fifo_put(&spi->received, DEPTH, touch->stored & 0xff);
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook UNUSED) {
    const Spi *spi = unit->state;
    device_set_line(guest, unit->device->line, pending(spi) & spi->words[ie]);
}

const Block fe310_spi = {BLOCK(spi, Spi), .model.update = update, .value = value,
                         .after_load = after_load, .after_store = after_store};
