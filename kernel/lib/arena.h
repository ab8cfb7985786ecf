// An arena is the memory of one program and its guest. It touches no hardware and no global
// variable, so the sandbox may use it.
//
//     base      floor                        tail        top             end
//      | scratch | buffer | hole | buffer ... |   free    | ... | blocks |
//
// Blocks are taken from the top and never move. Buffers are growable arrays, and do move: when one
// outgrows its place, the others slide out of its way. That lets several tables of unknown size
// share 16 KiB with nothing wasted. The price is that `buffer->bytes` must be read again after
// anything is allocated in the arena:
//
//     uint8_t *name = names.bytes + offset;
//     buffer_append(arena, &lines, ...);      // may move `names`, so `name` now dangles
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A zeroed Buffer is empty. While it has capacity the arena points at it, so the struct itself must
// not be copied or go out of scope before buffer_free.
typedef struct Buffer {
    uint8_t *bytes; // 8-aligned. Stale after ANY allocation in the same arena: keep offsets.
    uint32_t size;  // the owner may lower it, or raise it up to the capacity
    uint32_t capacity;
    struct Buffer *next;
    bool spare;          // set by the owner: the arena may free it when memory runs out
    bool only_for_speed; // set with `spare`: the user loses nothing with it, so it goes first
    bool dropped;        // set by the arena when it has done so; the buffer is then empty
} Buffer;

typedef struct Arena {
    uint8_t *base, *end;
    uint8_t *floor;  // above the scratch block
    uint8_t *tail;   // the end of the last buffer
    uint8_t *top;    // the lowest block
    Buffer *buffers; // in address order
    uint32_t moves;  // changes whenever a buffer moved or was dropped
    // Set by the owner, or NULL. An emulator is slow on the memory below this address (see Board),
    // so buffers are put there only when the rest is full.
    uint8_t *slow_below;
} Arena;

// Builds an empty arena inside `memory`, which holds the Arena itself too.
Arena *arena_create(void *memory, size_t size);

// A zeroed, 8-aligned block, or NULL. arena_alloc_small aligns to a pointer only.
void *arena_alloc(Arena *arena, size_t size);
void *arena_alloc_small(Arena *arena, size_t size);

// Frees every block allocated since the mark, and every Buffer that lives in one of them.
uint8_t *arena_mark(const Arena *arena);
void arena_release(Arena *arena, uint8_t *mark);

// One zeroed block that never moves and can be freed out of order, with the Buffers that live in
// it: the assembler's own state. Buffers are moved out of its way.
void *arena_scratch(Arena *arena, size_t size);
void arena_free_scratch(Arena *arena);

// Frees every block and the scratch block. Buffers whose structs lie outside the arena stay.
void arena_clear(Arena *arena);

// The bytes that can still be had without dropping a spare buffer.
size_t arena_room(const Arena *arena);
size_t arena_size(const Arena *arena);

// All of these leave the buffer as it was when memory runs out. Growth is amortised.
bool buffer_reserve(Arena *arena, Buffer *buffer, size_t capacity);
void buffer_free(Arena *arena, Buffer *buffer);

// memmove towards higher addresses, for multiples of 4.
void arena_slide_up(uint8_t *bytes, size_t size, size_t distance);

// Gives back the capacity beyond the size. Nothing moves.
void buffer_trim(Arena *arena, Buffer *buffer);

// Adds `size` uninitialised bytes and returns them, or NULL.
static inline void *buffer_extend(Arena *arena, Buffer *buffer, size_t size) {
    if (size >= buffer->capacity - buffer->size &&
        (size > UINT32_MAX - buffer->size || !buffer_reserve(arena, buffer, buffer->size + size)))
        return NULL;
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

// `bytes` must not lie in a buffer of the same arena.
bool buffer_append(Arena *arena, Buffer *buffer, const void *bytes, size_t size);
