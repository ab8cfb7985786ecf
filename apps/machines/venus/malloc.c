// Venus's malloc, calloc, realloc and free, which are all one service.
#include "apps/machines/services/handlers.h"

// Each block follows one of these. It lies in the guest's memory, so `back` undoes it too.
typedef struct Header {
    uint32_t size;
    uint32_t next_free; // or ALLOCATED
} Header;

enum { ALLOCATED = 0x0a110ced, FREE_BLOCKS_TRIED = 16, PIECE_BYTES = 64 };
enum { COUNT_BLOCKS = HEAP_FREE + 1 }; // in a6, after the HeapCalls

static bool get_header(const Guest *guest, uint32_t block, Header *header) {
    return block && guest_peek(guest, block - sizeof *header, header, sizeof *header);
}

static bool put_header(Guest *guest, uint32_t block, Header header) {
    return guest_write(guest, block - sizeof header, &header, sizeof header);
}

// Gives a word-aligned start, or 0 if the heap is full.
static uint32_t grow_by_words(Guest *guest, uint64_t size) {
    uint32_t padding = -guest->services->state.heap_break & 3;
    uint32_t start = size > INT32_MAX ? 0 : service_grow_heap(guest, padding + size);
    return start ? start + padding : 0;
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
    if (size && !service_keeps_freed(guest) && !reuse(guest, size, block, &header))
        return false;
    if (!*block) {
        uint32_t start = size ? grow_by_words(guest, size + sizeof header) : 0;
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

// A new size of 0 frees the block. As in Venus, a bad pointer is told of, and the program goes on.
static bool resize(Guest *guest, uint32_t old, uint32_t size, uint32_t *block) {
    Header header = {0, 0};
    if (old && !(get_header(guest, old, &header) && header.next_free == ALLOCATED)) {
        service_note(guest,
                     "was given a1 to free, which is not a block from malloc or was already freed");
        return true;
    }
    if (size &&
        !(allocate(guest, size, block) && fill(guest, *block, old, MIN_OF(size, header.size))))
        return false;
    return (size && !*block) || release(guest, old, header.size);
}

bool serve_venus_heap(Guest *guest, const uint32_t *arg) {
    uint32_t block = 0;
    switch (guest->x[REG_A6]) {
    case HEAP_MALLOC: return resize(guest, 0, arg[0], &block) && service_result(guest, block);
    case HEAP_CALLOC:
        return allocate(guest, (uint64_t)arg[0] * arg[1], &block) &&
               fill(guest, block, 0, arg[0] * arg[1]) && service_result(guest, block);
    case HEAP_REALLOC: return resize(guest, arg[0], arg[1], &block) && service_result(guest, block);
    case HEAP_FREE: return resize(guest, arg[0], 0, &block);
    case COUNT_BLOCKS: return service_result(guest, guest->services->state.blocks_in_use);
    default: return service_refuse(guest, "a6 must be 1 (malloc) to 5 (count the blocks in use)");
    }
}
