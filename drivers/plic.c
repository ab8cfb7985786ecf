// The PLIC gathers the devices' interrupts. The handler claims a source, which silences it, and
// then completes it, which lets it interrupt again.
#include "drivers/plic.h"

#include "drivers/mmio.h"

enum { PRIORITY = 0, ENABLE = 0x2000, THRESHOLD = 0x200000, CLAIM = 0x200004 };

void plic_init(uintptr_t base, unsigned last_source) {
    for (unsigned word = 0; word <= last_source / 32; word++)
        REG32(base + ENABLE + 4 * word) = 0;
    REG32(base + THRESHOLD) = 0;
}

void plic_enable(uintptr_t base, unsigned source) {
    REG32(base + PRIORITY + 4 * source) = 1;
    REG32(base + ENABLE + source / 32 * 4) |= 1u << source % 32;
    REG32(base + CLAIM) = source; // a restart may have left it claimed
}

void plic_serve(uintptr_t base, void (*handler)(void)) {
    uint32_t source = REG32(base + CLAIM);
    if (!source)
        return;
    handler();
    REG32(base + CLAIM) = source;
}
