// Buffers for what the engines work out from the code. The guest's own memory comes first: the
// arena takes a cache away when that needs the room, and the cache starts again smaller.
#include "apps/vm/engine.h"

#include "kernel/lib/bytes.h"

// A cache is read more than anything, so it should leave slow memory if there is room above that.
static bool is_badly_placed(const Arena *arena, const Buffer *buffer) {
    return buffer->bytes < arena->slow_below && arena->tail - buffer->capacity >= arena->slow_below;
}

static bool allocate(Arena *arena, Buffer *buffer, size_t least, size_t wanted) {
    size_t room = arena_room(arena);
    size_t size =
        MIN_OF(MAX_OF(MIN_OF(wanted, room - room / LIMIT_CACHE_SHARE_LEFT), least), room) &
        ~(size_t)7;
    buffer->spare = buffer->only_for_speed = true;
    if (size < least || !buffer_reserve(arena, buffer, size))
        return false;
    buffer->size = (uint32_t)size;
    return true;
}

CacheState cache_refresh(Guest *guest, Cache *cache, size_t least, size_t wanted) {
    if (cache_is_valid(guest, cache))
        return CACHE_VALID;
    Buffer *buffer = &cache->buffer;
    if (buffer->size && is_badly_placed(guest->arena, buffer))
        buffer_free(guest->arena, buffer);
    bool is_new = buffer->size == 0;
    if (is_new && !allocate(guest->arena, buffer, least, wanted))
        return CACHE_NONE;
    cache->stamp = memory_stamp(guest);
    return is_new ? CACHE_NEW : CACHE_STALE;
}

uint32_t cache_code_estimate(const Guest *guest) {
    const Program *program = guest->program;
    bool code_in_image = program->map->mixed || !program->text.size;
    uint32_t bytes =
        program->text.size + (code_in_image ? MIN_OF(program->image.size, 1u << 20) : 0);
    return bytes / (program->compressed ? 2 : 4);
}
