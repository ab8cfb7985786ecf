// How an engine's inner loop finds guest memory: it keeps two windows in registers.
#pragma once

#include "apps/vm/memory.h"
#include "apps/vm/semantics.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// Both allow loads and stores. They must be emptied whenever memory_stamp or the privilege mode may
// have changed, and after memory_fetch.
typedef struct Windows {
    Window data, stack;
} Windows;

// An address this close above sp is taken to be on the stack.
enum { FRAME_REACH = 2048 };

// Finds the word that holds an address. False if no window does.
INLINE bool windows_find(const Guest *guest, Windows *windows, uint32_t address, bool store,
                         uint8_t **bytes) {
    if (LIKELY(window_holds(windows->data, address))) {
        *bytes = windows->data.bytes + (address - windows->data.low);
        return true;
    }
    if (LIKELY(window_holds(windows->stack, address))) {
        *bytes = windows->stack.bytes + (address - windows->stack.low);
        return true;
    }
    Window window = memory_window(guest, address, true);
    if (window.size && address - guest->x[REG_SP] < FRAME_REACH)
        windows->stack = window;
    else if (window.size)
        windows->data = window;
    else if (store || !(window = memory_window(guest, address, false)).size)
        return false;
    *bytes = window.bytes + (address - window.low);
    return true;
}

// The same for a whole access of 1, 2, 4 or 8 bytes, which must be aligned.
INLINE bool windows_locate(const Guest *guest, Windows *windows, uint32_t address, unsigned size,
                           bool store, uint8_t **bytes) {
    uint8_t *upper;
    if (UNLIKELY(address & alignment_mask(size)) ||
        !windows_find(guest, windows, address, store, bytes))
        return false;
    // A double that is not on a multiple of eight may lie in two extents.
    return size < 8 ||
           (windows_find(guest, windows, address + 4, store, &upper) && upper == *bytes + 4);
}
