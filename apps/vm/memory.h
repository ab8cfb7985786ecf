// Finding, growing and accessing a guest's memory.
#pragma once

#include "apps/vm/platform.h"

// A range of guest addresses that lies in RAM. `low` and `size` are multiples of four.
typedef struct Window {
    uint32_t low, size;
    uint8_t *bytes;
} Window;

// Not a power of two, so that regions do not start on the same mark.
enum { CODE_MARK_BYTES = BY_RAM(48, 1536, 6144) };

// Cached code and windows stay valid for as long as this does not change, but see memory_fetch.
static inline uint32_t memory_stamp(const Guest *guest) {
    return guest->arena->moves + guest->memory.changes;
}

static inline bool window_holds(Window window, uint32_t address) {
    return address - window.low < window.size;
}

// A machine may keep its low memory from U-mode.
static inline uint32_t memory_floor(const Guest *guest) {
    return guest->csr.user_mode ? platform_of(guest)->user_floor : 0;
}

// Where an address can be loaded from, or stored to, with no further check. Empty if nowhere.
static inline Window memory_window(const Guest *guest, uint32_t address, bool store) {
    if (address < memory_floor(guest))
        return (Window){0};
    const Extent *end = guest->memory.extents + guest->memory.count;
    for (const Extent *extent = guest->memory.extents; extent != end; extent++) {
        if (address - extent->base >= extent->bytes.size)
            continue;
        if (store && address < extent->plain_from)
            return (Window){0};
        uint32_t skip = store && extent->plain_from ? extent->plain_from - extent->base : 0;
        return (Window){extent->base + skip, extent->bytes.size - skip, extent->bytes.bytes + skip};
    }
    const Program *program = guest->program;
    Window text = {program->map->text, program->text.size & ~3u, program->text.bytes};
    return !store && guest->memory.text_in_place && window_holds(text, address) ? text
                                                                                : (Window){0};
}

// The quick way to an aligned access of up to four bytes, or NULL: then use guest_peek.
static inline uint8_t *memory_at(const Guest *guest, uint32_t address, bool store) {
    Window window = memory_window(guest, address, store);
    return window.size ? window.bytes + (address - window.low) : NULL;
}

// NULL outside the map.
static inline const Region *memory_region(const Guest *guest, uint32_t address) {
    return map_region_at(guest->program->map, address);
}

// memory.c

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
