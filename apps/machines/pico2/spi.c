// The RP2350's SPI controller, which is Arm's PL022, with its output wired to its input. A frame
// takes no time. The row's `config` points to the pins that it can use.
#include "apps/machines/peripherals/fifo.h"
#include "apps/machines/pico2/rp2350.h"

#define SPI_REGISTERS(ONE, MANY)                                                                   \
    ONE(SSPSR, 0x0c, 0, 0, PLAIN)                                                                  \
    ONE(SSPDR, 0x08, 0, 0, LOAD_ACTS)                                                              \
    ONE(SSPCR0, 0x00, 0xffff, 0, PLAIN)                                                            \
    ONE(SSPCR1, 0x04, 0xf, 0, PLAIN)                                                               \
    ONE(SSPCPSR, 0x10, 0xfe, 0, PLAIN)                                                             \
    ONE(SSPIMSC, 0x14, 0xf, 0, PLAIN)                                                              \
    ONE(SSPRIS, 0x18, 0, 0, PLAIN)                                                                 \
    ONE(SSPMIS, 0x1c, 0, 0, PLAIN)                                                                 \
    ONE(SSPICR, 0x20, 0, 0, PLAIN)                                                                 \
    ONE(SSPDMACR, 0x24, 3, 0, PLAIN)
REGISTERS(spi, SPI_REGISTERS);

enum { DEPTH = 8, FRAME_BITS_LESS_1 = 0xf, LOOPS_INSIDE = 1, ENABLED = 2 };
enum { CAN_SEND = 3, RECEIVED_SOME = 4, RECEIVED_ALL = 8 };
enum { OVERRUN = 1, TIMED_OUT = 2, HALF_FULL = 4, HALF_EMPTY = 8 };

typedef struct Spi {
    uint32_t words[spi_WORDS]; // words[SSPRIS] has OVERRUN and TIMED_OUT
    Fifo received;
} Spi;

static uint32_t raw_interrupts(const Spi *spi) {
    return spi->words[SSPRIS] | HALF_EMPTY | (spi->received.count >= DEPTH / 2 ? HALF_FULL : 0);
}

static uint32_t value(const Guest *guest UNUSED, const Touch *touch) {
    const Spi *spi = touch->access->state;
    unsigned count = spi->received.count;
    switch (touch->id) {
    case SSPSR: return CAN_SEND | (count ? RECEIVED_SOME : 0) | (count == DEPTH ? RECEIVED_ALL : 0);
    case SSPDR: return fifo_first(&spi->received);
    case SSPRIS: return raw_interrupts(spi);
    case SSPMIS: return raw_interrupts(spi) & spi->words[SSPIMSC];
    default: return stored_word(touch);
    }
}

static void after_load(Guest *guest UNUSED, const Touch *touch) {
    Spi *spi = touch->access->state;
    fifo_drop(&spi->received);
    if (!spi->received.count)
        spi->words[SSPRIS] &= ~TIMED_OUT;
}

static void send(Guest *guest, const Touch *touch) {
    Spi *spi = touch->access->state;
    if (!(spi->words[SSPCR1] & ENABLED)) {
        device_note(guest, touch->access, "sends nothing until bit 1 (SSE) of SSPCR1 is set");
        return;
    }
    const uint32_t *pins = touch->access->device->config;
    if (!(spi->words[SSPCR1] & LOOPS_INSIDE))
        rp2350_pins_expect(guest, touch->access, *pins, FUNCTION_SPI);
    uint32_t frame = touch->stored & ((2u << (spi->words[SSPCR0] & FRAME_BITS_LESS_1)) - 1);
    spi->words[SSPRIS] |= fifo_put(&spi->received, DEPTH, frame) ? TIMED_OUT : OVERRUN;
}

static void after_store(Guest *guest, const Touch *touch) {
    if (touch->id == SSPDR)
        send(guest, touch);
    else if (touch->id == SSPICR)
        touch->words[SSPRIS] &= ~touch->access->value;
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook UNUSED) {
    const Spi *spi = unit->state;
    device_set_line(guest, unit->device->line, raw_interrupts(spi) & spi->words[SSPIMSC]);
}

const Block rp2350_spi = {BLOCK(spi, Spi), .model.update = update, .value = value,
                          .after_load = after_load, .after_store = after_store};
