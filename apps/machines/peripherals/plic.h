// RISC-V's platform-level interrupt controller, for one hart's M-mode.
#pragma once

#include "apps/machines/peripherals/block.h"

extern const Block plic_block;

// Bit n is set if the program has enabled source n.
uint64_t plic_enabled(const Guest *guest);

// A DeviceTable's `interrupts`.
bool plic_interrupts(Guest *guest, Outlook *outlook);

// A DeviceTable.ended: says why an interrupt did not come.
void plic_explain(Guest *guest);
