// The devices that only the `virt` machine has.
#pragma once

#include "apps/machines/peripherals/block.h"

extern const DeviceModel virt_uart;
