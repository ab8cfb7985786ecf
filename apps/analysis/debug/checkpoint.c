// Saves and restores all of a guest. A checkpoint is a Saved, then the open calls, the devices'
// state and the memory.
#include "apps/analysis/debug/leap.h"
#include "apps/machines/devices/devices.h"
#include "apps/machines/services/services.h"
#include "apps/vm/calls.h"
#include "apps/vm/snapshot.h"

#include <string.h>

enum { SHARE_OF_FREE_RAM = 4 }; // one part in so many, at most

typedef struct Saved {
    uint32_t x[32], pc;
    uint64_t f[32], instructions, stall_cycles;
    Csrs csr;
    ServiceState services;
    Calls calls;
    uint32_t devices_size; // 0 if there were none yet
} Saved;

static size_t calls_size(const Calls *calls) {
    return calls_known(calls) * sizeof(Call);
}

static size_t devices_size(const Guest *guest) {
    return guest->devices ? devices_state_size(guest) : 0;
}

size_t checkpoint_size(const Guest *guest) {
    return sizeof(Saved) + calls_size(&guest->calls) + devices_size(guest) +
           memory_saved_size(guest);
}

bool checkpoint_save(Buffer *checkpoint, const Guest *guest, size_t extra_capacity) {
    size_t size = (checkpoint_size(guest) + 7) & ~(size_t)7, capacity = size + extra_capacity;
    if (!BOARD_HAS_CHECKPOINTS || size > LIMIT_CHECKPOINT_BYTES) {
        buffer_free(guest->arena, checkpoint);
        return false;
    }
    if (capacity > checkpoint->capacity)
        buffer_free(guest->arena, checkpoint);
    checkpoint->spare = true;
    checkpoint->size = 0;
    if (capacity > checkpoint->capacity &&
        (capacity > arena_room(guest->arena) / SHARE_OF_FREE_RAM ||
         !buffer_reserve(guest->arena, checkpoint, capacity)))
        return false;
    checkpoint->size = (uint32_t)size;
    Saved *saved = (Saved *)checkpoint->bytes;
    *saved = (Saved){.pc = guest->pc,
                     .instructions = guest->instructions,
                     .stall_cycles = guest->stall_cycles,
                     .csr = guest->csr,
                     .services = guest->services->state,
                     .calls = guest->calls,
                     .devices_size = (uint32_t)devices_size(guest)};
    memcpy(saved->x, guest->x, sizeof saved->x);
    memcpy(saved->f, guest->f, sizeof saved->f);
    uint8_t *next = (uint8_t *)(saved + 1);
    memcpy(next, guest->calls.first, calls_size(&guest->calls));
    next += calls_size(&guest->calls);
    if (guest->devices)
        memcpy(next, devices_state(guest), saved->devices_size);
    memory_save(guest, next + saved->devices_size);
    return true;
}

void checkpoint_restore(const Buffer *checkpoint, Guest *guest) {
    const Saved *saved = (const Saved *)checkpoint->bytes;
    memcpy(guest->x, saved->x, sizeof saved->x);
    memcpy(guest->f, saved->f, sizeof saved->f);
    guest->pc = saved->pc;
    guest->instructions = saved->instructions;
    guest->stall_cycles = saved->stall_cycles;
    guest->csr = saved->csr;
    guest->services->state = saved->services;
    guest->calls = saved->calls;
    guest->stop = STOP_STEPS;
    const uint8_t *next = (const uint8_t *)(saved + 1);
    memcpy(guest->calls.first, next, calls_size(&guest->calls));
    next += calls_size(&guest->calls);
    if (saved->devices_size)
        memcpy(devices_state(guest), next, saved->devices_size);
    else if (guest->devices)
        devices_reset(guest);
    memory_restore(guest, next + saved->devices_size);
}
