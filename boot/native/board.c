// The native board: the firmware as an ordinary program. Its RAM is an array, its serial port is a
// pair of byte streams, and its flash is a file laid out like a disk of `virt`.
#include "kernel/board.h"

#include "apps/ui/prompt/prompt.h"
#include "boot/native/system.h"

#include <string.h>

enum { BLOCK_BYTES = 256 << 10 };

static uint8_t *disk_bytes;

static bool erase(const Flash *flash, uint32_t block) {
    memset(disk_bytes + (size_t)block * flash->block_size, 0xff, flash->block_size);
    return true;
}

static bool program(const Flash *flash, uint32_t offset, const void *bytes, size_t size) {
    (void)flash;
    memcpy(disk_bytes + offset, bytes, size);
    return true;
}

// As on virt, the last block is never used.
static Flash flash = {NULL, BLOCK_BYTES, NATIVE_DISK_BYTES / BLOCK_BYTES - 1, erase, program};

Board board = {.name = "native",
               .description = system_description,
               .ports = (const SerialPort *const[]){&native_port, NULL}};

void native_boot(uint8_t *disk) {
    flash.bytes = disk_bytes = disk;
    board.flash = disk ? &flash : NULL;
    shell_main();
}

// The system gives a page real memory only when it is first touched.
void board_free_memory(uint8_t **start, uint8_t **end) {
    static _Alignas(4096) uint8_t ram[BOARD_RAM_KIB << 10];
    *start = ram;
    *end = ram + sizeof ram;
}

size_t board_stack_peak(void) {
    return 0;
}

size_t board_stack_size(void) {
    return 0;
}

uint32_t board_pins(uint32_t outputs, uint32_t levels) {
    (void)outputs, (void)levels;
    return 0;
}
