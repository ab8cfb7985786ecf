// Random use of a small arena: no buffer or block may lose a byte, and no room may leak.
#include "kernel/lib/arena.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFERS = 6, BLOCKS = 40, MEMORY = 4096 };

static Buffer buffers[BUFFERS];
static struct {
    uint8_t *bytes;
    size_t size;
} blocks[BLOCKS];
static size_t block_count, refusals, drops;

static void check_filled(const uint8_t *bytes, size_t size, size_t value) {
    for (size_t i = 0; i < size; i++)
        assert(bytes[i] == value);
}

static void check_all(void) {
    for (size_t i = 0; i < BUFFERS; i++) {
        check_filled(buffers[i].bytes, buffers[i].size, i + 1);
        assert(!buffers[i].dropped || (buffers[i].spare && buffers[i].size == 0));
        drops += buffers[i].dropped;
        buffers[i].dropped = false;
    }
    for (size_t i = 0; i < block_count; i++)
        check_filled(blocks[i].bytes, blocks[i].size, 100 + i);
}

static void extend(Arena *arena, size_t index, size_t size) {
    uint8_t *added = buffer_extend(arena, &buffers[index], size);
    if (added)
        memset(added, (int)index + 1, size);
    else
        assert(arena_room(arena) < size + 8);
    refusals += !added;
}

static void add_block(Arena *arena, size_t size) {
    uint8_t *block = size % 2 ? arena_alloc(arena, size) : arena_alloc_small(arena, size);
    if (!block)
        return;
    check_filled(block, size, 0);
    blocks[block_count].bytes = memset(block, 100 + (int)block_count, size);
    blocks[block_count++].size = size;
}

static void random_step(Arena *arena) {
    size_t index = (size_t)random() % BUFFERS, size = 1 + (size_t)random() % 200;
    long choice = random() % 100;
    if (choice < 4)
        buffer_free(arena, &buffers[index]);
    else if (choice < 10)
        buffer_trim(arena, &buffers[index]);
    else if (choice < 20 && block_count < BLOCKS)
        add_block(arena, size / 4 + 1);
    else
        extend(arena, index, size);
}

int main(void) {
    static uint8_t memory[MEMORY];
    srandom(1);
    Arena *arena = arena_create(memory, MEMORY);
    buffers[0].spare = buffers[1].spare = true;
    uint8_t *mark = arena_mark(arena);
    for (int round = 0; round < 100; round++) {
        assert(arena_scratch(arena, 200));
        for (int step = 0; step < 200; step++) {
            if (step == 100)
                arena_free_scratch(arena);
            random_step(arena);
            check_all();
        }
        for (size_t i = 0; i < BUFFERS; i++)
            buffer_free(arena, &buffers[i]);
        arena_release(arena, mark);
        block_count = 0;
        assert(arena_room(arena) == arena_size(arena));
    }
    printf("%zu %zu\n", refusals, drops);
    return 0;
}
