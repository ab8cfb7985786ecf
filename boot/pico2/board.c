// Raspberry Pi's Pico 2, on core 0 of its two Hazard3 cores.
#include "kernel/board.h"
#include "kernel/cpu.h"

#include "boot/pico2/chip.h"
#include "boot/pico2/pins.h"
#include "drivers/mmio.h"
#include "drivers/pl011.h"
#include "drivers/rp2_usb.h"
#include "drivers/usb_cdc.h"
#include "kernel/console.h"
#include "kernel/cpu/hart.h"
#include "kernel/cpu/riscv.h"

#define UART0 0x40070000

// Two of the watchdog's scratch registers are shared with qemu/rp2350/. The chip clears them at
// power-on.
#define FROM_RUNNER 0x400d800c
#define TO_RUNNER 0x400d8010
enum { RUNNER_HOLDS_SENDER = 0x686f6c64, RUNNER_STOP = 0x73746f70 };

enum { USB_IRQ = 14, UART0_IRQ = 33, NO_IRQ_IN_PROGRESS = 0x8000 };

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

// Hazard3's meiea shows 16 enable bits in its top half, through a window that its low bits choose.
static void enable_irq(unsigned irq) {
    CSR_SET(0xbe0, 0x10000u << irq % 16 | irq / 16);
}

// meipa has the same kind of window.
uint64_t pending_interrupts(void) {
    uint64_t lines = 0;
    for (uint32_t window = 0, shown; window < 3; window++) {
        __asm__ volatile("csrrs %0, 0xbe1, %1" : "=r"(shown) : "r"(window));
        lines |= (uint64_t)(shown >> 16) << 16 * window;
    }
    return lines;
}

void board_init(void) {
    uint32_t blocks = BLOCK_IO_BANK0 | BLOCK_PADS_BANK0 | BLOCK_UART0 | BLOCK_USB;
    blocks_hold_in_reset(blocks |
                         LENT_BLOCKS); // after a restart, a guest may have left them running
    clock_init();
    blocks_release(blocks);
    timer_init(TIMER_HZ);
    CSR_WRITE(mcountinhibit, 0);

    uart.holds_sender = REG32(FROM_RUNNER) == RUNNER_HOLDS_SENDER;
    pins_init();
    pl011_init(&uart, CPU_HZ);
    usb_cdc_init(rom_chip_id(), rom_reboot);
    rp2_usb_init();

    CSR_WRITE(0xbe5, NO_IRQ_IN_PROGRESS); // meicontext: a restart may come from a handler
    enable_irq(UART0_IRQ);
    enable_irq(USB_IRQ);
}

void board_interrupt(void) {
    usb_cdc_serve();
    console_interrupt();
}

void board_power_off(void) {
    REG32(TO_RUNNER) = RUNNER_STOP;
    // The runner looks between batches of instructions; a real chip comes back from here.
    for (uint64_t end = timer_now_us() + 5 * TIME_SLICE_US; timer_now_us() < end;)
        continue;
}
