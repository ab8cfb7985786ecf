// The allocator behind arena.h, which draws its layout.
//
// Freeing or moving a buffer leaves a hole. Holes count as room, but are closed only when a request
// does not fit between `tail` and `top`: then every buffer slides down. So any allocation may move
// any buffer, and `moves` tells a holder of raw pointers, such as an engine, to fetch them again.
#include "kernel/lib/arena.h"

#include "kernel/lib/bytes.h"

#include <string.h>

enum { ALIGNMENT = 8, TIGHT_ARENA_BYTES = 32768 };

static size_t round_up(size_t size) {
    return (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

static uint8_t *align_down(uint8_t *pointer, size_t alignment) {
    return pointer - ((uintptr_t)pointer & (alignment - 1));
}

Arena *arena_create(void *memory, size_t size) {
    Arena *arena = (Arena *)align_down((uint8_t *)memory + ALIGNMENT - 1, ALIGNMENT);
    uint8_t *base = (uint8_t *)arena + round_up(sizeof *arena);
    uint8_t *end = align_down((uint8_t *)memory + size, ALIGNMENT);
    *arena = (Arena){.base = base, .end = end, .floor = base, .tail = base, .top = end};
    return arena;
}

size_t arena_size(const Arena *arena) {
    return (size_t)(arena->end - arena->base);
}

// Buffers are 8-aligned, so they cannot use the odd word below a small block.
static uint8_t *ceiling(const Arena *arena) {
    return align_down(arena->top, ALIGNMENT);
}

size_t arena_room(const Arena *arena) {
    size_t room = (size_t)(ceiling(arena) - arena->floor);
    for (const Buffer *buffer = arena->buffers; buffer; buffer = buffer->next)
        room -= buffer->capacity;
    return room;
}

// With no buffers, the first will start above the slow memory.
static void find_tail(Arena *arena) {
    arena->tail = MAX_OF(arena->floor, MIN_OF(arena->slow_below, ceiling(arena)));
    for (const Buffer *buffer = arena->buffers; buffer; buffer = buffer->next)
        arena->tail = buffer->bytes + buffer->capacity;
}

static void unlink_buffer(Arena *arena, const Buffer *buffer) {
    Buffer **link = &arena->buffers;
    while (*link && *link != buffer)
        link = &(*link)->next;
    if (*link)
        *link = buffer->next;
}

void buffer_free(Arena *arena, Buffer *buffer) {
    unlink_buffer(arena, buffer);
    *buffer = (Buffer){.spare = buffer->spare, .only_for_speed = buffer->only_for_speed};
    find_tail(arena);
}

void buffer_trim(Arena *arena, Buffer *buffer) {
    if (buffer->size == 0 && buffer->capacity != 0)
        buffer_free(arena, buffer);
    buffer->capacity = (uint32_t)round_up(buffer->size);
    find_tail(arena);
}

// picolibc's memmove goes a byte at a time when it has to work backwards.
void arena_slide_up(uint8_t *bytes, size_t size, size_t distance) {
    typedef uint32_t __attribute__((may_alias)) Word;
    const Word *start = (const Word *)bytes;
    Word *to = (Word *)(bytes + size + distance);
#pragma GCC unroll 8
    for (const volatile Word *from = (const Word *)(bytes + size); from != start;)
        *--to = *--from;
}

// Closes the holes that freed and moved buffers left. The buffers stay out of the slow memory if
// `needed` more bytes would still fit.
static void compact(Arena *arena, size_t needed) {
    uint8_t *next = arena->floor;
    if (arena->buffers && arena->slow_below > next && arena->buffers->bytes >= arena->slow_below &&
        arena_room(arena) >= needed + (size_t)(arena->slow_below - next))
        next = arena->slow_below;
    for (Buffer *buffer = arena->buffers; buffer; buffer = buffer->next) {
        if (buffer->bytes != next) {
            buffer->bytes = memmove(next, buffer->bytes, buffer->capacity);
            arena->moves++;
        }
        next += buffer->capacity;
    }
    arena->tail = next;
}

static bool goes_before(const Buffer *one, const Buffer *other) {
    if (one->only_for_speed != other->only_for_speed)
        return one->only_for_speed;
    return one->capacity > other->capacity;
}

// Drops spare buffers until there is room; none if that would not be enough.
static bool make_room(Arena *arena, size_t needed) {
    for (size_t room; (room = arena_room(arena)) < needed;) {
        Buffer *first = NULL;
        for (Buffer *buffer = arena->buffers; buffer; buffer = buffer->next) {
            if (!buffer->spare)
                continue;
            room += buffer->capacity;
            if (!first || goes_before(buffer, first))
                first = buffer;
        }
        if (!first || room < needed)
            return false;
        buffer_free(arena, first);
        first->dropped = true;
        arena->moves++;
    }
    return true;
}

// Takes a zeroed block from the top.
static void *allocate(Arena *arena, size_t size, size_t alignment) {
    if (size > arena_size(arena))
        return NULL;
    if (round_up(size) > (size_t)(ceiling(arena) - arena->tail)) {
        if (!make_room(arena, round_up(size)))
            return NULL;
        compact(arena, round_up(size));
    }
    arena->top = align_down(arena->top - size, alignment);
    return memset(arena->top, 0, size);
}

void *arena_alloc(Arena *arena, size_t size) {
    return allocate(arena, size, ALIGNMENT);
}

void *arena_alloc_small(Arena *arena, size_t size) {
    return allocate(arena, size, sizeof(void *));
}

// A Buffer whose struct lies in memory that is being freed has no owner left, so it goes too.
static void forget_buffers_in(Arena *arena, const uint8_t *start, const uint8_t *end) {
    for (Buffer **link = &arena->buffers; *link;) {
        if ((uintptr_t)*link >= (uintptr_t)start && (uintptr_t)*link < (uintptr_t)end)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
    find_tail(arena);
}

uint8_t *arena_mark(const Arena *arena) {
    return arena->top;
}

void arena_release(Arena *arena, uint8_t *mark) {
    forget_buffers_in(arena, arena->top, mark);
    arena->top = mark;
}

void *arena_scratch(Arena *arena, size_t size) {
    size_t gap = round_up(size);
    if (size > arena_size(arena) || arena->floor != arena->base || !make_room(arena, gap))
        return NULL;
    if (arena->buffers && arena->buffers->bytes < arena->base + gap) {
        compact(arena, arena_size(arena)); // asking for everything packs them at the very bottom
        arena_slide_up(arena->base, (size_t)(arena->tail - arena->base), gap);
        for (Buffer *buffer = arena->buffers; buffer; buffer = buffer->next)
            buffer->bytes += gap;
        arena->moves++;
    }
    arena->floor = arena->base + gap;
    find_tail(arena);
    return memset(arena->base, 0, size);
}

void arena_free_scratch(Arena *arena) {
    uint8_t *end = arena->floor;
    arena->floor = arena->base;
    forget_buffers_in(arena, arena->base, end);
}

void arena_clear(Arena *arena) {
    arena_release(arena, arena->end);
    arena_free_scratch(arena);
}

// Copies the buffer to the free space after the last one, where it has room to grow.
static void move_to_tail(Arena *arena, Buffer *buffer) {
    unlink_buffer(arena, buffer);
    Buffer **link = &arena->buffers;
    while (*link)
        link = &(*link)->next;
    *link = buffer;
    buffer->next = NULL;
    if (buffer->capacity != 0) {
        memcpy(arena->tail, buffer->bytes, buffer->capacity);
        arena->moves++;
    }
    buffer->bytes = arena->tail;
}

// After compact: slides the buffers above this one up by `gap`.
static void open_gap_after(Arena *arena, const Buffer *buffer, size_t gap) {
    if (!buffer->next)
        return;
    uint8_t *start = buffer->next->bytes;
    arena_slide_up(start, (size_t)(arena->tail - start), gap);
    for (Buffer *above = buffer->next; above; above = above->next)
        above->bytes += gap;
    arena->moves++;
}

// Makes space for `capacity`, which the arena is known to have. In order of cost, the buffer grows
// where it is, moves to the tail, or has the buffers above it slid up.
static void grow(Arena *arena, Buffer *buffer, size_t capacity) {
    const uint8_t *limit = buffer->next ? buffer->next->bytes : ceiling(arena);
    if (buffer->capacity != 0 && capacity <= (size_t)(limit - buffer->bytes))
        return;
    if (capacity > (size_t)(ceiling(arena) - arena->tail)) {
        compact(arena, capacity - buffer->capacity);
        if (buffer->capacity != 0) {
            open_gap_after(arena, buffer, capacity - buffer->capacity);
            return;
        }
    }
    move_to_tail(arena, buffer);
}

bool buffer_reserve(Arena *arena, Buffer *buffer, size_t capacity) {
    if (capacity <= buffer->capacity)
        return true;
    if (capacity > arena_size(arena))
        return false;
    size_t needed = round_up(capacity) - buffer->capacity;
    if (buffer->spare ? arena_room(arena) < needed : !make_room(arena, needed))
        return false;
    // Doubling keeps growth cheap, but the extra is capped at a share of what is still free, so
    // that one buffer's unused capacity cannot starve the others.
    size_t slack = arena_room(arena) / (arena_size(arena) < TIGHT_ARENA_BYTES ? 32 : 4);
    size_t step = MIN_OF(buffer->capacity, slack) & ~(size_t)(ALIGNMENT - 1);
    capacity = buffer->capacity + MAX_OF(needed, step);
    grow(arena, buffer, capacity);
    buffer->capacity = (uint32_t)capacity;
    find_tail(arena);
    return true;
}

bool buffer_append(Arena *arena, Buffer *buffer, const void *bytes, size_t size) {
    if (size == 0)
        return true;
    void *end = buffer_extend(arena, buffer, size);
    if (end)
        memcpy(end, bytes, size);
    return end != NULL;
}
