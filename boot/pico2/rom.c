// Calls into the RP2350's boot ROM, whose routines are found by two-letter codes.
#include "boot/pico2/chip.h"

#define ROM_LOOKUP 0x7dfa

enum { RISCV_ROUTINE = 1, CHIP_INFO = 1 };
enum { REBOOT_NORMALLY = 0, REBOOT_TO_BOOTSEL = 2, REBOOT_DELAY_MS = 50 };

void *rom_routine(const char code[2]) {
    uintptr_t lookup = *(volatile const uint16_t *)ROM_LOOKUP;
    return ((void *(*)(uint32_t, uint32_t))lookup)(code[0] | code[1] << 8, RISCV_ROUTINE);
}

uint64_t rom_chip_id(void) {
    int (*get_system_info)(uint32_t *, uint32_t, uint32_t) = rom_routine("GS");
    uint32_t words[4] = {0}; // the flags that were answered, the package, and the id
    get_system_info(words, 4, CHIP_INFO);
    return (uint64_t)words[3] << 32 | words[2];
}

void rom_reboot(bool to_boot_loader) {
    int (*reboot)(uint32_t, uint32_t, uint32_t, uint32_t) = rom_routine("RB");
    reboot(to_boot_loader ? REBOOT_TO_BOOTSEL : REBOOT_NORMALLY, REBOOT_DELAY_MS, 0, 0);
}
