// The FE310-G002's registers that a guest of the hifive1 machine may use. Addresses and interrupt
// numbers are those of freedom-e-sdk's board package, sifive-hifive1-revb.
//
// A peripheral reaches a pin only through that pin's bits in the GPIO block, and the flash has pins
// of its own. So everything but GPIO is lent whole or not at all.
#include "boot/hifive1/clock.h"
#include "boot/hifive1/pins.h"
#include "drivers/mmio.h"
#include "kernel/cpu/chip.h"
#include "kernel/lib/bytes.h"

#define RTC 0x10000040
#define I2C 0x10016000
#define UART1 0x10023000
#define SPI(n) (0x10014000 + 0x10000 * (n)) // 0 is the flash's
#define PWM(n) (0x10015000 + 0x10000 * (n))

#define LENT_PINS (~(UART0_PINS | WIRELESS_SELECT_PIN | WIRELESS_READY_PIN))
#define WHOLE(base, last)                                                                          \
    { (base), UINT32_MAX, (last) / 4 + 1, false }
#define PIN_EVENT(base)                                                                            \
    {(base), LENT_PINS, 1, false}, {                                                               \
        (base) + 4, LENT_PINS, 1, true                                                             \
    }
#define GPIO_ROWS                                                                                  \
    {GPIO_INPUT, LENT_PINS, 6, false}, PIN_EVENT(GPIO_ON_RISE), PIN_EVENT(GPIO_ON_FALL),           \
        PIN_EVENT(GPIO_ON_HIGH), PIN_EVENT(GPIO_ON_LOW), {                                         \
        GPIO_FUNCTION_ENABLE, LENT_PINS, 3, false                                                  \
    }

// clang-format off
static const LentRegisters lent[] = {
    WHOLE(RTC, 0x20), GPIO_ROWS, WHOLE(PWM(0), 0x2c), WHOLE(I2C, 0x10), WHOLE(UART1, 0x18),
    WHOLE(SPI(1), 0x74), WHOLE(PWM(1), 0x2c), WHOLE(SPI(2), 0x74), WHOLE(PWM(2), 0x2c),
};

// QEMU has no others, so there the machine's models serve.
static const LentRegisters lent_when_emulated[] = {GPIO_ROWS, WHOLE(UART1, 0x18)};

static const char clocks[] = "the console and the flash need the clocks as they are";

static const GuardedRange guarded[] = {
    {0x10000000, RTC, "the watchdog could reset the chip"},
    {0x10000070, 0x10000080, clocks}, // the low-frequency clock
    {0x10000100, 0x10001000, "it could put the chip to sleep"},
    {0x10008000, 0x10010000, clocks}, // PRCI
    {0x10010000, 0x10011000, "a write to OTP changes the chip for ever"},
    {SPI(0), SPI(0) + 0x1000, "rvbox runs from that flash"},
};
// clang-format on

enum { UART_RX_DATA = 0x04, UART_ENABLED = 0x10, UART_PENDING = 0x14 };
enum { SPI_RX_DATA = 0x4c, SPI_ENABLED = 0x70, SPI_PENDING = 0x74 };
enum { I2C_CONTROL = 0x08, I2C_STATUS = 0x10, I2C_INTERRUPT_ON = 0x40 };
enum { FIFO_DEPTH = 8, COMPARE_PENDING_SHIFT = 28 };
enum { RTC_LINE = 2, UART1_LINE = 4, SPI_LINES = 5, PIN_LINES = 8, PWM_LINES = 40, I2C_LINE = 52 };

typedef struct ResetValue {
    uint8_t offset;
    uint32_t value;
} ResetValue;

