// The RP2350's I2C controller, which is Synopsys's, as a master with an EEPROM on its bus. Each
// store to IC_DATA_CMD moves one byte, and takes no time. The row's `config` points to the pins
// that it can use.
#include "apps/machines/peripherals/eeprom.h"
#include "apps/machines/peripherals/fifo.h"
#include "apps/machines/pico2/rp2350.h"

// A load of an IC_CLR_ register clears the interrupts in its `reset` column.
#define I2C_REGISTERS(ONE, MANY)                                                                   \
    ONE(IC_DATA_CMD, 0x10, 0, 0, LOAD_ACTS)                                                        \
    ONE(IC_STATUS, 0x70, 0, 0, PLAIN)                                                              \
    ONE(IC_RAW_INTR_STAT, 0x34, 0, 0, PLAIN)                                                       \
    ONE(IC_RXFLR, 0x78, 0, 0, PLAIN)                                                               \
    ONE(IC_TXFLR, 0x74, 0, 0, PLAIN)                                                               \
    ONE(IC_CON, 0x00, 0x3ff, 0x65, PLAIN)                                                          \
    ONE(IC_TAR, 0x04, 0xfff, 0x55, PLAIN)                                                          \
    ONE(IC_SAR, 0x08, 0, 0, NOT_MODELLED)                                                          \
    ONE(IC_SS_SCL_HCNT, 0x14, 0xffff, 0x28, PLAIN)                                                 \
    ONE(IC_SS_SCL_LCNT, 0x18, 0xffff, 0x2f, PLAIN)                                                 \
    ONE(IC_FS_SCL_HCNT, 0x1c, 0xffff, 0x06, PLAIN)                                                 \
    ONE(IC_FS_SCL_LCNT, 0x20, 0xffff, 0x0d, PLAIN)                                                 \
    ONE(IC_INTR_STAT, 0x2c, 0, 0, PLAIN)                                                           \
    ONE(IC_INTR_MASK, 0x30, 0x1fff, 0x8ff, PLAIN)                                                  \
    ONE(IC_RX_TL, 0x38, 0xff, 0, PLAIN)                                                            \
    ONE(IC_TX_TL, 0x3c, 0xff, 0, PLAIN)                                                            \
    ONE(IC_ENABLE, 0x6c, 1, 0, PLAIN)                                                              \
    ONE(IC_SDA_HOLD, 0x7c, 0xffffff, 1, PLAIN)                                                     \
    ONE(IC_TX_ABRT_SOURCE, 0x80, 0, 0, PLAIN)                                                      \
    ONE(IC_DMA_CR, 0x88, 3, 0, PLAIN)                                                              \
    ONE(IC_ENABLE_STATUS, 0x9c, 0, 0, PLAIN)                                                       \
    ONE(IC_FS_SPKLEN, 0xa0, 0xff, 7, PLAIN)                                                        \
    ONE(IC_COMP_TYPE, 0xfc, 0, 0x44570140, PLAIN)                                                  \
    ONE(IC_CLR_INTR, 0x40, 0, 0x1fff, LOAD_ACTS)                                                   \
    ONE(IC_CLR_RX_UNDER, 0x44, 0, RX_UNDER, LOAD_ACTS)                                             \
    ONE(IC_CLR_RX_OVER, 0x48, 0, RX_OVER, LOAD_ACTS)                                               \
    ONE(IC_CLR_TX_OVER, 0x4c, 0, TX_OVER, LOAD_ACTS)                                               \
    ONE(IC_CLR_TX_ABRT, 0x54, 0, TX_ABRT, LOAD_ACTS)                                               \
    ONE(IC_CLR_ACTIVITY, 0x5c, 0, ACTIVITY, LOAD_ACTS)                                             \
    ONE(IC_CLR_STOP_DET, 0x60, 0, STOP_DET, LOAD_ACTS)                                             \
    ONE(IC_CLR_START_DET, 0x64, 0, START_DET, LOAD_ACTS)

enum { RX_UNDER = 1, RX_OVER = 2, RX_FULL = 4, TX_OVER = 8, TX_EMPTY = 1 << 4, TX_ABRT = 1 << 6 };
enum { ACTIVITY = 1 << 8, STOP_DET = 1 << 9, START_DET = 1 << 10 };
enum { DO_READ = 1 << 8, DO_STOP = 1 << 9, DO_RESTART = 1 << 10 };
enum { DEPTH = 16, CAN_SEND = 6, RECEIVED_SOME = 8, RECEIVED_ALL = 0x10, ADDRESS_UNANSWERED = 1 };

REGISTERS(i2c, I2C_REGISTERS);

typedef struct I2c {
    uint32_t words[i2c_WORDS]; // words[IC_RAW_INTR_STAT] has the interrupts that a load clears
    Fifo received;
    Eeprom eeprom;
    bool started, reading;
} I2c;

static uint32_t raw_interrupts(const I2c *i2c) {
    const uint32_t *words = i2c->words;
    return words[IC_RAW_INTR_STAT] | (words[IC_ENABLE] ? TX_EMPTY : 0) |
           (i2c->received.count > words[IC_RX_TL] ? RX_FULL : 0);
}

