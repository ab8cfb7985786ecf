// Memory-mapped devices, as the engines call them.
#pragma once

#include "apps/vm/guest.h"

// An aligned access of 1, 2 or 4 bytes that lies in no region, with guest->instructions up to date.
// False after guest_raise (no device is there either) or with guest->stop set (try again).
bool device_load(Guest *guest, uint32_t address, unsigned size, uint32_t *value);
bool device_store(Guest *guest, uint32_t address, unsigned size, uint32_t value);

// For history: the devices' registers are this many bytes of plain data at guest->devices.
size_t devices_state_size(void);
