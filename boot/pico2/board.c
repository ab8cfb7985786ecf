// Raspberry Pi's Pico 2, on core 0 of its two Hazard3 cores.
#include "kernel/board.h"
#include "kernel/cpu.h"

#include "boot/pico2/chip.h"
#include "drivers/mmio.h"
#include "drivers/pl011.h"
#include "drivers/rp2_usb.h"
#include "drivers/usb_cdc.h"
#include "kernel/console.h"
#include "kernel/cpu/hart.h"
#include "kernel/cpu/riscv.h"

#define IO_BANK0 0x40028000
#define PADS_BANK0 0x40038000
#define UART0 0x40070000
#define SIO 0xd0000000
#define GPIO_INPUT (SIO + 0x04)
#define GPIO_OUTPUT (SIO + 0x10)
#define GPIO_OUTPUT_ENABLE (SIO + 0x30)

// Two of the watchdog's scratch registers are shared with qemu/rp2350/. The chip clears them at
// power-on.
#define FROM_RUNNER 0x400d800c
#define TO_RUNNER 0x400d8010
enum { RUNNER_HOLDS_SENDER = 0x686f6c64, RUNNER_STOP = 0x73746f70 };

enum { USB_IRQ = 14, UART0_IRQ = 33, NO_IRQ_IN_PROGRESS = 0x8000 };
enum { FUNCTION_UART = 2, FUNCTION_SIO = 5, UART_TX_PIN = 0, UART_RX_PIN = 1 };
enum {
    PAD_SCHMITT = 0x02,
    PAD_PULL_UP = 0x08,
    PAD_4_MA = 0x10,
    PAD_INPUT = 0x40,
    PAD_ISOLATED = 0x100
};

#define LED_PINS (1u << 25)
// The header's pins, less the UART's: 2-22 and 26-28.
#define SAFE_PINS (0x1fffffu << 2 | 7u << 26 | LED_PINS)

static SerialPort uart = {"uart", SERIAL_DRIVER(pl011), UART0, false};
static const SerialPort usb = {"usb", SERIAL_DRIVER(usb_cdc), .holds_sender = true};
static const SerialPort *const ports[] = {&uart, &usb, NULL};

Board board = {.name = "pico2",
               .description = "Raspberry Pi Pico 2 (RP2350, Hazard3)",
               .ports = ports,
               .flash = &file_flash,
               .cpu_hz = CPU_HZ,
               .safe_pins = SAFE_PINS,
               .led_pins = LED_PINS};

const Hart board_hart = {SIO + 0x1b0, SIO + 0x1b8, {.granule = 32, .napot_only = true}};

// No pin is pulled down: that does not hold an input low on this chip (erratum E9).
static void connect_pin(unsigned pin, unsigned function, unsigned pull) {
    uintptr_t pad = PADS_BANK0 + 4 + 4 * pin;
    REG32(pad) = PAD_ISOLATED | PAD_INPUT | PAD_4_MA | PAD_SCHMITT | pull;
    REG32(IO_BANK0 + 4 + 8 * pin) = function;
    REG32(CLEAR_BITS(pad)) = PAD_ISOLATED;
}

static void pins_init(void) {
    board_pins(0, 0);
    connect_pin(UART_TX_PIN, FUNCTION_UART, 0);
    connect_pin(UART_RX_PIN, FUNCTION_UART, PAD_PULL_UP); // idle when nothing is wired to it
    for (unsigned pin = 0; pin < 32; pin++) {
        if (SAFE_PINS >> pin & 1)
            connect_pin(pin, FUNCTION_SIO, 0);
    }
}

// Hazard3's meiea shows 16 enable bits in its top half, through a window that its low bits choose.
static void enable_irq(unsigned irq) {
    CSR_SET(0xbe0, 0x10000u << irq % 16 | irq / 16);
}

void board_init(void) {
    uint32_t blocks = BLOCK_IO_BANK0 | BLOCK_PADS_BANK0 | BLOCK_UART0 | BLOCK_USB;
    blocks_hold_in_reset(blocks);
    clock_init();
    blocks_release(blocks);
    timer_init(TIMER_HZ);
    CSR_WRITE(mcountinhibit, 0);

    uart.holds_sender = REG32(FROM_RUNNER) == RUNNER_HOLDS_SENDER;
    pins_init();
    pl011_init(&uart, CPU_HZ);
    rp2_usb_init();

    CSR_WRITE(0xbe5, NO_IRQ_IN_PROGRESS); // meicontext: a restart may come from a handler
    enable_irq(UART0_IRQ);
    enable_irq(USB_IRQ);
}

void board_interrupt(void) {
    usb_cdc_serve();
    console_interrupt();
}

uint32_t board_pins(uint32_t outputs, uint32_t levels) {
    REG32(GPIO_OUTPUT) = levels & SAFE_PINS;
    REG32(GPIO_OUTPUT_ENABLE) = outputs & SAFE_PINS;
    return REG32(GPIO_INPUT) & SAFE_PINS;
}

void board_power_off(void) {
    REG32(TO_RUNNER) = RUNNER_STOP;
    // The runner looks between batches of instructions; a real chip comes back from here.
    for (uint64_t end = timer_now_us() + 5 * TIME_SLICE_US; timer_now_us() < end;)
        continue;
}
