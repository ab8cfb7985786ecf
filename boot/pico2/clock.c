// The RP2350's resets and clocks.
#include "boot/pico2/chip.h"
#include "drivers/mmio.h"

#define CLOCKS 0x40010000
#define XOSC 0x40048000
#define PLL_SYS 0x40050000
#define PLL_USB 0x40058000
#define TICKS 0x40108000

#define CRYSTAL_HZ 12000000
#define READY 0x80000000u

enum { XOSC_STATUS = XOSC + 0x4, XOSC_STARTUP = XOSC + 0xc };
enum { XOSC_1_TO_15_MHZ = 0xaa0, XOSC_ENABLE = 0xfab << 12, XOSC_6_MS = 282 };
enum { PLL_STATUS = 0x0, PLL_POWER_DOWN = 0x4, PLL_MULTIPLIER = 0x8, PLL_DIVIDERS = 0xc };
enum { PLL_CORE_AND_VCO = 0x21, PLL_OUTPUT = 0x08 };
enum { TIMER0_TICK = TICKS + 0x18, TIMER1_TICK = TICKS + 0x24, RISCV_TICK = TICKS + 0x3c };
enum { TICK_CYCLES = 0x4, TICK_ENABLE = 1 };

// Each clock has a control register, followed by these two.
enum { DIVIDER = 0x4, SELECTED = 0x8 };
enum {
    CLK_REF = CLOCKS + 0x30,
    CLK_SYS = CLOCKS + 0x3c,
    CLK_PERI = CLOCKS + 0x48,
    CLK_USB = CLOCKS + 0x60,
    CLK_ADC = CLOCKS + 0x6c,
    CLK_SYS_RESUSCITATE = CLOCKS + 0x84,
};
enum {
    SOURCE_BITS = 3,
    REF_FROM_RING = 0,
    REF_FROM_CRYSTAL = 2,
    SYS_FROM_REF = 0,
    SYS_FROM_AUX = 1
};
enum { CLOCK_ENABLE = 1 << 11, DIVIDE_BY_1 = 1 << 16 };

void blocks_hold_in_reset(uint32_t blocks) {
    REG32(SET_BITS(RESETS)) = blocks;
}

void blocks_release(uint32_t blocks) {
    REG32(CLEAR_BITS(RESETS)) = blocks;
    mmio_wait_for(RESETS_DONE, blocks);
}

static void start_crystal(void) {
    REG32(XOSC) = XOSC_1_TO_15_MHZ;
    REG32(XOSC_STARTUP) = XOSC_6_MS;
    REG32(SET_BITS(XOSC)) = XOSC_ENABLE;
    mmio_wait_for(XOSC_STATUS, READY);
}

// Gives CRYSTAL_HZ * multiplier / first / second.
static void start_pll(uintptr_t pll, uint32_t block, unsigned multiplier, unsigned first,
                      unsigned second) {
    blocks_hold_in_reset(block);
    blocks_release(block);
    REG32(pll + PLL_STATUS) = 1; // the reference divider
    REG32(pll + PLL_MULTIPLIER) = multiplier;
    REG32(CLEAR_BITS(pll + PLL_POWER_DOWN)) = PLL_CORE_AND_VCO;
    mmio_wait_for(pll + PLL_STATUS, READY);
    REG32(pll + PLL_DIVIDERS) = first << 16 | second << 12;
    REG32(CLEAR_BITS(pll + PLL_POWER_DOWN)) = PLL_OUTPUT;
}

// clk_ref and clk_sys change source without a glitch, but not at once.
static void select_source(uintptr_t clock, unsigned source) {
    REG32(clock) = (REG32(clock) & ~SOURCE_BITS) | source;
    mmio_wait_for(clock + SELECTED, 1u << source);
}

// Auxiliary source 0 is the one wanted: the system PLL for clk_sys, clk_sys for clk_peri, and the
// USB PLL for clk_usb and clk_adc. It may change only while the clock is stopped or on its other
// source.
static void choose_auxiliary_source(uintptr_t clock) {
    REG32(clock) = 0;
    REG32(clock + DIVIDER) = DIVIDE_BY_1;
}

static void start_tick(uintptr_t tick) {
    REG32(tick + TICK_CYCLES) = CRYSTAL_HZ / TIMER_HZ;
    REG32(tick) = TICK_ENABLE;
}

void clock_init(void) {
    REG32(CLK_SYS_RESUSCITATE) = 0;
    start_crystal();
    select_source(CLK_SYS, SYS_FROM_REF);
    select_source(CLK_REF, REF_FROM_RING);
    REG32(CLEAR_BITS(CLK_PERI)) = CLOCK_ENABLE;
    REG32(CLEAR_BITS(CLK_USB)) = CLOCK_ENABLE;
    REG32(CLEAR_BITS(CLK_ADC)) = CLOCK_ENABLE;

    start_pll(PLL_SYS, BLOCK_PLL_SYS, 125, 5, 2);
    start_pll(PLL_USB, BLOCK_PLL_USB, 100, 5, 5);

    select_source(CLK_REF, REF_FROM_CRYSTAL);
    REG32(CLK_REF + DIVIDER) = DIVIDE_BY_1;
    choose_auxiliary_source(CLK_SYS);
    choose_auxiliary_source(CLK_PERI);
    choose_auxiliary_source(CLK_USB);
    choose_auxiliary_source(CLK_ADC);
    select_source(CLK_SYS, SYS_FROM_AUX);
    REG32(CLK_PERI) = CLOCK_ENABLE;
    REG32(CLK_USB) = CLOCK_ENABLE;
    REG32(CLK_ADC) = CLOCK_ENABLE;

    start_tick(RISCV_TICK);
    start_tick(TIMER0_TICK);
    start_tick(TIMER1_TICK);
}
