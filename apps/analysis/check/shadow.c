// Keeps the shadow of the stack and the heap.
#include "apps/analysis/check/shadow.h"

#include "apps/machines/services/services.h"
#include "kernel/lib/bytes.h"

#include <string.h>

// So many bytes above the first sp are watched too, when nothing has been put there.
enum { ABOVE_FIRST_SP = 64 };

// A stack that shares its region with code or data has no lower end to tell them apart by.
static void begin_stack(Shadow *shadow, const Guest *guest, bool midway) {
    const MemoryMap *map = guest->program->map;
    const Region *stack = map_region_at(map, map->sp - 1);
    uint32_t sp = guest->x[REG_SP] & ~3u;
    if (!stack || stack == map_region_at(map, map->data) ||
        stack == map_region_at(map, map->text) || sp - stack->base > stack->size) {
        shadow_forget_stack(shadow);
        return;
    }
    shadow->stack_floor = stack->base;
    shadow->stack_end = stack->base + stack->size;
    shadow->stack_top = sp;
    if (!midway && sp == map->sp)
        shadow->stack_top += MIN_OF(shadow->stack_end - sp, (uint32_t)ABOVE_FIRST_SP);
    shadow->unchecked_below = MIN_OF(shadow->unchecked_below, stack->base);
}

void shadow_begin(Shadow *shadow, const Guest *guest, bool midway) {
    const MemoryMap *map = guest->program->map;
    const Region *heap = map_region_at(map, guest->program->heap);
    shadow->stack.size = shadow->heap.size = 0;
    shadow->heap_break = guest->services->state.heap_break;
    shadow->heap_base = shadow->unchecked_below = (shadow->heap_break + 3) & ~3u;
    shadow->heap_end =
        heap && heap != map_region_at(map, map->sp - 1) ? heap->base + heap->size : 0;
    begin_stack(shadow, guest, midway);
}

void shadow_forget_stack(Shadow *shadow) {
    shadow->stack_floor = shadow->stack_end = shadow->stack_top = shadow->stack.size = 0;
}

// Cuts a range down to what has a shadow, and gives the buffer that it is in.
static Buffer *clip(Shadow *shadow, uint32_t *from, uint32_t *to) {
    if (shadow_on_stack(shadow, *from)) {
        *to = MIN_OF(*to, shadow->stack_top);
        return &shadow->stack;
    }
    *from = MAX_OF(*from, shadow->heap_base);
    *to = MIN_OF(*to, shadow->heap_break);
    return &shadow->heap;
}

static uint32_t index_in(const Shadow *shadow, const Buffer *buffer, uint32_t address) {
    return buffer == &shadow->stack ? shadow_stack_index(shadow, address)
                                    : shadow_heap_index(shadow, address);
}

// Which bytes of the word at `from` lie below `to`, from `from` on.
static unsigned bytes_of_word(uint32_t from, uint32_t to) {
    return ((1u << MIN_OF(4 - from % 4, to - from)) - 1) << from % 4;
}

static bool cover(Arena *arena, Buffer *buffer, uint32_t index) {
    if (index < buffer->size)
        return true;
    uint32_t added = index + 1 - buffer->size;
    uint8_t *fresh = buffer_extend(arena, buffer, added);
    if (fresh)
        memset(fresh, 0, added);
    return fresh != NULL;
}

bool shadow_set(Shadow *shadow, Arena *arena, uint32_t from, uint32_t to, unsigned bits) {
    Buffer *buffer = clip(shadow, &from, &to);
    if (from < to &&
        !cover(arena, buffer,
               MAX_OF(index_in(shadow, buffer, from), index_in(shadow, buffer, to - 1))))
        return false;
    for (; from < to; from = (from | 3) + 1)
        buffer->bytes[index_in(shadow, buffer, from)] |= (uint8_t)(bytes_of_word(from, to) * bits);
    return true;
}

void shadow_clear(Shadow *shadow, uint32_t from, uint32_t to) {
    Buffer *buffer = clip(shadow, &from, &to);
    if (buffer == &shadow->stack)
        from = MAX_OF(from, shadow->stack_top - 4 * buffer->size);
    else
        to = MIN_OF(to, shadow->heap_base + 4 * buffer->size);
    for (; from < to; from = (from | 3) + 1)
        buffer->bytes[index_in(shadow, buffer, from)] &=
            (uint8_t) ~(bytes_of_word(from, to) * (SHADOW_WRITTEN | SHADOW_IN_USE));
}

// What has no shadow counts as written.
bool shadow_any_written(const Shadow *shadow, uint32_t address, uint32_t size) {
    uint32_t from = address, to = address + size;
    const Buffer *buffer = clip((Shadow *)shadow, &from, &to);
    if (from != address || to != address + size)
        return true;
    for (; from < to; from = (from | 3) + 1) {
        uint32_t index = index_in(shadow, buffer, from);
        if (index < buffer->size && buffer->bytes[index] & bytes_of_word(from, to))
            return true;
    }
    return false;
}
