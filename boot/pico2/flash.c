// Files in the flash that the firmware runs from, written by the boot ROM's routines. They start
// past the firmware's MiB, so flashing keeps them, and leave the last sector to the ROM (erratum
// E10).
#include "boot/pico2/chip.h"
#include "drivers/mmio.h"
#include "kernel/cpu.h"

#include <string.h>
#include <sys/param.h>

#define XIP 0x10000000
#define QSPI_PADS 0x40040004
#define XIP_READ_MODE 0x400d000c // QMI window 0: timing, read format, read command

enum { FILES_START = 1 << 20, FLASH_BYTES = 4 << 20, SECTOR = 4096, PAGE = 256 };
enum { PAD_COUNT = 6, READ_MODE_WORDS = 3, SECTOR_ERASE = 0x20 };

typedef void RomRoutine(uint32_t, uint32_t, uint32_t, uint32_t);

typedef struct Operation {
    void (*connect)(void), (*leave_xip)(void), (*flush_cache)(void);
    RomRoutine *work;
    uint32_t arguments[4];
} Operation;

// The flash cannot be read meanwhile, so this lies in RAM and calls only the ROM. The ROM leaves a
// slow read mode behind; the one that it found at boot is put back.
__attribute__((section(".ram_code"), noinline)) static void
without_xip(const Operation *operation) {
    uint32_t pads[PAD_COUNT], read_mode[READ_MODE_WORDS];
    for (unsigned i = 0; i < PAD_COUNT; i++)
        pads[i] = REG32(QSPI_PADS + 4 * i);
    for (unsigned i = 0; i < READ_MODE_WORDS; i++)
        read_mode[i] = REG32(XIP_READ_MODE + 4 * i);

    const uint32_t *arguments = operation->arguments;
    operation->connect();
    operation->leave_xip();
    operation->work(arguments[0], arguments[1], arguments[2], arguments[3]);
    operation->flush_cache();

    for (unsigned i = 0; i < PAD_COUNT; i++)
        REG32(QSPI_PADS + 4 * i) = pads[i];
    for (unsigned i = 0; i < READ_MODE_WORDS; i++)
        REG32(XIP_READ_MODE + 4 * i) = read_mode[i];
    (void)REG32(XIP_READ_MODE); // the writes have landed before the next fetch from flash
}

static void perform(const char code[2], uint32_t offset, uint32_t b, uint32_t c, uint32_t d) {
    Operation operation = {rom_routine("IF"),
                           rom_routine("EX"),
                           rom_routine("FC"),
                           rom_routine(code),
                           {FILES_START + offset, b, c, d}};
    bool were_on = cpu_disable_interrupts();
    without_xip(&operation);
    cpu_restore_interrupts(were_on);
}

// The ROM reports no failure, so the result is read back.
static bool erase(const Flash *flash, uint32_t block) {
    const uint8_t *bytes = flash->bytes + block * SECTOR;
    perform("RE", block * SECTOR, SECTOR, SECTOR, SECTOR_ERASE);
    return bytes[0] == 0xff && !memcmp(bytes, bytes + 1, SECTOR - 1);
}

// The ROM writes whole pages; a byte of 0xff leaves what is there.
static bool program(const Flash *flash, uint32_t offset, const void *bytes, size_t size) {
    for (size_t done = 0, part; done < size; done += part) {
        uint8_t page[PAGE];
        uint32_t skipped = (offset + done) % PAGE;
        part = MIN(size - done, PAGE - skipped);
        memset(page, 0xff, PAGE);
        memcpy(page + skipped, (const uint8_t *)bytes + done, part);
        perform("RP", offset + done - skipped, (uintptr_t)page, PAGE, 0);
    }
    return !memcmp(flash->bytes + offset, bytes, size);
}

const Flash file_flash = {(const uint8_t *)XIP + FILES_START, SECTOR,
                          (FLASH_BYTES - FILES_START) / SECTOR - 1, erase, program};
