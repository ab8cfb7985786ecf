// Erases and programs the flash of cfi_flash.h.
#include "drivers/cfi_flash.h"

#include "drivers/mmio.h"

#include <string.h>
#include <sys/param.h>

enum {
    ERASE = 0x20,
    WRITE_WORD = 0x40,
    CLEAR_STATUS = 0x50,
    CONFIRM = 0xd0,
    WRITE_BUFFER = 0xe8,
    READ_ARRAY = 0xff
};
enum { STATUS_READY = 0x80, STATUS_ERRORS = 0x3a };

#define BOTH_CHIPS(value) ((value)*0x10001u)
#define BUFFER_BYTES 4096

// Gives the last word of the command in progress, waits for it and goes back to reading.
static bool finish(uintptr_t address, uint32_t last_word) {
    REG32(address) = last_word;
    mmio_wait_for(address, BOTH_CHIPS(STATUS_READY));
    bool failed = REG32(address) & BOTH_CHIPS(STATUS_ERRORS);
    if (failed)
        REG32(address) = BOTH_CHIPS(CLEAR_STATUS);
    REG32(address) = BOTH_CHIPS(READ_ARRAY);
    mmio_fence();
    return !failed;
}

bool cfi_flash_erase(const Flash *flash, uint32_t block) {
    uintptr_t address = (uintptr_t)flash->bytes + block * flash->block_size;
    REG32(address) = BOTH_CHIPS(ERASE);
    return finish(address, BOTH_CHIPS(CONFIRM));
}

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, 4);
    return word;
}

static bool program_buffer(uintptr_t address, const uint8_t *bytes, size_t size) {
    if (size == 4) { // QEMU 10 rejects a buffer of one word
        REG32(address) = BOTH_CHIPS(WRITE_WORD);
        return finish(address, word_at(bytes));
    }
    REG32(address) = BOTH_CHIPS(WRITE_BUFFER);
    mmio_wait_for(address, BOTH_CHIPS(STATUS_READY));
    REG32(address) = BOTH_CHIPS(size / 4 - 1);
    for (size_t done = 0; done < size; done += 4)
        REG32(address + done) = word_at(bytes + done);
    return finish(address, BOTH_CHIPS(CONFIRM));
}

bool cfi_flash_program(const Flash *flash, uint32_t offset, const void *bytes, size_t size) {
    for (size_t done = 0, part; done < size; done += part) {
        part = MIN(size - done, BUFFER_BYTES - (offset + done) % BUFFER_BYTES);
        if (!program_buffer((uintptr_t)flash->bytes + offset + done, (const uint8_t *)bytes + done,
                            part))
            return false;
    }
    return true;
}
