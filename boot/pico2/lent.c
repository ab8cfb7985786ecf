// The RP2350's registers that a guest of the pico2 machine may use. Addresses and bits are those of
// the Pico SDK's hardware/regs headers.
//
// A peripheral reaches a pin only through that pin's function. The console's and the flash's pins
// are not lent, so no PWM slice or PIO program can drive them, and DMA, their only way to memory,
// is not lent either. PIO can read every pin's level, which does no harm.
#include "boot/pico2/chip.h"
#include "boot/pico2/pins.h"
#include "drivers/mmio.h"
#include "kernel/board.h"
#include "kernel/cpu/chip.h"
#include "kernel/lib/bytes.h"

#define ALL UINT32_MAX
#define WORDS(first, last) (((last) - (first)) / 4 + 1)
#define WHOLE(base, first, last)                                                                   \
    { (base) + (first), ALL, WORDS(first, last), false }

// IO_BANK0's interrupt registers have four bits a pin, and eight pins a word.
#define PIN_EVENTS(base, zero_is_idle)                                                             \
    {(base), 0xffffff00, 1, zero_is_idle}, {(base) + 4, ALL, 1, zero_is_idle},                     \
        {(base) + 8, 0x0fffffff, 1, zero_is_idle}, {                                               \
        (base) + 12, 0x000ffff0, 1, zero_is_idle                                                   \
    }

// SIO has a register for each way to change the outputs, in place of aliases.
#define SIO_OUTPUTS(base)                                                                          \
    {(base), SAFE_PINS, 1, false}, {(base) + 0x08, SAFE_PINS, 1, true},                            \
        {(base) + 0x10, SAFE_PINS, 1, true}, {                                                     \
        (base) + 0x18, SAFE_PINS, 1, true                                                          \
    }

#define EVENTS_RAW (IO_BANK0 + 0x230)
#define EVENTS_ENABLED (IO_BANK0 + 0x248)
#define EVENTS_FORCED (IO_BANK0 + 0x260)
#define EVENTS_PENDING (IO_BANK0 + 0x278)

// clang-format off
static const LentRegisters lent[] = {
    {RESETS, LENT_BLOCKS, 1, false},
    {RESETS_DONE, LENT_BLOCKS, 1, true},
    WHOLE(0, PIN_STATUS(2), PIN_CONTROL(22)),
    WHOLE(0, PIN_STATUS(25), PIN_CONTROL(28)),
    {IO_BANK0 + 0x200, SAFE_PINS, 1, true}, // IRQSUMMARY_PROC0_SECURE0
    PIN_EVENTS(EVENTS_RAW, true),
    PIN_EVENTS(EVENTS_ENABLED, false),
    PIN_EVENTS(EVENTS_FORCED, false),
    PIN_EVENTS(EVENTS_PENDING, true),
    WHOLE(0, PAD(2), PAD(22)),
    WHOLE(0, PAD(25), PAD(28)),
    WHOLE(0x40078000, 0x00, 0x48),  // UART1
    WHOLE(0x40080000, 0x00, 0x24),  // SPI0
    WHOLE(0x40088000, 0x00, 0x24),  // SPI1
    WHOLE(0x40090000, 0x00, 0xfc),  // I2C0
    WHOLE(0x40098000, 0x00, 0xfc),  // I2C1
    WHOLE(0x400a0000, 0x00, 0x20),  // ADC
    WHOLE(0x400a8000, 0x00, 0x10c), // PWM
    WHOLE(0x400b0000, 0x00, 0x48),  // TIMER0; the kernel's own timer is in SIO
    WHOLE(0x400b8000, 0x00, 0x48),  // TIMER1
    WHOLE(0x50200000, 0x00, 0x184), // PIO0
    WHOLE(0x50300000, 0x00, 0x184), // PIO1
    WHOLE(0x50400000, 0x00, 0x184), // PIO2
    {SIO + 0x04, SAFE_PINS, 1, true}, // GPIO_IN
    SIO_OUTPUTS(SIO + 0x10),          // GPIO_OUT
    SIO_OUTPUTS(SIO + 0x30),          // GPIO_OE
};

static const char flash[] = "rvbox and its files are in that flash";
static const char clocks[] = "the console and the flash need the clocks as they are";
static const char power[] = "it could reset the chip or cut its power";
static const char usb[] = "USB is the console";
static const char console_pins[] = "GPIO 0 and 1 are the console's";

