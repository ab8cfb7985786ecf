#include "apps/load/layout.h"

#include "kernel/lib/bytes.h"

enum { HEAP_BYTES = 4 << 20, STACK_BYTES = 4 << 20, HEAP_ALIGNMENT = 16 };
enum { READ_WRITE = REGION_READ | REGION_WRITE };

bool layout_add(Layout *layout, Segment segment) {
    for (unsigned i = 0; i < layout->count; i++)
        if (spans_overlap(layout->segments[i].span, segment.span))
            return false;
    if (layout->count == LIMIT_ELF_SEGMENTS)
        return false;
    unsigned place = layout->count++;
    for (; place > 0 && layout->segments[place - 1].span.start > segment.span.start; place--)
        layout->segments[place] = layout->segments[place - 1];
    layout->segments[place] = segment;
    return true;
}

// The heap follows the last writable segment, or else the last of all.
static unsigned last_data_segment(const Layout *layout) {
    for (unsigned i = layout->count; i-- > 0;)
        if (layout->segments[i].access & REGION_WRITE)
            return i;
    return layout->count - 1;
}

uint32_t layout_data_end(const Layout *layout) {
    return layout->segments[last_data_segment(layout)].span.end;
}

static Span span_of(const Region *region) {
    return (Span){region->base, region->base + region->size};
}

static bool lies_within(Span inner, Span outer) {
    return inner.start >= outer.start && inner.end <= outer.end;
}

static Span region_at(const MemoryMap *map, uint32_t address) {
    const Region *region = map_region_at(map, address);
    return region ? span_of(region) : (Span){0};
}

static bool fits_map(const Layout *layout, const MemoryMap *usual) {
    for (unsigned i = 0; i < layout->count; i++) {
        Span span = layout->segments[i].span;
        bool is_code = layout->segments[i].access & REGION_EXECUTE;
        if (!lies_within(span, is_code ? layout->text : region_at(usual, usual->data)))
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

static void add_region(Builder *builder, Span span, const char *name, uint8_t access) {
    if (builder->count == MAP_REGIONS)
        builder->overflowed = true;
    else
        builder->map->regions[builder->count++] =
            (Region){span.start, span.end - span.start, name, access};
}

// Spans come in order of address. Neighbours share a region, unless the text lies between them.
static void add_data(Builder *builder, Span span, uint8_t access) {
    if (span.start >= span.end)
        return;
    Region *last = &builder->map->regions[builder->count - 1];
    bool joins = builder->count > 1 && span.start <= (uint64_t)span_of(last).end + HEAP_BYTES &&
                 !spans_overlap((Span){last->base, span.end}, span_of(builder->map->regions));
    if (joins) {
        last->size = span.end - last->base;
        last->access |= access;
    } else {
        add_region(builder, span, "data", access);
    }
}

// Code in a segment other than the text's stays executable.
static void add_data_around_text(Builder *builder, Span span, uint8_t access, Span text) {
    span = span_in_words(span);
    access = READ_WRITE | (spans_overlap(span, text) ? 0 : access);
    add_data(builder, (Span){span.start, MIN_OF(span.end, text.start)}, access);
    add_data(builder, (Span){MAX_OF(span.start, text.end), span.end}, access);
}

static bool is_free(const Builder *builder, Span span) {
    for (unsigned i = 0; i < builder->count; i++)
        if (spans_overlap(span, span_of(&builder->map->regions[i])))
            return false;
    return true;
}

// In its usual place, or the first free one below.
static void add_stack(Builder *builder, const MemoryMap *usual) {
    Span stack = region_at(usual, usual->sp);
    while (!is_free(builder, stack) && stack.start > STACK_BYTES) {
        stack = (Span){stack.start - STACK_BYTES, stack.end - STACK_BYTES};
        builder->map->sp -= STACK_BYTES;
    }
    builder->overflowed |= !is_free(builder, stack);
    add_region(builder, stack, "stack", READ_WRITE);
}

bool layout_map(const Layout *layout, const MemoryMap *usual, MemoryMap *map) {
    uint32_t heap = (layout_data_end(layout) + HEAP_ALIGNMENT - 1) & -HEAP_ALIGNMENT;
    *map = *usual;
    map->name = NULL;
    if (fits_map(layout, usual)) {
        map->heap = MAX_OF(map->heap, heap);
        return true;
    }
    Builder builder = {.map = map};
    add_region(&builder, layout->text, "text", REGION_READ | REGION_EXECUTE);
    for (unsigned i = 0; i < layout->count; i++) {
        Span span = layout->segments[i].span;
        uint32_t next = i + 1 < layout->count ? layout->segments[i + 1].span.start : map->devices;
        if (i == last_data_segment(layout)) {
            map->extern_base = map->data = span.start;
            span.end = next - span.end > HEAP_BYTES + HEAP_ALIGNMENT ? heap + HEAP_BYTES : next;
        }
        add_data_around_text(&builder, span, layout->segments[i].access, layout->text);
    }
    add_stack(&builder, usual);
    while (builder.count < MAP_REGIONS)
        map->regions[builder.count++] = (Region){0};
    map->text = layout->text.start;
    map->heap = heap;
    return !builder.overflowed;
}
