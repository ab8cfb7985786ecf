// SiFive's HiFive1 Rev B, and QEMU's model of it.
#include "kernel/board.h"

#include "boot/hifive1/clock.h"
#include "drivers/mmio.h"
#include "drivers/plic.h"
#include "drivers/sifive_uart.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/cpu/hart.h"
#include "kernel/cpu/layout.h"

#define PLIC 0x0c000000
#define GPIO 0x10012000
#define UART0 0x10013000
#define FLASH_IS_MAPPED (QSPI0 + 0x60)

enum { SEMIHOST_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };
enum { QEMU_PAGE = 4096 };
enum { UART0_SOURCE = 3, LAST_SOURCE = 52 };
enum {
    GPIO_INPUT = GPIO + 0x00,
    GPIO_INPUT_ENABLE = GPIO + 0x04,
    GPIO_OUTPUT_ENABLE = GPIO + 0x08,
    GPIO_OUTPUT = GPIO + 0x0c,
    GPIO_PULL_UP = GPIO + 0x10,
    GPIO_FUNCTION_ENABLE = GPIO + 0x38,
    GPIO_FUNCTION_SELECT = GPIO + 0x3c,
    GPIO_INVERT = GPIO + 0x40,
};

#define UART0_PINS (1u << 16 | 1u << 17)
#define LED_PINS (1u << 19 | 1u << 21 | 1u << 22)
// The header's pins, less the UART's and the SPI lines to the wireless module (3-5, 9 and 10).
#define SAFE_PINS (7u << 0 | 7u << 11 | 0x3fu << 18)

static const SerialPort real_uart = {"uart", SERIAL_DRIVER(sifive_uart), UART0, false};
static const SerialPort emulated_uart = {"uart", SERIAL_DRIVER(sifive_uart), UART0, true};
static const SerialPort *const real_ports[] = {&real_uart, NULL};
static const SerialPort *const emulated_ports[] = {&emulated_uart, NULL};

Board board = {.name = "hifive1",
               .description = "SiFive HiFive1 Rev B (FE310-G002)",
               .ports = real_ports,
               .cpu_hz = CPU_HZ,
               .safe_pins = SAFE_PINS,
               .led_pins = LED_PINS};

const Hart board_hart = {MTIME, MTIMECMP, {.granule = 8}};

// The chip could not be running this code with its flash unmapped. QEMU has no flash controller.
static bool is_emulated(void) {
    return !(REG32(FLASH_IS_MAPPED) & 1);
}

static void pins_init(void) {
    REG32(GPIO_OUTPUT_ENABLE) &= ~SAFE_PINS;
    REG32(GPIO_PULL_UP) &= ~SAFE_PINS;
    REG32(GPIO_INVERT) = LED_PINS; // they light when low
    REG32(GPIO_INPUT_ENABLE) |= SAFE_PINS;
    REG32(GPIO_FUNCTION_SELECT) &= ~UART0_PINS;
    REG32(GPIO_FUNCTION_ENABLE) = (REG32(GPIO_FUNCTION_ENABLE) & ~SAFE_PINS) | UART0_PINS;
}

void board_init(void) {
    clock_init();
    timer_init(is_emulated() ? clock_emulated_timer_hz() : BOARD_TIMER_HZ);
    if (is_emulated()) {
        board.description = "SiFive HiFive1 Rev B (FE310-G002), emulated";
        board.ports = emulated_ports;
        board.cpu_hz = 0;
        // QEMU checks in software each access to a page that PMP splits.
        board.slow_below = bss_end + -(uintptr_t)bss_end % QEMU_PAGE;
    }
    plic_init(PLIC, LAST_SOURCE);
    plic_enable(PLIC, UART0_SOURCE);
    sifive_uart_init(board.ports[0], CPU_HZ);
    pins_init();
}

void board_interrupt(void) {
    plic_serve(PLIC, console_interrupt);
}

static void set_safe_bits(uintptr_t address, uint32_t bits) {
    REG32(address) = (REG32(address) & ~SAFE_PINS) | (bits & SAFE_PINS);
}

uint32_t board_pins(uint32_t outputs, uint32_t levels) {
    set_safe_bits(GPIO_OUTPUT, levels);
    set_safe_bits(GPIO_OUTPUT_ENABLE, outputs);
    return (REG32(GPIO_INPUT) ^ (outputs & LED_PINS)) & SAFE_PINS;
}

// Traps if QEMU was started without semihosting. The three instructions must not cross a page.
static void semihost_exit(uintptr_t reason) {
    __asm__ volatile("mv a1, %0; li a0, %1\n"
                     ".balign 16; .option push; .option norvc\n"
                     "slli zero, zero, 0x1f; ebreak; srai zero, zero, 7\n"
                     ".option pop" ::"r"(reason),
                     "i"(SEMIHOST_EXIT)
                     : "a0", "a1");
}

void board_power_off(void) {
    if (!is_emulated())
        return;
    bool were_on = cpu_disable_interrupts();
    cpu_try(APPLICATION_EXIT, semihost_exit);
    cpu_restore_interrupts(were_on);
}
