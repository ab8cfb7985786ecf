// Finding, growing and accessing a guest's memory.
#pragma once

#include "apps/vm/protection.h"

// A range of guest addresses that lies in RAM. `low` and `size` are multiples of four.
typedef struct Window {
    uint32_t low, size;
    uint8_t *bytes;
} Window;

// Cached code and windows stay valid for as long as this does not change, but see memory_fetch.
static inline uint32_t memory_stamp(const Guest *guest) {
    return guest->arena->moves + guest->memory.changes;
}

static inline bool window_holds(Window window, uint32_t address) {
    return address - window.low < window.size;
}

// The part of an extent on the address's side of its code. Empty inside the code.
static inline Window window_beside_code(const Extent *extent, uint32_t address) {
    uint32_t below = extent->code_low - extent->base, above = below + extent->code_size;
    if (address - extent->base < below)
        return (Window){extent->base, below, extent->bytes.bytes};
    if (address - extent->base < above)
        return (Window){0};
    return (Window){extent->base + above, extent->bytes.size - above, extent->bytes.bytes + above};
}

static inline Window unprotected_window(const Guest *guest, uint32_t address, bool store) {
    const Extent *end = guest->memory.extents + guest->memory.count;
    for (const Extent *extent = guest->memory.extents; extent != end; extent++) {
        if (address - extent->base >= extent->bytes.size)
            continue;
        if (!(extent->quick & (store ? REGION_WRITE : REGION_READ)))
            return (Window){0};
        if (store && extent->code_size)
            return window_beside_code(extent, address);
        return (Window){extent->base, extent->bytes.size, extent->bytes.bytes};
    }
    const Program *program = guest->program;
    Window text = {program->map->text, program->text.size & ~3u, program->text.bytes};
    return !store && guest->memory.text_in_place && window_holds(text, address) ? text
                                                                                : (Window){0};
}

// The part of a window that the guest's protection allows.
Window memory_clip_window(const Guest *guest, Window window, uint32_t address, bool store);

// Where an address can be loaded from, or stored to, with no further check. Empty if nowhere.
static inline Window memory_window(const Guest *guest, uint32_t address, bool store) {
    Window window = unprotected_window(guest, address, store);
    return protection_applies(guest) ? memory_clip_window(guest, window, address, store) : window;
}

// The quick way to an aligned access of up to four bytes, or NULL: then use guest_peek.
static inline uint8_t *memory_at(const Guest *guest, uint32_t address, bool store) {
    Window window = memory_window(guest, address, store);
    return window.size ? window.bytes + (address - window.low) : NULL;
}

// memory.c

// The region that holds an address, or NULL; and how many of a region's bytes can be used now.
const Region *memory_region(const Guest *guest, uint32_t address);
uint32_t memory_region_size(const Guest *guest, const Region *region);

// For sbrk: lets the guest use its heap up to `end`. False if the heap's region ends before that.
bool memory_open_heap(Guest *guest, uint32_t end);

// Whether a word is part of text that no extent holds yet.
bool memory_is_text_in_place(const Guest *guest, uint32_t address);

bool memory_allows(const Guest *guest, const Region *region, unsigned access);
Extent *memory_extent(const Guest *guest, uint32_t address);

// Makes an extent hold the address, and as many of the `size` bytes from it as suits. NULL if the
// arena is full.
Extent *memory_back(Guest *guest, const Region *region, uint32_t address, uint32_t size);

// The same, but only if RAM is plentiful, since the address could be served without.
void memory_back_if_cheap(Guest *guest, const Region *region, uint32_t address);

// access.c

// False if the arena is full.
bool memory_create(Guest *guest);
bool memory_copy(Guest *guest, const Guest *parent);

// An instruction's own access of 1, 2, 4 or 8 bytes, devices included. False after guest_raise or
// with guest->stop set.
bool memory_load(Guest *guest, uint32_t address, unsigned size, uint64_t *value);
bool memory_store(Guest *guest, uint32_t address, unsigned size, uint64_t value);

// The same for an access that no window serves, but that needs no device, fault or growth: one that
// is misaligned, transparent, or between instructions. False, with nothing done, for any other.
bool memory_try_load(const Guest *guest, uint32_t address, unsigned size, uint64_t *value);
bool memory_try_store(Guest *guest, uint32_t address, unsigned size, uint64_t value);

// Decodes an instruction and notes that it is cached. False if the address holds no code. It never
// allocates, but where code can be written it may narrow a window for stores.
bool memory_fetch(Guest *guest, uint32_t pc, Insn *insn);

static inline bool is_end_of_text(const Program *program, uint32_t pc) {
    return pc == program->map->text + program->text.size &&
           (program->text.size || pc == program->entry);
}

// A double needs only a word's alignment, as in RARS.
static inline uint32_t alignment_mask(unsigned size) {
    return (size - 1) & 3;
}

static inline uint32_t pc_alignment_mask(const Guest *guest) {
    return guest->program->compressed ? 1 : 3;
}
