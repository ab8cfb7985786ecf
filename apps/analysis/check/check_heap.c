// The checks on the heap's blocks: overflow, use after free, bad frees and leaks.
//
// The checker learns of blocks by watching calls to the C library's allocator and to Venus's
// services.
#include "apps/analysis/check/checker.h"
#include "apps/program/build.h"
#include "kernel/lib/bytes.h"

#include <string.h>

static const struct {
    char name[9];
    uint8_t call; // HeapCall
} allocator[ALLOCATOR_ENTRIES] = {{"malloc", HEAP_MALLOC},
                                  {"calloc", HEAP_CALLOC},
                                  {"realloc", HEAP_REALLOC},
                                  {"free", HEAP_FREE},
                                  {"memalign", HEAP_REALLOC}};

enum { MEMALIGN = 4 }; // its row
enum { MARKED_AHEAD = 128 };

void heap_begin(Heap *heap, const Program *program, bool midway) {
    heap->blocks.size = heap->last_found = 0;
    heap->is_whole = !midway;
    heap->call = HEAP_NONE;
    for (unsigned i = 0; BOARD_HAS_HEAP_CHECKS && i < ALLOCATOR_ENTRIES; i++) {
        SymbolInfo symbol = {0};
        program_find_symbol(program, allocator[i].name, strlen(allocator[i].name), &symbol);
        heap->entries[i] = symbol.value;
        heap->has_allocator |= program_is_library(program, symbol.value);
    }
}

// The table

static HeapBlock *blocks_of(const Heap *heap) {
    return (HeapBlock *)heap->blocks.bytes;
}

static size_t block_count(const Heap *heap) {
    return heap->blocks.size / sizeof(HeapBlock);
}

static size_t blocks_up_to(const Heap *heap, uint32_t address) {
    return count_up_to(blocks_of(heap), block_count(heap), sizeof(HeapBlock), address);
}

HeapBlock *heap_block_at(Heap *heap, uint32_t address) {
    HeapBlock *blocks = blocks_of(heap);
    if (heap->last_found < block_count(heap) &&
        address - blocks[heap->last_found].address < blocks[heap->last_found].size)
        return &blocks[heap->last_found];
    size_t count = blocks_up_to(heap, address);
    if (count == 0)
        return NULL;
    heap->last_found = (uint32_t)count - 1;
    return &blocks[count - 1];
}

// It takes the place of the freed blocks that it overlaps.
static bool add_block(Heap *heap, Arena *arena, HeapBlock block) {
    if (!buffer_reserve(arena, &heap->blocks, heap->blocks.size + sizeof block))
        return false;
    HeapBlock *blocks = blocks_of(heap);
    size_t end = blocks_up_to(heap, block.address + MAX_OF(block.size, 1u) - 1), first = end;
    while (first > 0 &&
           blocks[first - 1].address + MAX_OF(blocks[first - 1].size, 1u) > block.address)
        first--;
    if (end != first + 1)
        memmove(&blocks[first + 1], &blocks[end], (block_count(heap) - end) * sizeof block);
    heap->blocks.size += (first + 1 - end) * sizeof block;
    blocks[first] = block;
    return true;
}

// Blocks from one sbrk in a loop are kept as one, so that they cost no RAM.
bool follow_break(Checker *checker, Guest *guest, uint32_t pc) {
    Heap *heap = &checker->heap;
    uint32_t old = checker->shadow.heap_break, now = guest->services->state.heap_break;
    shadow_clear(&checker->shadow, now, old);
    checker->shadow.heap_break = now;
    if (now <= old || heap->call != HEAP_NONE)
        return true;
    HeapBlock *last = heap_block_at(heap, old - 1);
    pc = check_blamed_pc(checker, pc);
    if (!last || last->state != BLOCK_FROM_SBRK)
        return add_block(heap, guest->arena,
                         (HeapBlock){old, now - old, pc, .state = BLOCK_FROM_SBRK});
    last->size = MIN_OF(last->size, old - last->address); // brk may have lowered the break
    if (last->allocated_at != pc || last->address + last->size != old)
        return add_block(heap, guest->arena,
                         (HeapBlock){old, now - old, pc, .state = BLOCK_FROM_SBRK});
    last->size = now - last->address;
    return true;
}

// Accesses

