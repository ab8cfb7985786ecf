// QEMU's virt machine.
#include "kernel/board.h"

#include "drivers/cfi_flash.h"
#include "drivers/mmio.h"
#include "drivers/ns16550.h"
#include "drivers/plic.h"
#include "drivers/virtio_console.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/cpu/hart.h"
#include "kernel/cpu/layout.h"

#define FINISHER 0x00100000
#define CLINT 0x02000000
#define PLIC 0x0c000000
#define UART 0x10000000
#define VIRTIO 0x10001000
#define PFLASH 0x22000000
#define DISK_FLAG 0x801ffffc // the last word of ROM

enum { FINISHER_PASS = 0x5555, TIMER_HZ = 10000000, UART_CLOCK_HZ = 3686400 };
enum { VIRTIO_SOURCE = 1, UART_SOURCE = 10, LAST_SOURCE = 52 };
enum { VIRTIO_SLOTS = 8, VIRTIO_STRIDE = 0x1000 };
enum { RAM_STEP = 4 << 20 };
enum { PFLASH_BLOCK = 256 << 10, PFLASH_BLOCKS = 128 };

static const SerialPort uart = {"uart", SERIAL_DRIVER(ns16550), UART, .holds_sender = true};
static SerialPort virtio = {"virtio", SERIAL_DRIVER(virtio_console), .holds_sender = true};
static const SerialPort *ports[3] = {&uart};

static const Flash flash = {(const uint8_t *)PFLASH, PFLASH_BLOCK, PFLASH_BLOCKS - 1,
                            cfi_flash_erase, cfi_flash_program};

Board board = {.name = "virt", .description = "QEMU virt machine", .ports = ports};

const Hart board_hart = {CLINT + 0xbff8, CLINT + 0x4000, {.granule = 4096}};

static void find_virtio_console(void) {
    for (unsigned slot = 0; slot < VIRTIO_SLOTS && !ports[1]; slot++) {
        virtio.base = VIRTIO + slot * VIRTIO_STRIDE;
        if (virtio_console_init(&virtio)) {
            plic_enable(PLIC, VIRTIO_SOURCE + slot);
            ports[1] = &virtio;
        }
    }
}

static void read_word_below(uintptr_t end) {
    (void)REG32(end - 4);
}

// QEMU has 128 MiB unless it is told otherwise.
static uint32_t absent_ram(void) {
    uintptr_t end = (uintptr_t)ram_end;
    while (!cpu_try(end, read_word_below))
        end -= RAM_STEP;
    return (uintptr_t)ram_end - end;
}

// Without a disk file the flash is still there, full of zeros. qemu/virt.sh says when it has given
// one; under bare QEMU the last block, which stays erased, shows it.
static bool has_disk(void) {
    return REG32(DISK_FLAG) || REG32(PFLASH + flash.block_count * PFLASH_BLOCK);
}

void board_init(void) {
    board.absent_ram = absent_ram();
    timer_init(TIMER_HZ);
    plic_init(PLIC, LAST_SOURCE);
    plic_enable(PLIC, UART_SOURCE);
    ns16550_init(&uart, UART_CLOCK_HZ);
    find_virtio_console();
    if (has_disk())
        board.flash = &flash;
}

static void serve_ports(void) {
    if (ports[1])
        virtio_console_acknowledge(&virtio);
    console_interrupt();
}

void board_interrupt(void) {
    plic_serve(PLIC, serve_ports);
}

uint32_t board_pins(uint32_t outputs, uint32_t levels) {
    (void)outputs;
    (void)levels;
    return 0;
}

// Newer QEMUs stop a moment after the write.
void board_power_off(void) {
    REG32(FINISHER) = FINISHER_PASS;
    for (;;)
        cpu_idle(UINT64_MAX);
}
