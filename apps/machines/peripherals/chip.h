// Real peripherals. When the firmware runs on the very chip that a machine describes, the machine's
// accesses go to that chip, through the kernel's checks. Anywhere else these leave all to the
// models.
#pragma once

#include "apps/machines/devices/device.h"

// For a DeviceTable's `gate`: whether the model is to serve the access. A model that decides what
// the pins do is `shadowed`: it sees the stores that the chip takes, for the panel and the pin log.
bool chip_gate(Guest *guest, Access *access, bool shadowed); // only if BOARD_HAS_PERIPHERALS

// For a store that makes pins outputs: a note if the real chip does not lend one of them.
static inline void chip_check_outputs(Guest *guest, const Access *access) {
    if (BOARD_HAS_PERIPHERALS && access->value & access->kept)
        device_note(guest, access, "leaves alone a pin that the console or the board needs");
}

// For the debugger: the real register's word, or else `modelled`.
uint32_t chip_peek(const Guest *guest, const Access *access, uint32_t modelled);

// The interrupt lines, from the chip for its peripherals and from the console's model.
uint64_t chip_lines(Guest *guest, Outlook *outlook);
