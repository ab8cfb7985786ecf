// Memory-mapped devices, as the debugger and the panel call them. The engines' side is in
// apps/vm/platform.h. These run outside the sandbox.
#pragma once

#include "apps/vm/platform.h"

// The byte that a load would see, without its side effects. False if no device is there.
bool device_peek(const Guest *guest, uint32_t address, uint8_t *byte);

// The name of the register at an address, such as "SIO.GPIO_OUT_SET", or "UART0+0x48" if it has
// none. False if no device is there.
bool device_register_name(const Guest *guest, uint32_t address, char *text, size_t size);

// The reverse, in any letter case. A device's name alone gives its first address.
bool device_register_address(const Guest *guest, const char *text, size_t length,
                             uint32_t *address);

// Makes the map's device segment plain memory, or its registers appear again. The devices must
// exist.
void devices_hide_segment(Guest *guest, bool hidden);

// The name of the device that a machine has at an address, or NULL.
const char *device_name_at(const Machine *machine, const MemoryMap *map, uint32_t address);

// Emits, as diagnostics, what the devices and services have noted since the last call.
void devices_tell_notes(Guest *guest);

// Makes guest->devices, in their power-on state, if need be. False if the arena is full.
bool devices_create(Guest *guest);

// For history: all that existing devices remember is this many bytes of plain data.
void *devices_state(const Guest *guest);
size_t devices_state_size(const Guest *guest);

// Returns existing devices to their power-on state, at the start of the input script.
void devices_reset(Guest *guest);

// Whether running the program again with the same input makes the devices do the same.
bool devices_repeatable(const Guest *guest);

// Whether they depend on real pins or peripherals, so that not even a journal can repeat them.
bool devices_use_hardware(const Guest *guest);

// Bits of csr.live_inputs: who, other than a script, may change an input while the guest runs, and
// whether the outputs lead anywhere.
enum { LIVE_PERSON = 1, LIVE_PINS = 2, BOARD_HAS_PINS = 4 };
