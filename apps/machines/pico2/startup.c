// The RP2350's oscillator, PLLs, clocks and tick generators, and what else start-up code touches.
// They keep what is stored and are ready at once, but change no clock.
#include "apps/machines/pico2/rp2350.h"

#define READY 0x80000000u

#define XOSC_REGISTERS(ONE, MANY)                                                                  \
    ONE(CTRL, 0x00, 0xffffff, 0, PLAIN)                                                            \
    ONE(STATUS, 0x04, 0, READY | 0x1000, PLAIN)                                                    \
    ONE(DORMANT, 0x08, 0, 0, NOT_MODELLED)                                                         \
    ONE(STARTUP, 0x0c, 0x103fff, 0, PLAIN)                                                         \
    ONE(COUNT, 0x10, 0, 0, PLAIN)
REGISTERS(xosc, XOSC_REGISTERS);

const Block rp2350_xosc = {BLOCK(xosc, uint32_t[xosc_WORDS])};

#define PLL_REGISTERS(ONE, MANY)                                                                   \
    ONE(CS, 0x00, 0x13f, READY | 1, PLAIN)                                                         \
    ONE(PWR, 0x04, 0x2d, 0x2d, PLAIN)                                                              \
    ONE(FBDIV_INT, 0x08, 0xfff, 0, PLAIN)                                                          \
    ONE(PRIM, 0x0c, 0x77000, 0x77000, PLAIN)
REGISTERS(pll, PLL_REGISTERS);

const Block rp2350_pll = {BLOCK(pll, uint32_t[pll_WORDS])};

#define CLOCK(ONE, name, offset)                                                                   \
    ONE(name##_CTRL, offset, 0xfffffff, 0, PLAIN)                                                  \
    ONE(name##_DIV, (offset) + 4, ALL_BITS, 0x10000, PLAIN)                                        \
    ONE(name##_SELECTED, (offset) + 8, 0, 1, PLAIN)

#define CLOCKS_REGISTERS(ONE, MANY)                                                                \
    CLOCK(ONE, CLK_REF, 0x30)                                                                      \
    CLOCK(ONE, CLK_SYS, 0x3c)                                                                      \
    CLOCK(ONE, CLK_PERI, 0x48)                                                                     \
    CLOCK(ONE, CLK_HSTX, 0x54)                                                                     \
    CLOCK(ONE, CLK_USB, 0x60)                                                                      \
    CLOCK(ONE, CLK_ADC, 0x6c)                                                                      \
    ONE(CLK_SYS_RESUS_CTRL, 0x84, 0x111ff, 0xff, PLAIN)
REGISTERS(clocks, CLOCKS_REGISTERS);

// Start-up code waits until a clock's SELECTED shows the source that it asked for, and until its
// CTRL says that it runs.
static uint32_t clocks_value(const Guest *guest UNUSED, const Touch *touch) {
    enum { ENABLE = 1 << 11, ENABLED = 1 << 28 };
    uint32_t word = stored_word(touch);
    switch (touch->id) {
    case CLK_REF_SELECTED: return 1u << (touch->words[CLK_REF_CTRL] & 3);
    case CLK_SYS_SELECTED: return 1u << (touch->words[CLK_SYS_CTRL] & 1);
    case CLK_PERI_CTRL:
    case CLK_HSTX_CTRL:
    case CLK_USB_CTRL:
    case CLK_ADC_CTRL: return word & ENABLE ? word | ENABLED : word;
    default: return word;
    }
}

const Block rp2350_clocks = {BLOCK(clocks, uint32_t[clocks_WORDS]), .value = clocks_value};

// Each generator says that it runs.
#define TICK(ONE, name, offset)                                                                    \
    ONE(name##_CTRL, offset, 1, 2, PLAIN)                                                          \
    ONE(name##_CYCLES, (offset) + 4, 0x1ff, 0, PLAIN)

#define TICKS_REGISTERS(ONE, MANY)                                                                 \
    TICK(ONE, PROC0, 0x00)                                                                         \
    TICK(ONE, PROC1, 0x0c)                                                                         \
    TICK(ONE, TIMER0, 0x18)                                                                        \
    TICK(ONE, TIMER1, 0x24)                                                                        \
    TICK(ONE, WATCHDOG, 0x30)                                                                      \
    TICK(ONE, RISCV, 0x3c)
REGISTERS(ticks, TICKS_REGISTERS);

const Block rp2350_ticks = {BLOCK(ticks, uint32_t[ticks_WORDS])};

// The Pico SDK turns the USB transceiver off through this register.
#define USB_REGISTERS(ONE, MANY) ONE(SIE_CTRL, 0, 0xff0fbf5f, 0x8000, PLAIN)
REGISTERS(usb, USB_REGISTERS);

const Block rp2350_usb_control = {BLOCK(usb, uint32_t[usb_WORDS])};

// Locks on the boot ROM's resources. A load takes one, and gives 0 if it was taken already. A store
// frees it.
#define LOCK_REGISTERS(ONE, MANY)                                                                  \
    ONE(BOOTLOCK_STAT, 0, 0xff, 0xff, PLAIN)                                                       \
    MANY(BOOTLOCK, "BOOTLOCK%u", 4, 8, 4, 0, 0, LOAD_ACTS)
REGISTERS(locks, LOCK_REGISTERS);

static uint32_t lock_value(const Guest *guest UNUSED, const Touch *touch) {
    return touch->words[BOOTLOCK_STAT] & (touch->id == BOOTLOCK ? 1u << touch->index : ALL_BITS);
}

static void take_lock(Guest *guest UNUSED, const Touch *touch) {
    touch->words[BOOTLOCK_STAT] &= ~(1u << touch->index);
}

static void free_lock(Guest *guest UNUSED, const Touch *touch) {
    if (touch->id == BOOTLOCK)
        touch->words[BOOTLOCK_STAT] |= 1u << touch->index;
}

const Block rp2350_boot_locks = {BLOCK(locks, uint32_t[locks_WORDS]), .value = lock_value,
                                 .after_load = take_lock, .after_store = free_lock};
