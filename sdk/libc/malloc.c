// The heap. Blocks come in four sizes for each doubling, with a list of free ones for each size, so
// malloc and free take constant time. `--check` watches the calls of these functions by name.
#include "sdk/libc/stream.h"

#include <errno.h>
#include <string.h>

enum { ALIGNMENT = 16, CLASSES = 4 * 25, LARGEST_REQUEST = 1 << 29, HEAP_STEP = 4096 };
enum { ASK_WHETHER_TO_KEEP = 1 }; // an impossible break, to which rvbox answers 0 under `--check`

// Lies just before each block.
typedef struct Header {
    uint32_t size;       // with this header
    struct Header *link; // the next free block of its size, or one of the two marks below
} Header;

#define IN_USE ((Header *)0xa110c8ed)
#define INSIDE ((Header *)0xa119ed01) // from memalign: `size` bytes into another block

#define WATCHED __attribute__((noinline)) // the calls from this file must be real calls too

static Header *free_lists[CLASSES];
static uintptr_t unused, unused_end; // taken from the system, and not yet cut into blocks

// Under `--check`, freed blocks are not given out again while RAM is plentiful. So any use of one
// is still known as a use after free.
static bool keeps_freed;
static Header *kept;

// Rounds a size up to that of its class, and gives the class's list.
static Header **free_list(uint32_t *size) {
    uint32_t steps = (*size - 1) / ALIGNMENT, doublings = 0;
    for (; steps >= 8; steps /= 2)
        doublings++;
    *size = (steps + 1) * ALIGNMENT << doublings;
    return &free_lists[4 * doublings + steps];
}

static void push(Header **list, Header *block) {
    block->link = *list;
    *list = block;
}

static uintptr_t set_break(uintptr_t address) {
    return system_call(CALL_BRK, address, 0, 0);
}

void *sbrk(intptr_t increment) {
    uintptr_t start = set_break(0);
    return set_break(start + increment) == start + increment ? (void *)start : (void *)-1;
}

static void decide_on_keeping(void) {
    keeps_freed = !set_break(ASK_WHETHER_TO_KEEP);
    while (kept && !keeps_freed) {
        Header *block = kept;
        kept = block->link;
        push(free_list(&block->size), block);
    }
}

// The program may have moved the break itself since the last time.
static bool grow_heap(uint32_t size) {
    if (IS_FULL)
        decide_on_keeping();
    uintptr_t now = set_break(0);
    if (now != unused_end)
        unused = now + ((-now - sizeof(Header)) & (ALIGNMENT - 1));
    uintptr_t needed = unused + size;
    unused_end = set_break(needed + HEAP_STEP);
    if (unused_end < needed)
        unused_end = set_break(needed);
    return unused_end >= needed;
}

static Header *new_block(uint32_t size) {
    if (unused + size > unused_end && !grow_heap(size))
        return NULL;
    unused += size;
    return (Header *)(unused - size);
}

WATCHED void *malloc(size_t wanted) {
    uint32_t size = wanted + sizeof(Header);
    Header *block = NULL;
    if (wanted <= LARGEST_REQUEST) {
        Header **list = free_list(&size);
        block = *list;
        if (block)
            *list = block->link;
        else
            block = new_block(size);
    }
    if (!block) {
        errno = ENOMEM;
        return NULL;
    }
    *block = (Header){size, IN_USE};
    return block + 1;
}

static Header *header_of(void *pointer) {
    Header *block = (Header *)pointer - 1;
    if ((uintptr_t)pointer % ALIGNMENT == 0 && block->link == INSIDE)
        block = (Header *)((char *)block - block->size);
    if ((uintptr_t)pointer % ALIGNMENT || block->link != IN_USE)
        __die("free: not a block from malloc, or already freed\n");
    return block;
}

WATCHED void free(void *pointer) {
    Header *block = pointer ? header_of(pointer) : NULL;
    if (block)
        push(IS_FULL && keeps_freed ? &kept : free_list(&block->size), block);
}

void *calloc(size_t count, size_t size) {
    size_t total;
    void *pointer = malloc(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
    return pointer ? memset(pointer, 0, total) : NULL;
}

void *realloc(void *pointer, size_t wanted) {
    if (!pointer)
        return malloc(wanted);
    if (!wanted) {
        free(pointer);
        return NULL;
    }
    Header *block = header_of(pointer);
    size_t room = (char *)block + block->size - (char *)pointer;
    if (wanted <= room)
        return pointer;
    void *moved = malloc(wanted);
    if (moved) {
        memcpy(moved, pointer, room);
        free(pointer);
    }
    return moved;
}

WATCHED void *memalign(size_t alignment, size_t size) {
    bool is_sound = !(alignment & (alignment - 1)) && size <= LARGEST_REQUEST;
    char *outer = malloc(is_sound ? size + alignment : SIZE_MAX);
    uint32_t offset = alignment ? -(uintptr_t)outer & (alignment - 1) : 0;
    if (offset)
        ((Header *)(outer + offset))[-1] = (Header){offset, INSIDE};
    return outer ? outer + offset : NULL;
}

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

int posix_memalign(void **pointer, size_t alignment, size_t size) {
    *pointer = memalign(alignment, size);
    return *pointer ? 0 : ENOMEM;
}