static const GuardedRange guarded[] = {
    {0x14000000, 0x20000000, flash},  // its uncached views and cache maintenance
    {0x40010000, 0x40018000, clocks},
    {0x40018000, 0x40020000, power},  // PSM
    {PIN_STATUS(0), PIN_STATUS(2), console_pins},
    {0x40030000, 0x40038000, flash},  // IO_QSPI
    {PADS_BANK0, PAD(0), "the wrong voltage could damage the pins"},
    {PAD(0), PAD(2), console_pins},
    {0x40040000, 0x40048000, flash},  // PADS_QSPI
    {0x40048000, 0x40060000, clocks}, // XOSC and the PLLs
    {0x40060000, 0x40070000, "it could shut the kernel out of the bus"}, // ACCESSCTRL, BUSCTRL
    {0x400c8000, 0x400d8000, flash},  // XIP_CTRL, QMI
    {0x400d8000, 0x400e0000, power},  // WATCHDOG
    {0x400e8000, 0x400f0000, clocks}, // ROSC
    {0x40100000, 0x40108000, power},  // POWMAN
    {0x40108000, 0x40110000, clocks}, // TICKS
    {0x40120000, 0x40140000, "a write to OTP changes the chip for ever"},
    {0x50000000, 0x50100000, "DMA could overwrite the kernel"},
    {0x50100000, 0x50200000, usb},
    {0x50500000, 0x50600000, flash},  // XIP_AUX
    {SIO + 0x50, SIO + 0x5c, "the other core would run outside the sandbox"}, // its FIFO
};
// clang-format on

enum { FUNCTION_BITS = 0x1f, PAD_AT_RESET = 0x116 };

// The function that the guest last gave each pin. A pin given to UART0 is really left unconnected,
// because the guest's UART0 is a model, and a second RX pin would garble the console.
static uint8_t functions[PIN_COUNT];

static bool is_console_uart(unsigned pin, unsigned function) {
    bool has_uart1 = (pin + 4) / 8 % 2; // GPIO 4-11 and 20-27
    return (function == FUNCTION_UART || function == FUNCTION_UART_AUXILIARY) && !has_uart1;
}

static bool is_lent_function(unsigned function) {
    return (function >= FUNCTION_SPI && function <= FUNCTION_PIO2) ||
           function == FUNCTION_UART_AUXILIARY || function == FUNCTION_NONE;
}

static uint32_t after_store(uint32_t old, uint32_t value, StoreKind kind) {
    switch (kind) {
    case STORE_XOR: return old ^ value;
    case STORE_SET: return old | value;
    case STORE_CLEAR: return old & ~value;
    default: return value;
    }
}

static void set_control(PeripheralAccess *access, unsigned pin, uint32_t control) {
    unsigned function = control & FUNCTION_BITS;
    if (!is_lent_function(function)) {
        access->verdict = PERIPHERAL_REFUSED;
        access->reason =
            "a pin may be given to SPI, UART, I2C, PWM, SIO or PIO (functions 1 to 8 "
            "and 11) or to nothing (31), but not to USB, a clock, HSTX or the debugger";
        return;
    }
    functions[pin] = (uint8_t)function;
    bus_store(PIN_CONTROL(pin), 4, control | (is_console_uart(pin, function) ? FUNCTION_NONE : 0));
}

// A pin's control register is judged by the value that it would end up with, whatever the alias.
static bool serve_pin_control(PeripheralAccess *access, StoreKind kind) {
    unsigned pin = (access->address - IO_BANK0) / 8;
    if (pin >= PIN_COUNT || (access->address & ~3u) != PIN_CONTROL(pin))
        return false;
    uint32_t control;
    bus_load(PIN_CONTROL(pin), 4, &control);
    control = (control & ~FUNCTION_BITS) | functions[pin];
    if (access->store)
        set_control(access, pin, after_store(control, access->value, kind));
    else
        access->value = control >> 8 * (access->address % 4) & size_mask(access->size);
    return true;
}

// An isolated pad keeps its last state, so each pin is disconnected before its pad is reset.
static void reset(void) {
    blocks_hold_in_reset(LENT_BLOCKS);
    blocks_release(BLOCK_TIMER0); // as the boot ROM leaves it
    board_pins(0, 0);
    for (unsigned pin = 0; pin < PIN_COUNT; pin++) {
        if (!(SAFE_PINS >> pin & 1))
            continue;
        REG32(PIN_CONTROL(pin)) = functions[pin] = FUNCTION_NONE;
        REG32(PAD(pin)) = PAD_AT_RESET & ~PAD_ISOLATED;
        REG32(PAD(pin)) = PAD_AT_RESET;
    }
    for (unsigned word = 0; word < 4; word++) {
        REG32(EVENTS_ENABLED + 4 * word) = REG32(EVENTS_FORCED + 4 * word) = 0;
        REG32(EVENTS_RAW + 4 * word) = ALL;
    }
}

// The timers and PWM (0-9), PIO and the pins (15-21), SPI (31, 32), UART1, the ADC and I2C (34-37).
#define LENT_LINES (0x3ffull | 0x7full << 15 | 3ull << 31 | 0xfull << 34)

static uint64_t interrupts(void) {
    return pending_interrupts() & LENT_LINES;
}

const Chip *board_chip(void) {
    static const Chip chip = {lent,
                              COUNT_OF(lent),
                              guarded,
                              COUNT_OF(guarded),
                              .aliases_end = SIO,
                              .widens_stores = true,
                              .serve_specially = serve_pin_control,
                              .reset = reset,
                              .take_back = pins_make_inputs,
                              .interrupts = interrupts};
    return &chip;
}
