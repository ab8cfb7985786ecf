// The services' view of memory: strings, the heap, and Venus's malloc.
#include "apps/machines/services/handlers.h"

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
    if (region && size <= region->base + region->size - address)
        return true;
    for (uint32_t done = 0; done < size; done += PIECE_BYTES)
        if (!guest_read(guest, address + done, piece, MIN_OF(size - done, PIECE_BYTES)))
            return false;
    return true;
}

static bool heap_reaches(const Guest *guest, uint64_t end) {
    const Region *region = memory_region(guest, guest->program->heap);
    return region && end >= guest->program->heap && end < (uint64_t)region->base + region->size;
}

// The old break, or 0 if the heap is full.
static uint32_t grow_heap(Guest *guest, uint64_t size) {
    uint32_t start = guest->services->state.heap_break;
    uint64_t end = (start + size + 3) & ~UINT64_C(3);
    if (!heap_reaches(guest, end))
        return 0;
    guest->services->state.heap_break = (uint32_t)end;
    return start;
}

bool serve_sbrk(Guest *guest, const uint32_t *arg) {
    if ((int32_t)arg[0] < 0)
        return service_refuse(guest, "sbrk was asked for a negative amount of heap");
    uint32_t start = grow_heap(guest, arg[0]);
    return start ? service_result(guest, start)
                 : service_refuse(guest, "sbrk was asked for more than is left of the heap, which "
                                         "ends with the data segment");
}

// As Linux: the result is the break, moved or not.
bool serve_brk(Guest *guest, const uint32_t *arg) {
    if (heap_reaches(guest, arg[0]))
        guest->services->state.heap_break = arg[0];
    return service_result(guest, guest->services->state.heap_break);
}

bool serve_ripes_brk(Guest *guest, const uint32_t *arg) {
    bool refused = arg[0] && !memory_region(guest, arg[0]);
    return serve_brk(guest, arg) && service_result(guest, refused ? UINT32_MAX : 0);
}

// Venus's allocator keeps this before each block, in the guest's memory, where history sees it.
typedef struct Header {
    uint32_t size;
    uint32_t next_free; // or ALLOCATED
} Header;

enum { ALLOCATED = 0x0a110ced, FREE_BLOCKS_TRIED = 16 };
enum { VLIB_MALLOC = 1, VLIB_CALLOC, VLIB_REALLOC, VLIB_FREE, VLIB_BLOCKS_IN_USE };

static bool get_header(const Guest *guest, uint32_t block, Header *header) {
    return block && guest_peek(guest, block - sizeof *header, header, sizeof *header);
}

static bool put_header(Guest *guest, uint32_t block, Header header) {
    return guest_write(guest, block - sizeof header, &header, sizeof header);
}

// Takes a recently freed block that is large enough; *block stays 0 if there is none.
static bool reuse(Guest *guest, uint64_t size, uint32_t *block, Header *header) {
    uint32_t *first = &guest->services->state.free_block, previous = 0, at = *first;
    Header before = {0, 0};
    for (int i = 0; i < FREE_BLOCKS_TRIED && get_header(guest, at, header); i++) {
        if (header->size >= size) {
            *block = at;
            if (!previous)
                *first = header->next_free;
            return !previous ||
                   put_header(guest, previous, (Header){before.size, header->next_free});
        }
        previous = at, before = *header, at = header->next_free;
    }
    return true;
}

// *block is 0 if the heap is full.
static bool allocate(Guest *guest, uint64_t size, uint32_t *block) {
    Header header;
    *block = 0;
    if (!reuse(guest, size, block, &header))
        return false;
    if (!*block) {
        uint32_t start = size ? grow_heap(guest, size + sizeof header) : 0;
        if (!start)
            return true;
        *block = start + sizeof header;
        header.size = (uint32_t)size;
    }
    guest->services->state.blocks_in_use++;
    return put_header(guest, *block, (Header){header.size, ALLOCATED});
}

static bool release(Guest *guest, uint32_t block, uint32_t size) {
    ServiceState *state = &guest->services->state;
    if (!block)
        return true;
    Header header = {size, state->free_block};
    state->free_block = block;
    state->blocks_in_use--;
    return put_header(guest, block, header);
}

// Copies from `source`, or zeroes if that is 0.
static bool fill(Guest *guest, uint32_t block, uint32_t source, uint32_t size) {
    uint8_t piece[PIECE_BYTES] = {0};
    for (uint32_t done = 0; block && done < size; done += PIECE_BYTES) {
        uint32_t count = MIN_OF(size - done, PIECE_BYTES);
        if ((source && !guest_read(guest, source + done, piece, count)) ||
            !guest_write(guest, block + done, piece, count))
            return false;
    }
    return true;
}

// A new size of 0 frees the block.
static bool resize(Guest *guest, uint32_t old, uint32_t size, uint32_t *block) {
    Header header = {0, 0};
    if (old && !(get_header(guest, old, &header) && header.next_free == ALLOCATED))
        return service_refuse(guest, "a1 is not a block from malloc, or was already freed");
    if (size &&
        !(allocate(guest, size, block) && fill(guest, *block, old, MIN_OF(size, header.size))))
        return false;
    return (size && !*block) || release(guest, old, header.size);
}

bool serve_venus_heap(Guest *guest, const uint32_t *arg) {
    uint32_t block = 0;
    switch (guest->x[REG_A6]) {
    case VLIB_MALLOC: return resize(guest, 0, arg[0], &block) && service_result(guest, block);
    case VLIB_CALLOC:
        return allocate(guest, (uint64_t)arg[0] * arg[1], &block) &&
               fill(guest, block, 0, arg[0] * arg[1]) && service_result(guest, block);
    case VLIB_REALLOC: return resize(guest, arg[0], arg[1], &block) && service_result(guest, block);
    case VLIB_FREE: return resize(guest, arg[0], 0, &block);
    case VLIB_BLOCKS_IN_USE: return service_result(guest, guest->services->state.blocks_in_use);
    default: return service_refuse(guest, "a6 must be 1 (malloc) to 5 (count the blocks in use)");
    }
}