static bool find_in_block(Checker *checker, FindingKind kind, uint32_t pc, uint32_t address,
                          const HeapBlock *block) {
    bool blames_free = kind == FINDING_FREED_BLOCK || kind == FINDING_DOUBLE_FREE;
    uint32_t cause = blames_free ? block->freed_at : block->allocated_at;
    return checker_find(
        checker, (Finding){.kind = kind, 0, pc, cause, block->address, address, block->size});
}

// Of the two blocks around an address that lies in neither, the one that it is nearer to.
static const HeapBlock *nearest_block(const Heap *heap, const HeapBlock *below, uint32_t address) {
    const HeapBlock *above = below ? below + 1 : blocks_of(heap);
    if (!below || above == blocks_of(heap) + block_count(heap))
        return below ? below : above;
    return above->address - address <= address - (below->address + below->size) ? above : below;
}

// Until a program asks for a heap, that memory is ordinary data: a bitmap often lies there.
bool check_heap_access(Checker *checker, const Guest *guest, uint32_t address, uint32_t size,
                       bool loads) {
    const Shadow *shadow = &checker->shadow;
    if (address < shadow->heap_base || address >= MAX_OF(shadow->heap_end, shadow->heap_break) ||
        checker->heap.blocks.size == 0)
        return true;
    const HeapBlock *block = heap_block_at(&checker->heap, address);
    if (block && block->state == BLOCK_FROM_SBRK)
        return address + size <= shadow->heap_break ||
               checker_find(checker, (Finding){.kind = FINDING_PAST_HEAP,
                                               0,
                                               guest->pc,
                                               block->allocated_at,
                                               shadow->heap_break,
                                               MAX_OF(address, shadow->heap_break)});
    if (!BOARD_HAS_HEAP_CHECKS)
        return true;
    uint32_t end = block ? block->address + block->size : 0;
    if (address >= end)
        return find_in_block(checker, FINDING_OUTSIDE_BLOCK, guest->pc, address,
                             nearest_block(&checker->heap, block, address));
    if (block->state == BLOCK_FREED)
        return find_in_block(checker, FINDING_FREED_BLOCK, guest->pc, address, block);
    // Compiled string functions load the whole word that holds a string's end.
    return size <= end - address || (loads && program_is_compiled(guest->program, guest->pc)) ||
           find_in_block(checker, FINDING_OUTSIDE_BLOCK, guest->pc, end, block);
}

// The bytes that follow are marked as in use too, so that their stores need no search.
bool follow_heap_write(Checker *checker, Guest *guest, uint32_t address, uint32_t size) {
    const HeapBlock *block = heap_block_at(&checker->heap, address);
    if (!block || block->state == BLOCK_FREED || checker->heap.call != HEAP_NONE ||
        address - block->address >= block->size)
        return true;
    uint32_t left = block->address + block->size - address;
    uint32_t written = block->state == BLOCK_FROM_SBRK ? size : MIN_OF(size, left);
    return shadow_set(&checker->shadow, guest->arena, address,
                      address + MIN_OF(left, (uint32_t)MARKED_AHEAD), SHADOW_IN_USE) &&
           shadow_set(&checker->shadow, guest->arena, address, address + written,
                      SHADOW_WRITTEN | SHADOW_IN_USE);
}

// Calls to the allocator

static void check_free(Checker *checker) {
    Heap *heap = &checker->heap;
    uint32_t address = heap->old_block;
    const HeapBlock *block = heap_block_at(heap, address);
    if (block && block->address == address && block->state == BLOCK_FREED)
        find_in_block(checker, FINDING_DOUBLE_FREE, heap->called_at, address, block);
    else if (block && block->address == address && block->state == BLOCK_IN_USE)
        return;
    else if (block && block->state != BLOCK_FROM_SBRK && address - block->address <= block->size)
        find_in_block(checker, FINDING_WILD_FREE, heap->called_at, address, block);
    else if (heap->is_whole)
        checker_find(checker,
                     (Finding){.kind = FINDING_WILD_FREE, .pc = heap->called_at, .found = address});
}

static void begin_call(Checker *checker, HeapCall call, const uint32_t arguments[2], uint32_t pc) {
    Heap *heap = &checker->heap;
    heap->call = call;
    heap->called_at = pc;
    heap->old_block = call == HEAP_REALLOC || call == HEAP_FREE ? arguments[0] : 0;
    heap->size = call == HEAP_REALLOC ? arguments[1] : arguments[0];
    if (call == HEAP_CALLOC)
        heap->size *= arguments[1];
    if (heap->old_block)
        check_free(checker);
}

