// A 24C02 EEPROM. Unlike the real part, it is ready again at once after a write.
#include "apps/machines/peripherals/eeprom.h"

enum { BUS_ADDRESS = 0x50, PAGE_BYTES = 8 };

bool eeprom_start(Eeprom *eeprom, unsigned address) {
    eeprom->wants_position = true;
    return address == BUS_ADDRESS;
}

void eeprom_write(Eeprom *eeprom, uint8_t byte) {
    if (eeprom->wants_position) {
        eeprom->position = byte;
        eeprom->wants_position = false;
        return;
    }
    eeprom->inverted[eeprom->position] = (uint8_t)~byte;
    // A write that passes the end of a page goes on at that page's start.
    unsigned page = eeprom->position & -PAGE_BYTES;
    eeprom->position = (uint8_t)(page + (eeprom->position + 1) % PAGE_BYTES);
}

uint8_t eeprom_read(Eeprom *eeprom) {
    return (uint8_t)~eeprom->inverted[eeprom->position++];
}
