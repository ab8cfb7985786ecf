// The shadow bits, which tell which bytes of the stack and the heap were written, and the checks
// that need no more than those.
#include "apps/analysis/check/checker.h"
#include "apps/analysis/debug/place.h"
#include "kernel/lib/bytes.h"

#include <string.h>

// So many bytes above the first sp are watched too, when nothing has been put there.
enum { ABOVE_FIRST_SP = 64 };

// A stack that shares its region with code or data has no lower end to tell them apart by.
static void begin_stack(Shadow *shadow, const Guest *guest, bool midway) {
    const MemoryMap *map = guest->program->map;
    const Region *stack = map_region_at(map, map->sp);
    uint32_t sp = guest->x[REG_SP] & ~3u;
    bool apart =
        stack && stack != map_region_at(map, map->data) && stack != map_region_at(map, map->text);
    shadow->stack_floor = apart ? stack->base : 0;
    shadow->stack_end = apart ? stack->base + stack->size : 0;
    shadow->stack_top =
        MIN_OF(sp + (!midway && sp == map->sp ? ABOVE_FIRST_SP : 0), shadow->stack_end);
}

void shadow_begin(Shadow *shadow, const Guest *guest, bool midway) {
    const MemoryMap *map = guest->program->map;
    const Region *heap = map_region_at(map, guest->program->heap);
    shadow->stack.size = shadow->heap.size = 0;
    shadow->heap_base = shadow->heap_break = guest->services->state.heap_break;
    shadow->heap_end = heap && heap != map_region_at(map, map->sp) ? heap->base + heap->size : 0;
    begin_stack(shadow, guest, midway);
}

bool check_bounds(Checker *checker, const Guest *guest, uint32_t address, uint32_t size,
                  bool loads) {
    const Shadow *shadow = &checker->shadow;
    uint32_t sp = guest->x[REG_SP];
    if (!shadow_on_stack(shadow, address))
        return check_heap_access(checker, guest, address, size, loads);
    return address >= sp || !shadow_on_stack(shadow, sp - 1) ||
           checker_find(
               checker,
               (Finding){
                   .kind = FINDING_BELOW_SP, 0, guest->pc, checker->writers[REG_SP], sp, address});
}

// At most 8 bits.
static bool any_bit(const Buffer *bits, uint32_t first, uint32_t count) {
    uint32_t byte = first / 8, window = byte < bits->size ? bits->bytes[byte] : 0;
    if (byte + 1 < bits->size)
        window |= (uint32_t)bits->bytes[byte + 1] << 8;
    return window >> first % 8 & ((1u << count) - 1);
}

static void fill_bits(Buffer *bits, uint32_t first, uint32_t end, bool value) {
    while (first < end) {
        if (first % 8 == 0 && end - first >= 64) {
            memset(&bits->bytes[first / 8], value ? 0xff : 0, (end - first) / 8);
            first += (end - first) & ~7u;
            continue;
        }
        uint32_t count = MIN_OF(8 - first % 8, end - first);
        uint8_t mask = (uint8_t)(((1u << count) - 1) << first % 8), *byte = &bits->bytes[first / 8];
        *byte = value ? *byte | mask : *byte & ~mask;
        first += count;
    }
}

static bool set_bits(Arena *arena, Buffer *bits, uint32_t first, uint32_t end) {
    uint32_t size = (end + 7) / 8;
    if (size > bits->size) {
        uint32_t added = size - bits->size;
        uint8_t *fresh = buffer_extend(arena, bits, added);
        if (!fresh)
            return false;
        memset(fresh, 0, added);
    }
    fill_bits(bits, first, end, true);
    return true;
}

// One written byte is enough: a word may hold the end of a string, or a structure's padding.
bool check_written(Checker *checker, const Guest *guest, uint32_t address, uint32_t size) {
    const Shadow *shadow = &checker->shadow;
    bool stack = shadow_on_stack(shadow, address);
    if (stack ? address < guest->x[REG_SP] || address + size > shadow->stack_top ||
                    any_bit(&shadow->stack, shadow->stack_top - address - size, size)
              : address < shadow->heap_base || address >= shadow->heap_break ||
                    any_bit(&shadow->heap, address - shadow->heap_base, size))
        return true;
    if (program_is_compiled(guest->program, guest->pc))
        return true;
    const HeapBlock *block = stack ? NULL : heap_block_at(&checker->heap, address);
    if (!stack && !block)
        return true;
    FindingKind kind = stack ? FINDING_UNWRITTEN_STACK : FINDING_UNWRITTEN_HEAP;
    uint32_t cause = stack ? check_stack_owner(checker, address) : block->allocated_at;
    return checker_find(checker, (Finding){.kind = kind, 0, guest->pc, cause, 0, address});
}

bool shadow_write(Shadow *shadow, Arena *arena, uint32_t address, uint32_t size) {
    uint32_t end = address + size;
    if (shadow_on_stack(shadow, address) && address < shadow->stack_top)
        return set_bits(arena, &shadow->stack, shadow->stack_top - MIN_OF(end, shadow->stack_top),
                        shadow->stack_top - address);
    if (address < shadow->heap_base || address >= shadow->heap_break)
        return true;
    return set_bits(arena, &shadow->heap, address - shadow->heap_base,
                    MIN_OF(end, shadow->heap_break) - shadow->heap_base);
}

void shadow_release_stack(Shadow *shadow, uint32_t from, uint32_t to) {
    if (shadow_on_stack(shadow, from) && shadow_on_stack(shadow, to) && from < shadow->stack_top)
        fill_bits(&shadow->stack, shadow->stack_top - MIN_OF(to, shadow->stack_top),
                  MIN_OF(shadow->stack_top - from, 8 * shadow->stack.size), false);
}

void shadow_release_heap(Shadow *shadow, uint32_t from, uint32_t to) {
    if (from >= shadow->heap_base)
        fill_bits(&shadow->heap, from - shadow->heap_base,
                  MIN_OF(to - shadow->heap_base, 8 * shadow->heap.size), false);
}
