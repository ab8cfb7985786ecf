// Finding, growing and accessing a guest's memory.
#pragma once

#include "apps/vm/protection.h"

// Cached code and windows stay valid for as long as this does not change. The exception is that
// memory_fetch may narrow a window for stores.
static inline uint32_t memory_stamp(const Guest *guest) {
    return guest->arena->moves + guest->memory.changes;
}

static inline bool window_holds(Window window, uint32_t address) {
    return address - window.low < window.size;
}

// A guess at whether an address is on the stack.
static inline bool memory_is_near_sp(const Guest *guest, uint32_t address) {
    return address - guest->x[REG_SP] + 256 < 4096;
}

// The extent that holds an address, or NULL.
static inline Extent *memory_extent(const Guest *guest, uint32_t address) {
    const Extent *end = guest->memory.extents + guest->memory.count;
    for (const Extent *extent = guest->memory.extents; extent != end; extent++)
        if (address - extent->base < extent->bytes.size)
            return (Extent *)extent;
    return NULL;
}

// Where an address can be loaded from, or stored to, with no further check. Empty if nowhere.
Window memory_window(const Guest *guest, uint32_t address, bool store);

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

// Whether memory_load and memory_store would only pass this access on to a device.
bool memory_is_device(const Guest *guest, uint32_t address, unsigned size);

// What a load from a device would give, if the device has said so (device_expect_same); or NULL.
static inline const uint32_t *memory_polled(const Guest *guest, uint32_t address, unsigned size) {
    unsigned slot = address / 4 % LIMIT_POLLED_REGISTERS;
    const struct Poll *poll = &guest->polls.each[slot];
    bool holds = poll->address == address && poll->size == size && guest->polls.valid >> slot & 1 &&
                 (uint32_t)guest->instructions - poll->read_at < DEVICE_SAME_STEPS;
    return holds ? &poll->value : NULL;
}

// device_load and device_store, for every engine. Ask memory_polled before the first.
static inline bool memory_load_device(Guest *guest, uint32_t address, unsigned size,
                                      uint32_t *value) {
    Polls *polls = &guest->polls;
    unsigned slot = address / 4 % LIMIT_POLLED_REGISTERS;
    polls->stays = false;
    bool done = device_load(guest, address, size, value);
    if (done && polls->stays) {
        polls->each[slot] = (struct Poll){address, *value, (uint32_t)guest->instructions, size};
        polls->valid |= 1u << slot;
    } else {
        polls->valid = 0;
    }
    return done;
}

static inline bool memory_store_device(Guest *guest, uint32_t address, unsigned size,
                                       uint32_t value) {
    guest->polls.valid = 0;
    return device_store(guest, address, size, value & UINT32_MAX >> (32 - 8 * size));
}

// fetch.c

// False if the arena is full.
bool memory_create_marks(Guest *guest);

// Whether writing these bytes of an extent could change an instruction that was fetched.
bool memory_may_be_cached(const Guest *guest, const Extent *extent, uint32_t address,
                          uint32_t size);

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