static bool clears_interrupts(const Touch *touch) {
    return touch->id >= IC_CLR_INTR; // they end the table
}

static uint32_t value(const Guest *guest UNUSED, const Touch *touch) {
    const I2c *i2c = touch->access->state;
    unsigned count = i2c->received.count;
    switch (touch->id) {
    case IC_DATA_CMD: return fifo_first(&i2c->received);
    case IC_STATUS:
        return CAN_SEND | (count ? RECEIVED_SOME : 0) | (count == DEPTH ? RECEIVED_ALL : 0);
    case IC_RAW_INTR_STAT: return raw_interrupts(i2c);
    case IC_INTR_STAT: return raw_interrupts(i2c) & i2c->words[IC_INTR_MASK];
    case IC_RXFLR: return count;
    case IC_ENABLE_STATUS: return i2c->words[IC_ENABLE];
    default:
        if (clears_interrupts(touch))
            return i2c->words[IC_RAW_INTR_STAT] & stored_word(touch) ? 1 : 0;
        return stored_word(touch);
    }
}

static void after_load(Guest *guest UNUSED, const Touch *touch) {
    I2c *i2c = touch->access->state;
    if (touch->id == IC_DATA_CMD) {
        if (!i2c->received.count)
            i2c->words[IC_RAW_INTR_STAT] |= RX_UNDER;
        fifo_drop(&i2c->received);
    } else if (clears_interrupts(touch)) {
        i2c->words[IC_RAW_INTR_STAT] &= ~stored_word(touch);
        if (stored_word(touch) & TX_ABRT)
            i2c->words[IC_TX_ABRT_SOURCE] = 0;
    }
}

// Sends a START and the address. False, with the transfer aborted, if no part answers.
static bool start(Guest *guest, const Touch *touch) {
    enum { EVEN_PINS = 0x55555555 };
    I2c *i2c = touch->access->state;
    const uint32_t *pins = touch->access->device->config;
    rp2350_pins_expect(guest, touch->access, *pins & EVEN_PINS, FUNCTION_I2C);  // SDA
    rp2350_pins_expect(guest, touch->access, *pins & ~EVEN_PINS, FUNCTION_I2C); // SCL
    i2c->words[IC_RAW_INTR_STAT] |= START_DET | ACTIVITY;
    i2c->started = eeprom_start(&i2c->eeprom, i2c->words[IC_TAR]);
    if (i2c->started)
        return true;
    i2c->words[IC_RAW_INTR_STAT] |= TX_ABRT | STOP_DET;
    i2c->words[IC_TX_ABRT_SOURCE] = ADDRESS_UNANSWERED;
    device_note(guest, touch->access, EEPROM_ABSENT);
    return false;
}

static void move_byte(Guest *guest, const Touch *touch) {
    I2c *i2c = touch->access->state;
    bool reading = touch->stored & DO_READ;
    bool goes_on = i2c->started && reading == i2c->reading && !(touch->stored & DO_RESTART);
    if (!goes_on && !start(guest, touch))
        return;
    i2c->reading = reading;
    if (!reading)
        eeprom_write(&i2c->eeprom, (uint8_t)touch->stored);
    else if (!fifo_put(&i2c->received, DEPTH, eeprom_read(&i2c->eeprom)))
        i2c->words[IC_RAW_INTR_STAT] |= RX_OVER;
    if (touch->stored & DO_STOP) {
        i2c->started = false;
        i2c->words[IC_RAW_INTR_STAT] |= STOP_DET;
    }
}

static void after_store(Guest *guest, const Touch *touch) {
    I2c *i2c = touch->access->state;
    uint32_t *words = i2c->words;
    if (touch->id == IC_ENABLE && !words[IC_ENABLE]) {
        i2c->received.count = 0;
        i2c->started = false;
    } else if ((touch->id == IC_TAR || touch->id == IC_CON) && words[IC_ENABLE]) {
        words[touch->id] = touch->old;
        device_note(guest, touch->access, "cannot change while IC_ENABLE is 1");
    } else if (touch->id == IC_DATA_CMD && !words[IC_ENABLE]) {
        device_note(guest, touch->access, "does nothing until IC_ENABLE is 1");
    } else if (touch->id == IC_DATA_CMD && !(words[IC_RAW_INTR_STAT] & TX_ABRT)) {
        move_byte(guest, touch);
    }
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook UNUSED) {
    const I2c *i2c = unit->state;
    device_set_line(guest, unit->device->line, raw_interrupts(i2c) & i2c->words[IC_INTR_MASK]);
}

// The EEPROM is not part of the chip, and keeps its bytes.
static void reset(Guest *guest, const Unit *unit) {
    I2c *i2c = unit->state;
    Eeprom eeprom = i2c->eeprom;
    block_reset(guest, unit);
    i2c->eeprom = eeprom;
}

const Block rp2350_i2c = {BLOCK_WITH_RESET(i2c, I2c, reset), .model.update = update, .value = value,
                          .after_load = after_load, .after_store = after_store};
