// SiFive's HiFive1 Rev B, and QEMU's model of it.
#include "kernel/board.h"

#include "boot/hifive1/clock.h"
#include "boot/hifive1/pins.h"
#include "drivers/plic.h"
#include "drivers/sifive_uart.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/cpu/hart.h"
#include "kernel/cpu/layout.h"

#define PLIC 0x0c000000
#define UART0 0x10013000

enum { SEMIHOST_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };
enum { QEMU_PAGE = 4096 };
enum { UART0_SOURCE = 3, LAST_SOURCE = 52 };

// Not constant, so that they lie in RAM: every byte that comes or goes reads them, and loads from
// the flash are not cached.
static SerialPort uart = {"uart", SERIAL_DRIVER(sifive_uart), UART0, false};
static const SerialPort *ports[] = {&uart, NULL};

Board board = {.name = "hifive1",
               .description = "SiFive HiFive1 Rev B (FE310-G002)",
               .ports = ports,
               .cpu_hz = CPU_HZ,
               .safe_pins = SAFE_PINS,
               .led_pins = LED_PINS};

const Hart board_hart = {MTIME, MTIMECMP, {.granule = 8}};

void board_init(void) {
    clock_init();
    timer_init(is_emulated() ? clock_emulated_timer_hz() : BOARD_TIMER_HZ);
    if (is_emulated()) {
        board.description = "SiFive HiFive1 Rev B (FE310-G002), emulated";
        uart.holds_sender = true;
        board.cpu_hz = 0;
        // QEMU checks in software each access to a page that PMP splits.
        board.slow_below = bss_end + -(uintptr_t)bss_end % QEMU_PAGE;
    }
    plic_init(PLIC, LAST_SOURCE);
    plic_enable(PLIC, UART0_SOURCE);
    sifive_uart_init(&uart, CPU_HZ);
    pins_init();
}

void board_interrupt(void) {
    plic_serve(PLIC, console_interrupt);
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
    // Newer QEMUs send what is in the UART's FIFO a moment later.
    for (uint64_t sent = timer_now_us() + TIME_SLICE_US; timer_now_us() < sent;)
        cpu_idle(sent);
    cpu_try(APPLICATION_EXIT, semihost_exit);
    cpu_restore_interrupts(were_on);
}