// Gives the size that the block had.
static uint32_t release_block(Checker *checker, uint32_t address) {
    HeapBlock *block = address ? heap_block_at(&checker->heap, address) : NULL;
    if (!block || block->address != address || block->state != BLOCK_IN_USE)
        return 0;
    block->state = BLOCK_FREED;
    block->freed_at = checker->heap.called_at;
    shadow_clear(&checker->shadow, address, address + block->size);
    return block->size;
}

// A realloc that fails keeps the old block. What it copies counts as written, as calloc's zeros do.
static bool end_call(Checker *checker, Guest *guest) {
    Heap *heap = &checker->heap;
    HeapCall call = heap->call;
    uint32_t address = call == HEAP_FREE ? 0 : guest->x[REG_A0], kept = 0;
    heap->call = HEAP_NONE;
    if (call == HEAP_FREE || address || heap->size == 0)
        kept = release_block(checker, heap->old_block);
    if (!address)
        return true;
    // A block from before the checks began has an unknown past.
    bool is_filled = call == HEAP_CALLOC || (heap->old_block && !kept);
    shadow_clear(&checker->shadow, address, address + heap->size);
    uint32_t filled = is_filled ? heap->size : MIN_OF(kept, heap->size);
    return add_block(heap, guest->arena,
                     (HeapBlock){address, heap->size, heap->called_at, .state = BLOCK_IN_USE}) &&
           shadow_set(&checker->shadow, guest->arena, address, address + filled,
                      SHADOW_WRITTEN | SHADOW_IN_USE);
}

static int entry_index(const Heap *heap, uint32_t address) {
    for (int i = 0; i < ALLOCATOR_ENTRIES; i++)
        if (heap->entries[i] == address && address != 0)
            return i;
    return -1;
}

bool heap_cares_about(const Heap *heap, uint32_t target) {
    return heap->call != HEAP_NONE ? target == heap->link : entry_index(heap, target) >= 0;
}

bool follow_heap_jump(Checker *checker, Guest *guest, uint32_t pc) {
    Heap *heap = &checker->heap;
    if (!BOARD_HAS_HEAP_CHECKS)
        return true;
    if (heap->call != HEAP_NONE)
        return guest->pc != heap->link || end_call(checker, guest);
    int index = entry_index(heap, guest->pc);
    if (index < 0 || !program_is_library(guest->program, guest->pc))
        return true;
    // memalign(alignment, size) gives what realloc(NULL, size) would.
    uint32_t arguments[2] = {index == MEMALIGN ? 0 : guest->x[REG_A0], guest->x[REG_A1]};
    heap->link = guest->x[REG_RA];
    begin_call(checker, allocator[index].call, arguments, check_blamed_pc(checker, pc));
    return true;
}

// Courses wrap each service in a function called malloc or free: its caller is the one to name.
bool check_heap_service(Checker *checker, const Guest *guest) {
    const CheckFrame *frame = innermost_frame(checker);
    uint32_t arguments[2];
    HeapCall call = BOARD_HAS_HEAP_CHECKS ? service_heap_call(guest, arguments) : HEAP_NONE;
    if (call == HEAP_NONE)
        return true;
    bool is_wrapped = frame_returns(frame) && entry_index(&checker->heap, frame->entry) >= 0;
    checker->heap.link = 0;
    begin_call(checker, call, arguments, is_wrapped ? frame->link - 4 : guest->pc);
    return !checker->refused;
}

bool follow_heap_service(Checker *checker, Guest *guest) {
    return !BOARD_HAS_HEAP_CHECKS || checker->heap.call == HEAP_NONE || checker->heap.link != 0 ||
           end_call(checker, guest);
}

bool heap_next_leak(Heap *heap, Finding *finding) {
    *finding = (Finding){.kind = FINDING_LEAK};
    for (size_t i = 0; heap->is_whole && i < block_count(heap); i++) {
        HeapBlock *block = &blocks_of(heap)[i];
        if (block->state != BLOCK_IN_USE || block->is_reported ||
            (finding->found && block->allocated_at != finding->pc))
            continue;
        block->is_reported = true;
        finding->pc = block->allocated_at;
        finding->found++;
        finding->size += block->size;
    }
    return finding->found != 0;
}
