// Memory-mapped devices, as the debugger and the panel call them. The engines' side is in
// apps/vm/platform.h.
#pragma once

#include "apps/vm/platform.h"

// For the debugger: the byte that a load would see, without its side effects, for RARS's device
// segment. False elsewhere. Safe outside the sandbox.
bool device_peek(const Guest *guest, uint32_t address, uint8_t *byte);

// For history: a word of the plain memory between the registers of that segment. False elsewhere.
bool device_memory_peek(const Guest *guest, uint32_t address, uint32_t *word);
bool device_memory_poke(Guest *guest, uint32_t address, uint32_t word);

// Makes guest->devices, in their start-up state, if need be. False if the arena is full.
bool devices_create(Guest *guest);

// For history: the devices' registers are this many bytes of plain data at guest->devices.
size_t devices_state_size(void);

// Returns existing devices to their start-up state, at the start of the input script.
void devices_reset(Guest *guest);

// Whether running the program again with the same input makes the devices do the same.
bool devices_repeatable(const Guest *guest);

// Bits of csr.live_inputs: who, other than a script, may change an input while the guest runs, and
// whether the outputs lead anywhere.
enum { LIVE_PERSON = 1, LIVE_PINS = 2, BOARD_HAS_PINS = 4 };
