// The services' view of memory: strings, buffers and the heap.
#include "apps/machines/services/handlers.h"

#include "apps/machines/devices/device.h"

#include <string.h>

enum { PIECE_BYTES = 32 };

bool service_string_length(Guest *guest, uint32_t address, uint32_t *length) {
    for (uint32_t at = address;;) {
        uint8_t byte;
        Window window = memory_window(guest, at, false);
        if (!window.size) {
            if (!guest_read(guest, at, &byte, 1))
                return false;
            window = (Window){at, 1, &byte};
        }
        const uint8_t *end =
            memchr(window.bytes + (at - window.low), 0, window.size - (at - window.low));
        if (end) {
            *length = window.low + (uint32_t)(end - window.bytes) - address;
            return true;
        }
        at = window.low + window.size;
    }
}

bool service_check_readable(Guest *guest, uint32_t address, uint32_t size) {
    uint8_t piece[PIECE_BYTES];
    const Region *region = memory_region(guest, address);
    if (region && size <= region->base + memory_region_size(guest, region) - address)
        return true;
    for (uint32_t done = 0; done < size; done += PIECE_BYTES)
        if (!guest_read(guest, address + done, piece, MIN_OF(size - done, PIECE_BYTES)))
            return false;
    return true;
}

// A program that reads its input into RARS's device segment takes it for plain memory, which it is
// in RARS until a tool is connected. So from then on the buffer hides the registers.
bool service_store(Guest *guest, uint32_t address, const void *bytes, size_t size) {
    const MemoryMap *map = guest->program->map;
    const Region *region = map->devices && size ? map_region_at(map, address) : NULL;
    if (region && region->access & REGION_UNDER_DEVICES) {
        if (!devices_create(guest))
            return service_out_of_memory(guest);
        devices_hide_segment(guest, true);
    }
    return guest_write(guest, address, bytes, size);
}

static bool move_break(Guest *guest, uint64_t end) {
    if (end < guest->program->heap || end > UINT32_MAX || !memory_open_heap(guest, (uint32_t)end))
        return false;
    guest->services->state.heap_break = (uint32_t)end;
    return true;
}

uint32_t service_grow_heap(Guest *guest, uint64_t size) {
    uint32_t start = guest->services->state.heap_break;
    return move_break(guest, start + size) ? start : 0;
}

bool serve_sbrk(Guest *guest, const uint32_t *arg) {
    if ((int32_t)arg[0] < 0)
        return service_refuse(guest, "sbrk was asked for a negative amount of heap");
    uint32_t padding = -(guest->services->state.heap_break + arg[0]) & 3;
    uint32_t start = service_grow_heap(guest, (uint64_t)arg[0] + padding);
    return start ? service_result(guest, start)
                 : service_refuse(guest, "sbrk was asked for more than is left of the heap, which "
                                         "ends with the data segment");
}

bool service_keeps_freed(const Guest *guest) {
    enum { LARGEST_HEAP = 256 << 20 }; // blocks that were never touched take addresses, but no RAM
    return BOARD_HAS_HEAP_CHECKS && guest->services->keep_freed &&
           arena_room(guest->arena) > arena_size(guest->arena) / 2 &&
           guest->services->state.heap_break - guest->program->heap < LARGEST_HEAP;
}

// As Linux: the result is the break, moved or not. The C library's malloc asks for a break of 1 to
// learn whether to keep freed blocks, which a result of 0 means.
bool serve_brk(Guest *guest, const uint32_t *arg) {
    if (arg[0] == 1 && program_is_library(guest->program, guest->pc) && service_keeps_freed(guest))
        return service_result(guest, 0);
    move_break(guest, arg[0]);
    return service_result(guest, guest->services->state.heap_break);
}
