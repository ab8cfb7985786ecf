// The shadow: one byte for each word of the stack and the heap. Its low four bits tell which of the
// word's bytes have been written. On the heap, its high four mark bytes that are known to lie in a
// block that is in use; a byte without that mark has to be looked up in the table of blocks.
#pragma once

#include "apps/vm/guest.h"

enum { SHADOW_WRITTEN = 0x01, SHADOW_IN_USE = 0x10 }; // for a word's first byte

typedef struct Shadow {
    Buffer stack;                    // counted down from `stack_top`
    Buffer heap;                     // counted up from `heap_base`
    uint32_t stack_floor, stack_end; // the region; both 0 if the stack is not checked
    uint32_t stack_top;
    uint32_t heap_base, heap_break, heap_end;
    uint32_t unchecked_below; // static data, for which there is no check
} Shadow;

// `midway`: the program has been running, so nothing above sp or below the break is checked.
void shadow_begin(Shadow *shadow, const Guest *guest, bool midway);
void shadow_forget_stack(Shadow *shadow);

// Sets or clears some of the SHADOW_ bits for a range. Setting gives false when RAM runs out.
bool shadow_set(Shadow *shadow, Arena *arena, uint32_t from, uint32_t to, unsigned bits);
void shadow_clear(Shadow *shadow, uint32_t from, uint32_t to);

bool shadow_any_written(const Shadow *shadow, uint32_t address, uint32_t size);

static inline bool shadow_on_stack(const Shadow *shadow, uint32_t address) {
    return address - shadow->stack_floor < shadow->stack_end - shadow->stack_floor;
}

static inline uint32_t shadow_stack_index(const Shadow *shadow, uint32_t address) {
    return (shadow->stack_top - 1 - address) / 4;
}

static inline uint32_t shadow_heap_index(const Shadow *shadow, uint32_t address) {
    return (address - shadow->heap_base) / 4;
}