// The chip has no reset line for one block, so the registers that matter are written instead.
static const ResetValue rtc_reset[] = {{0x00, 0}, {0x08, 0}, {0x0c, 0}, {0x20, UINT32_MAX}};
static const ResetValue uart_reset[] = {{0x08, 0}, {0x0c, 0}, {UART_ENABLED, 0}};
static const ResetValue i2c_reset[] = {{I2C_CONTROL, 0}, {0x00, 0xff}, {0x04, 0xff}};
static const ResetValue pwm_reset[] = {{0x00, 0}, {0x08, 0}};
static const ResetValue spi_reset[] = {
    {0x00, 3}, {0x04, 0},       {0x10, 0}, {0x14, UINT32_MAX}, {0x18, 0},       {0x28, 0x10001},
    {0x2c, 1}, {0x40, 0x80000}, {0x50, 0}, {0x54, 0},          {SPI_ENABLED, 0}};

#define RESET_BLOCK(base, values) reset_block(base, values, COUNT_OF(values))
static void reset_block(uintptr_t base, const ResetValue *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        REG32(base + values[i].offset) = values[i].value;
}

static void empty_fifo(uintptr_t data) {
    for (unsigned i = 0; i < FIFO_DEPTH; i++)
        (void)REG32(data);
}

static void reset_pins_and_uart(void) {
    REG32(GPIO_FUNCTION_ENABLE) &= ~LENT_PINS;
    for (uintptr_t address = GPIO_INPUT_ENABLE; address <= GPIO_INVERT; address += 4) {
        bool is_pending = address > GPIO_ON_RISE && address < GPIO_FUNCTION_ENABLE && address & 4;
        REG32(address) = is_pending ? LENT_PINS : REG32(address) & ~LENT_PINS;
    }
    RESET_BLOCK(UART1, uart_reset);
    empty_fifo(UART1 + UART_RX_DATA);
}

static void reset_all(void) {
    reset_pins_and_uart();
    RESET_BLOCK(RTC, rtc_reset);
    RESET_BLOCK(I2C, i2c_reset);
    for (unsigned n = 0; n <= 2; n++)
        RESET_BLOCK(PWM(n), pwm_reset);
    for (unsigned n = 1; n <= 2; n++) {
        RESET_BLOCK(SPI(n), spi_reset);
        empty_fifo(SPI(n) + SPI_RX_DATA);
    }
}

static uint64_t line_if(uint32_t raised, unsigned line) {
    return raised ? 1ull << line : 0;
}

// The PLIC's pending bits stay set until they are claimed, so levels come from the blocks
// themselves.
static uint64_t pin_and_uart_interrupts(void) {
    uint32_t pins = 0;
    for (uintptr_t enable = GPIO_ON_RISE; enable <= GPIO_ON_LOW; enable += 8)
        pins |= REG32(enable) & REG32(enable + 4);
    return (uint64_t)(pins & LENT_PINS) << PIN_LINES |
           line_if(REG32(UART1 + UART_ENABLED) & REG32(UART1 + UART_PENDING), UART1_LINE);
}

static uint64_t all_interrupts(void) {
    uint64_t lines = pin_and_uart_interrupts();
    lines |= line_if(REG32(RTC) >> COMPARE_PENDING_SHIFT & 1, RTC_LINE);
    if (REG32(I2C + I2C_CONTROL) & I2C_INTERRUPT_ON)
        lines |= line_if(REG32(I2C + I2C_STATUS) & 1, I2C_LINE);
    for (unsigned n = 0; n <= 2; n++)
        lines |= (uint64_t)(REG32(PWM(n)) >> COMPARE_PENDING_SHIFT) << (PWM_LINES + 4 * n);
    for (unsigned n = 1; n <= 2; n++)
        lines |= line_if(REG32(SPI(n) + SPI_ENABLED) & REG32(SPI(n) + SPI_PENDING), SPI_LINES + n);
    return lines;
}

const Chip *board_chip(void) {
    static const Chip real = {lent,
                              COUNT_OF(lent),
                              guarded,
                              COUNT_OF(guarded),
                              .reset = reset_all,
                              .take_back = pins_init,
                              .interrupts = all_interrupts};
    static const Chip emulated = {lent_when_emulated,
                                  COUNT_OF(lent_when_emulated),
                                  guarded,
                                  COUNT_OF(guarded),
                                  .reset = reset_pins_and_uart,
                                  .take_back = pins_init,
                                  .interrupts = pin_and_uart_interrupts};
    return is_emulated() ? &emulated : &real;
}
