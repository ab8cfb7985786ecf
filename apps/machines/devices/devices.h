// Memory-mapped devices, as the engines, the traps and the panel call them.
#pragma once

#include "apps/vm/guest.h"

// An aligned access of 1, 2 or 4 bytes that lies in no region, with guest->instructions up to date.
// False after guest_raise (no device is there either) or with guest->stop set (try again).
bool device_load(Guest *guest, uint32_t address, unsigned size, uint32_t *value);
bool device_store(Guest *guest, uint32_t address, unsigned size, uint32_t value);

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

// The Jim course machine; docs/reference/jim-machine.md draws it.
extern const MemoryMap map_jim;
#define JIM_USER_BASE 0x40000u // U-mode faults below this

// Bits of csr.live_inputs: who, other than a script, may change an input while the guest runs, and
// whether the outputs lead anywhere.
enum { LIVE_PERSON = 1, LIVE_PINS = 2, BOARD_HAS_PINS = 4 };

// What the devices expect to happen next.
typedef struct Outlook {
    uint64_t step; // on clock_steps, or CLOCK_NEVER
    uint64_t tick; // on the real clock, or CLOCK_NEVER
    uint8_t live;  // the LIVE_ inputs that could raise an interrupt
    bool key;      // so could a key
} Outlook;

// Brings the devices and mip up to date. May set guest->stop.
Outlook devices_update(Guest *guest);

// How many instructions may run before the next update.
uint32_t devices_budget(Guest *guest, const Outlook *outlook);

// For wfi: skips to the next event, or sets guest->stop to sleep, or to exit if none can come.
void devices_wait(Guest *guest, const Outlook *outlook);

// mtime at clock_peek, and whether the program has shown that it knows of that register.
uint64_t devices_mtime(const Guest *guest);
bool devices_have_mtime(const Guest *guest);
