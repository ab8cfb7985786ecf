// Two 16-bit NOR flashes side by side, with Intel's command set: QEMU's pflash.
#pragma once

#include "drivers/flash.h"

bool cfi_flash_erase(const Flash *flash, uint32_t block);
bool cfi_flash_program(const Flash *flash, uint32_t offset, const void *bytes, size_t size);
