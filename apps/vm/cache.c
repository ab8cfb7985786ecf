// Buffers for what the engines work out from the code. The guest's own memory comes first: the
// arena takes a cache away when that needs the room, and the cache starts again smaller.
#include "apps/vm/engine.h"

#include "kernel/bytes.h"

CacheState cache_refresh(Guest *guest, Cache *cache, size_t least, size_t wanted) {
    if (cache_is_valid(guest, cache))
        return CACHE_VALID;
    Buffer *buffer = &cache->buffer;
    if (buffer->size == 0) {
        size_t room = arena_room(guest->arena);
        size_t size = MIN_OF(MAX_OF(MIN_OF(wanted, room / 2), least), room) & ~(size_t)7;
        buffer->spare = true;
        if (size < least || !buffer_reserve(guest->arena, buffer, size))
            return CACHE_NONE;
        buffer->size = (uint32_t)size;
    }
    cache->stamp = memory_stamp(guest);
    return CACHE_STALE;
}

uint32_t cache_code_estimate(const Guest *guest) {
    const Program *program = guest->program;
    return (program->text.size +
            (guest->memory.code_marks || !program->text.size ? program->image.size : 0)) /
           (program->compressed ? 2 : 4);
}
