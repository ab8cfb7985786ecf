// Starts the FE310's crystal and PLL, and finds the rate of QEMU's timer.
#include "boot/hifive1/clock.h"

#include "drivers/mmio.h"

#define PRCI 0x10008000
#define RING_OSCILLATOR (PRCI + 0x0)
#define CRYSTAL (PRCI + 0x4)
#define PLL (PRCI + 0x8)
#define PLL_DIVIDER (PRCI + 0xc)
#define FLASH_CLOCK_DIVIDER (QSPI0 + 0x0)
#define FLASH_IS_MAPPED (QSPI0 + 0x60)

#define OSCILLATOR_ENABLE 0x40000000u
#define READY 0x80000000u
enum { PLL_SELECT = 1 << 16, PLL_FROM_CRYSTAL = 1 << 17, DIVIDE_BY_1 = 1 << 8 };
enum { PLL_R_DIVIDES_BY_2 = 1, PLL_F_TIMES_64 = 31 << 4, PLL_Q_DIVIDES_BY_2 = 1 << 10 };
enum { PLL_SETTLING_TICKS = 4 }; // the lock bit means nothing for 100 us
enum { FLASH_AT_AN_EIGHTH = 3 }; // 32 MHz

bool is_emulated(void) {
    return !(REG32(FLASH_IS_MAPPED) & 1);
}

static void start_oscillator(uintptr_t oscillator) {
    REG32(oscillator) |= OSCILLATOR_ENABLE;
    mmio_wait_for(oscillator, READY);
}

void clock_init(void) {
    // The boot loader may have left the core on the PLL, which cannot be changed while in use.
    start_oscillator(RING_OSCILLATOR);
    REG32(PLL) &= ~PLL_SELECT;
    start_oscillator(CRYSTAL);
    REG32(FLASH_CLOCK_DIVIDER) = FLASH_AT_AN_EIGHTH;

    REG32(PLL) = PLL_FROM_CRYSTAL | PLL_R_DIVIDES_BY_2 | PLL_F_TIMES_64 | PLL_Q_DIVIDES_BY_2;
    REG32(PLL_DIVIDER) = DIVIDE_BY_1;
    for (uint32_t start = REG32(MTIME); REG32(MTIME) - start <= PLL_SETTLING_TICKS;) {
    }
    mmio_wait_for(PLL, READY);
    REG32(PLL) |= PLL_SELECT;
}

// Counts changes, not ticks, so that a pause of the emulator counts once. At 10 MHz the timer
// changes at least every 25 reads, even at one instruction a nanosecond.
uint32_t clock_emulated_timer_hz(void) {
    enum { READS = 4096, FAST_CHANGES = READS / 40, FAST_HZ = 10000000 };
    unsigned changes = 0;
    for (uint32_t reads = 0, last = 0; reads < READS && changes < FAST_CHANGES; reads++) {
        uint32_t now = REG32(MTIME);
        changes += now != last;
        last = now;
    }
    return changes < FAST_CHANGES ? BOARD_TIMER_HZ : FAST_HZ;
}
