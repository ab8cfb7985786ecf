// The part on every modelled I2C bus: a 24C02 EEPROM of 256 bytes, at address 0x50.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// All zeros is a new part.
typedef struct Eeprom {
    uint8_t inverted[256]; // an erased byte reads as 0xff
    uint8_t position;
    bool wants_position; // the first byte of a write chooses the position
} Eeprom;

#define EEPROM_ABSENT "got no answer: the only part on the modelled I2C bus is an EEPROM at 0x50"

// A START and a 7-bit address. Whether the part answers.
bool eeprom_start(Eeprom *eeprom, unsigned address);
void eeprom_write(Eeprom *eeprom, uint8_t byte);
uint8_t eeprom_read(Eeprom *eeprom);
