// Builds a memory map for an executable that was not linked for one of the machine's own.
#include "apps/load/layout.h"

#include "kernel/lib/bytes.h"

enum { MIB = 1 << 20, HEAP_BYTES = 4 * MIB, STACK_BYTES = 4 * MIB, HEAP_ALIGNMENT = 16 };
enum { READ_WRITE = REGION_READ | REGION_WRITE };

bool layout_add(SegmentList *layout, Segment segment) {
    for (unsigned i = 0; i < layout->count; i++)
        if (ranges_overlap(layout->segments[i].range, segment.range))
            return false;
    if (layout->count == LIMIT_ELF_SEGMENTS)
        return false;
    unsigned place = layout->count++;
    for (; place > 0 && layout->segments[place - 1].range.start > segment.range.start; place--)
        layout->segments[place] = layout->segments[place - 1];
    layout->segments[place] = segment;
    return true;
}

// The heap follows the last writable segment, or else the last of all.
static unsigned last_data_segment(const SegmentList *layout) {
    for (unsigned i = layout->count; i-- > 0;)
        if (layout->segments[i].access & REGION_WRITE)
            return i;
    return layout->count - 1;
}

uint32_t layout_data_end(const SegmentList *layout) {
    return layout->segments[last_data_segment(layout)].range.end;
}

static AddressRange range_of(const Region *region) {
    return (AddressRange){region->base, region->base + region->size};
}

static bool lies_within(AddressRange inner, AddressRange outer) {
    return inner.start >= outer.start && inner.end <= outer.end;
}

static AddressRange region_at(const MemoryMap *map, uint32_t address) {
    const Region *region = map_region_at(map, address);
    return region ? range_of(region) : (AddressRange){0};
}

static bool fits_map(const SegmentList *layout, const MemoryMap *usual) {
    for (unsigned i = 0; i < layout->count; i++) {
        AddressRange range = layout->segments[i].range;
        bool is_code = layout->segments[i].access & REGION_EXECUTE;
        if (!lies_within(range, is_code ? layout->text : region_at(usual, usual->data)))
            return false;
    }
    return layout->text.start == usual->text &&
           lies_within(layout->text, region_at(usual, usual->text));
}

typedef struct Builder {
    MemoryMap *map;
    unsigned count; // the text is region 0
    bool overflowed;
} Builder;

static void add_region(Builder *builder, AddressRange range, const char *name, uint8_t access) {
    if (builder->count == MAP_REGIONS)
        builder->overflowed = true;
    else
        builder->map->regions[builder->count++] =
            (Region){range.start, range.end - range.start, name, access};
}

// Adds a part of a segment. Ranges come in order of address. Neighbours share a region, unless the
// text lies between them.
static void add_data(Builder *builder, AddressRange range, uint8_t access) {
    if (range.start >= range.end)
        return;
    Region *last = &builder->map->regions[builder->count - 1];
    bool joins =
        builder->count > 1 && range.start <= (uint64_t)range_of(last).end + HEAP_BYTES &&
        !ranges_overlap((AddressRange){last->base, range.end}, range_of(builder->map->regions));
    if (joins) {
        last->size = range.end - last->base;
        last->access |= access;
    } else {
        add_region(builder, range, "data", access);
    }
}

// Code in a segment other than the text's stays executable.
static void add_data_around_text(Builder *builder, AddressRange range, uint8_t access,
                                 AddressRange text) {
    range = range_in_words(range);
    access = READ_WRITE | (ranges_overlap(range, text) ? 0 : access);
    add_data(builder, (AddressRange){range.start, MIN_OF(range.end, text.start)}, access);
    add_data(builder, (AddressRange){MAX_OF(range.start, text.end), range.end}, access);
}

static bool is_free(const Builder *builder, AddressRange range) {
    for (unsigned i = 0; i < builder->count; i++)
        if (ranges_overlap(range, range_of(&builder->map->regions[i])))
            return false;
    return true;
}

// The stack goes in its usual place, or in the first free one below.
static void add_stack(Builder *builder, const MemoryMap *usual) {
    AddressRange stack = region_at(usual, usual->sp);
    while (!is_free(builder, stack) && stack.start > STACK_BYTES) {
        stack = (AddressRange){stack.start - STACK_BYTES, stack.end - STACK_BYTES};
        builder->map->sp -= STACK_BYTES;
    }
    builder->overflowed |= !is_free(builder, stack);
    add_region(builder, stack, "stack", READ_WRITE);
}

// The last data segment's region goes on to hold the heap. Where the machine's heap may grow, that
// is as far as the next segment or the stack; otherwise it is HEAP_BYTES.
static uint32_t heap_end(const MemoryMap *usual, uint32_t heap, uint32_t next_segment) {
    AddressRange stack = region_at(usual, usual->sp);
    if (next_segment <= heap || next_segment - heap <= HEAP_BYTES)
        return next_segment;
    if (region_at(usual, usual->heap).end - usual->heap <= HEAP_BYTES)
        return heap + HEAP_BYTES;
    if (stack.end <= heap)
        return next_segment;
    return MIN_OF(MAX_OF(stack.start, heap + HEAP_BYTES), next_segment);
}

static void add_segments(Builder *builder, const SegmentList *layout, const MemoryMap *usual) {
    MemoryMap *map = builder->map;
    for (unsigned i = 0; i < layout->count; i++) {
        AddressRange range = layout->segments[i].range;
        bool is_last = i + 1 == layout->count;
        if (i == last_data_segment(layout)) {
            map->extern_base = map->data = range.start;
            range.end =
                heap_end(usual, map->heap,
                         is_last ? layout_ceiling(usual) : layout->segments[i + 1].range.start);
        }
        add_data_around_text(builder, range, layout->segments[i].access, layout->text);
    }
}

// As in the machine's own map, a large heap is opened only as the program asks for it.
static void let_heap_grow(MemoryMap *map) {
    Region *region = (Region *)map_region_at(map, map->heap);
    if (!region || region->size <= 2 * HEAP_BYTES)
        return;
    region->access |= REGION_GROWS;
    map->first_mib = MIN_OF((map->heap - region->base + HEAP_BYTES) / MIB + 1, UINT8_MAX);
}

// The machine's devices may lie over memory of their own.
static void add_device_memory(Builder *builder, const MemoryMap *usual) {
    for (const Region *at = usual->regions; at < usual->regions + MAP_REGIONS; at++)
        if (at->size && at->base >= layout_ceiling(usual))
            add_region(builder, range_of(at), at->name, at->access);
}

bool layout_map(const SegmentList *layout, const MemoryMap *usual, MemoryMap *map) {
    uint32_t heap = (layout_data_end(layout) + HEAP_ALIGNMENT - 1) & -HEAP_ALIGNMENT;
    *map = *usual;
    map->name = NULL;
    if (fits_map(layout, usual)) {
        map->heap = MAX_OF(map->heap, heap);
        return true;
    }
    Builder builder = {.map = map};
    map->text = layout->text.start;
    map->heap = heap;
    add_region(&builder, layout->text, "text", REGION_READ | REGION_EXECUTE);
    add_segments(&builder, layout, usual);
    add_stack(&builder, usual);
    add_device_memory(&builder, usual);
    while (builder.count < MAP_REGIONS)
        map->regions[builder.count++] = (Region){0};
    let_heap_grow(map);
    return !builder.overflowed;
}
