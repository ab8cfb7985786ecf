// How an engine's inner loop finds guest memory: it keeps two windows in registers.
#pragma once

#include "apps/vm/memory.h"
#include "apps/vm/semantics.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// For an address that neither window holds: leaves its window in guest->memory.found, and says
// what that is good for. The result goes through the Guest to keep the callers' frames small.
typedef enum { FOUND_NOTHING, FOUND_DATA, FOUND_STACK, FOUND_READ_ONLY } Found;
Found windows_search(Guest *guest, uint32_t address, bool store);

// A window holds whole words, so only a double can be partly in one.
INLINE bool window_covers(Window window, uint32_t address, bool is_double) {
    return window_holds(window, address) && (!is_double || window_holds(window, address + 4));
}

// Finds an aligned access in RAM. False if no window holds it.
INLINE bool windows_find(Guest *guest, Windows *windows, uint32_t address, bool is_double,
                         bool store, uint8_t **bytes) {
    if (LIKELY(window_covers(windows->data, address, is_double))) {
        *bytes = windows->data.bytes + (address - windows->data.low);
        return true;
    }
    if (LIKELY(window_covers(windows->stack, address, is_double))) {
        *bytes = windows->stack.bytes + (address - windows->stack.low);
        return true;
    }
    Found found = windows_search(guest, address, store);
    if (found == FOUND_NOTHING)
        return false;
    Window window = guest->memory.found;
    if (found == FOUND_DATA)
        windows->data = window;
    else if (found == FOUND_STACK)
        windows->stack = window;
    *bytes = window.bytes + (address - window.low);
    return !is_double || window_holds(window, address + 4);
}

// The same for an access of 1, 2, 4 or 8 bytes that may be misaligned, and then is not found.
INLINE bool windows_locate(Guest *guest, Windows *windows, uint32_t address, unsigned size,
                           bool store, uint8_t **bytes) {
    return LIKELY(!(address & alignment_mask(size))) &&
           windows_find(guest, windows, address, size == 8, store, bytes);
}
