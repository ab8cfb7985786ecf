// The FE310's I2C controller, which is the OpenCores design, with an EEPROM on its bus. Each
// command moves one byte, and takes no time.
#include "apps/machines/hifive1/fe310.h"
#include "apps/machines/peripherals/eeprom.h"

// Two addresses are one register for a store and another for a load.
#define I2C_REGISTERS(ONE, MANY)                                                                   \
    ONE(cr_sr, 0x10, 0, 0, PLAIN)                                                                  \
    ONE(txr_rxr, 0x0c, 0xff, 0, PLAIN)                                                             \
    ONE(prescale_low, 0x00, 0xff, 0xff, PLAIN)                                                     \
    ONE(prescale_high, 0x04, 0xff, 0xff, PLAIN)                                                    \
    ONE(control, 0x08, 0xc0, 0, PLAIN)
REGISTERS(i2c, I2C_REGISTERS);

enum { ENABLED = 0x80, INTERRUPTS = 0x40 };
enum { DO_START = 0x80, DO_STOP = 0x40, DO_READ = 0x20, DO_WRITE = 0x10, DO_ACKNOWLEDGE = 1 };
enum { NO_ANSWER = 0x80, BUSY = 0x40, DONE = 1 };

typedef struct I2c {
    uint32_t words[i2c_WORDS]; // words[cr_sr] is the status
    Eeprom eeprom;
    uint8_t received;
    bool addressed;
} I2c;

static void move_byte(Guest *guest, const Touch *touch) {
    I2c *i2c = touch->access->state;
    uint8_t byte = (uint8_t)i2c->words[txr_rxr];
    if (touch->stored & DO_START) {
        i2c->addressed = eeprom_start(&i2c->eeprom, byte >> 1);
        if (!i2c->addressed)
            device_note(guest, touch->access, EEPROM_ABSENT);
    } else if (touch->stored & DO_READ) {
        i2c->received = i2c->addressed ? eeprom_read(&i2c->eeprom) : 0xff;
    } else if (i2c->addressed) {
        eeprom_write(&i2c->eeprom, byte);
    }
    i2c->words[cr_sr] = BUSY | DONE | (i2c->addressed ? 0 : NO_ANSWER);
}

static void after_store(Guest *guest, const Touch *touch) {
    uint32_t *status = &touch->words[cr_sr];
    if (touch->id != cr_sr)
        return;
    if (!(touch->words[control] & ENABLED)) {
        device_note(guest, touch->access, "does nothing until bit 7 of control is set");
        return;
    }
    if (touch->stored & DO_ACKNOWLEDGE)
        *status &= ~DONE;
    if (touch->stored & (DO_READ | DO_WRITE))
        move_byte(guest, touch);
    if (touch->stored & DO_STOP)
        *status = (*status & ~BUSY) | DONE;
}

static uint32_t value(const Guest *guest UNUSED, const Touch *touch) {
    return touch->id == txr_rxr ? ((const I2c *)touch->access->state)->received
                                : stored_word(touch);
}

static void update(Guest *guest, const Unit *unit, Outlook *outlook UNUSED) {
    const uint32_t *words = unit->state;
    device_set_line(guest, unit->device->line, words[cr_sr] & DONE && words[control] & INTERRUPTS);
}

const Block fe310_i2c = {BLOCK(i2c, I2c), .model.update = update, .value = value,
                         .after_store = after_store};
