// Seeded writes all over a guest's data, against a flat array, in arenas that may be too small.
#include "apps/vm/memory.h"
#include "apps/machines/machines.h"
#include "kernel/sandbox.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DATA = 0x10000000, DATA_BYTES = 4 << 20, LARGEST_ARENA = 16 << 20, MOST_BYTES = 3000 };

static uint8_t model[DATA_BYTES], copy[DATA_BYTES];
static uint64_t memories[2][LARGEST_ARENA / 8];
static unsigned written, refused;

static uint32_t below(uint32_t limit) {
    return (uint32_t)random() % limit;
}

// A write that is refused may have been done in part.
static void write_at(Guest *guest, uint32_t offset) {
    uint8_t bytes[MOST_BYTES];
    uint32_t size = 1 + below(below(4) ? 8 : MOST_BYTES);
    offset %= DATA_BYTES - size + 1;
    memset(bytes, 1 + (int)below(255), size);
    if (guest_write(guest, DATA + offset, bytes, size)) {
        memcpy(model + offset, bytes, size);
        written++;
    } else {
        assert(guest->fault.cause == CAUSE_NO_MEMORY);
        guest_peek(guest, DATA + offset, model + offset, size);
        refused++;
    }
}

static void check_load(Guest *guest, uint32_t offset) {
    uint64_t value;
    offset = offset % (DATA_BYTES - 8) & ~3u;
    bool loaded = memory_load(guest, DATA + offset, 8, &value);
    assert(loaded && memcmp(&value, model + offset, sizeof value) == 0);
}

static void check_all(const Guest *guest) {
    bool mapped = guest_peek(guest, DATA, copy, DATA_BYTES);
    assert(mapped && memcmp(copy, model, DATA_BYTES) == 0);
}

static void try_arena(size_t size) {
    memset(memories[0], 0xa5, size);
    memset(model, 0, sizeof model);
    Guest *guest = guest_create(
        program_create(arena_create(memories[0], size), &machine_rars, machine_rars.maps[0]),
        false);
    uint32_t offset = below(DATA_BYTES);
    for (unsigned i = 0; i < 2000; i++) {
        uint32_t reach = below(50) ? 1u << below(14) : DATA_BYTES;
        offset = (offset + DATA_BYTES + below(2 * reach) - reach) % DATA_BYTES;
        if (below(4))
            write_at(guest, offset);
        else
            check_load(guest, offset);
    }
    check_all(guest);
    check_all(guest_fork(guest, arena_create(memories[1], LARGEST_ARENA)));
}

int main(void) {
    for (size_t size = 64 << 10; size <= LARGEST_ARENA; size += size / 2)
        try_arena(size);
    printf("written=%u refused=%u\n", written, refused);
    return EXIT_SUCCESS;
}

// The port of apps/process asks this for everything. This guest never runs.
intptr_t sandbox_request(uintptr_t request, uintptr_t a, uintptr_t b, uintptr_t c) {
    (void)request, (void)a, (void)b, (void)c;
    abort();
}
