// The native port as a WebAssembly module. board.mjs provides its imports and calls its exports.
#include "boot/native/system.h"
#include "kernel/board.h"

// NOLINTBEGIN(clang-diagnostic-unknown-attributes): the linter reads this as another target's code
#define IMPORT(name) __attribute__((import_module("board"), import_name(name)))
#define EXPORT(name) __attribute__((export_name(name)))

IMPORT("now") double import_now_ms(void);
IMPORT("wait") bool import_wait(double delay_ms, bool for_input); // a negative delay is for ever
IMPORT("read") size_t import_read(uint8_t *bytes, size_t room);
IMPORT("write") void import_write(const uint8_t *bytes, size_t size);

const char system_description[] = "WebAssembly, with no emulator";

uint64_t system_now_us(void) {
    return (uint64_t)(import_now_ms() * 1000);
}

bool system_wait(uint32_t delay_us, bool for_input) {
    return import_wait(delay_us == SYSTEM_FOREVER ? -1 : delay_us / 1000.0, for_input);
}

size_t system_read(uint8_t *bytes, size_t room) {
    return import_read(bytes, room);
}

size_t system_write(const uint8_t *bytes, size_t size) {
    import_write(bytes, size);
    return size;
}

// Like a real board, it runs for as long as its page is open.
void board_power_off(void) {
}

// Where Asyncify keeps the locals of the functions that are waiting: its two pointers, then room.
EXPORT("suspended_stack") void *suspended_stack(void) {
    static struct {
        uint8_t *next, *end;
        uint8_t bytes[256 << 10];
    } stack;
    stack.next = stack.bytes;
    stack.end = stack.bytes + sizeof stack.bytes;
    return &stack;
}

EXPORT("boot") void boot(void) {
    native_boot(NULL);
}
// NOLINTEND(clang-diagnostic-unknown-attributes)
