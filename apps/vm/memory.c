// How extents are placed, grown and joined.
//
// The first write to an address finds the hole around it: the part of its region that has no RAM.
// The nearer extent at the hole's edge is stretched over the address, with some slack beyond, or a
// new extent is started if both are far away. Two that come to touch are joined.
#include "apps/vm/memory.h"

#include "kernel/lib/bytes.h"

#include <string.h>

enum { GRANULE = LIMIT_MEMORY_GRANULE, MIB_SHIFT = 20, LONG_RUN = 32768 };

uint32_t memory_region_size(const Guest *guest, const Region *region) {
    uint64_t open = (uint64_t)guest->memory.open_mib << MIB_SHIFT;
    return region->access & REGION_GROWS && open < region->size ? (uint32_t)open : region->size;
}

const Region *memory_region(const Guest *guest, uint32_t address) {
    const Region *region = map_region_at(guest->program->map, address);
    return region && address - region->base < memory_region_size(guest, region) ? region : NULL;
}

// The open part doubles, so that many small calls of sbrk seldom make an extent grow.
bool memory_open_heap(Guest *guest, uint32_t end) {
    const Region *region = map_region_at(guest->program->map, guest->program->heap);
    if (!region || end - region->base >= region->size)
        return false;
    while (!memory_region(guest, end))
        guest->memory.open_mib *= 2;
    return true;
}

static uint32_t text_in_place_size(const Guest *guest) {
    return guest->memory.text_in_place ? (guest->program->text.size + 3) & ~3u : 0;
}

bool memory_is_text_in_place(const Guest *guest, uint32_t address) {
    return address - guest->program->map->text < text_in_place_size(guest);
}

bool memory_allows(const Guest *guest, const Region *region, unsigned access) {
    return region && (guest->smc || (region->access & access) == access);
}

// The engines' caches count as free, since the arena drops them when memory needs the room. So
// whether a program fits does not depend on the engine.
static size_t room_for_memory(const Guest *guest) {
    return arena_room(guest->arena) + guest->steps.buffer.capacity + guest->blocks.buffer.capacity +
           guest->traces.buffer.capacity;
}

static uint32_t last_of(const Extent *extent) {
    return extent->base + extent->bytes.size - 1;
}

static bool lies_in(const Extent *extent, const Region *region) {
    return extent->bytes.size && last_of(extent) - region->base < region->size + 3;
}

// The stretch of a region around an address that no extent holds, and the extents at its ends.
typedef struct Hole {
    Range range;
    Extent *below, *above;
} Hole;

// The part of a region that an extent at the address may cover: it must not hide text in place.
static Range free_range(const Guest *guest, const Region *region, uint32_t address) {
    Range range = {region->base & ~3u, (region->base + memory_region_size(guest, region) - 1) | 3};
    uint32_t text = guest->program->map->text, size = text_in_place_size(guest);
    if (size && address < text)
        range.last = MIN_OF(range.last, text - 1);
    else if (size)
        range.low = MAX_OF(range.low, text + size);
    return range;
}

static Hole find_hole(Guest *guest, const Region *region, uint32_t address) {
    Hole hole = {.range = free_range(guest, region, address)};
    for (unsigned i = 0; i < guest->memory.count; i++) {
        Extent *extent = &guest->memory.extents[i];
        if (!lies_in(extent, region))
            continue;
        if (extent->base < address && last_of(extent) >= hole.range.low) {
            hole.below = extent;
            hole.range.low = last_of(extent) + 1;
        } else if (extent->base > address && extent->base <= hole.range.last) {
            hole.above = extent;
            hole.range.last = extent->base - 1;
        }
    }
    return hole;
}

static unsigned count_extents(const Guest *guest, const Region *region) {
    unsigned count = 0;
    for (unsigned i = 0; i < guest->memory.count; i++)
        count += lies_in(&guest->memory.extents[i], region);
    return count;
}

// Every region must still be able to have one extent.
static bool can_spare_extent(const Guest *guest) {
    const Region *regions = guest->program->map->regions;
    unsigned promised = 0;
    for (const Region *region = regions; region < regions + MAP_REGIONS; region++)
        if (region->size)
            promised += MAX_OF(count_extents(guest, region), 1u);
    return promised < LIMIT_EXTENTS;
}

static uint8_t quick_accesses(const Guest *guest, const Region *region) {
    if (region->access & REGION_UNDER_DEVICES)
        return 0;
    if (!memory_allows(guest, region, REGION_WRITE))
        return REGION_READ;
    return REGION_READ | (region->access & REGION_TRANSPARENT ? REGION_TRANSPARENT : REGION_WRITE);
}

// NULL if all are in use.
static Extent *unused_extent(Guest *guest, const Region *region) {
    Memory *memory = &guest->memory;
    Extent *extent = memory->extents;
    while (extent->bytes.size)
        if (++extent == memory->extents + LIMIT_EXTENTS)
            return NULL;
    memory->count = MAX_OF(memory->count, extent - memory->extents + 1);
    *extent = (Extent){.quick = quick_accesses(guest, region)};
    return extent;
}

// Whether a gap is too wide to fill with zeros. A region in many extents is slow to use, so once it
// has two, any gap is filled that takes little of the free RAM.
static bool is_far(const Guest *guest, const Region *region, const Extent *extent, uint32_t gap) {
    return gap > MAX_OF((uint32_t)LIMIT_MEMORY_GAP, extent->bytes.size) &&
           (count_extents(guest, region) < 2 || gap > room_for_memory(guest) / 32);
}

// The extent to stretch over the range, or NULL for a new one.
static Extent *choose_extent(const Guest *guest, const Region *region, const Hole *hole,
                             Range range) {
    uint32_t down = hole->below ? range.low - hole->range.low : UINT32_MAX;
    uint32_t up = hole->above ? hole->range.last - range.last : UINT32_MAX;
    Extent *nearest = down <= up ? hole->below : hole->above;
    if (nearest && is_far(guest, region, nearest, MIN_OF(down, up)) && can_spare_extent(guest))
        return NULL;
    return nearest;
}

// Widens a range by some slack on either side, and to whole granules, as far as the hole allows.
static Range pad(Range range, uint32_t before, uint32_t after, const Hole *hole) {
    range.low -= MIN_OF(before, range.low - hole->range.low);
    range.last += MIN_OF(after, hole->range.last - range.last);
    return (Range){MAX_OF(range.low & -GRANULE, hole->range.low),
                   MIN_OF(range.last | (GRANULE - 1), hole->range.last)};
}

// Makes an extent cover a range as well, with zeros.
static bool stretch(Guest *guest, Extent *extent, Range range) {
    uint32_t old_size = extent->bytes.size;
    uint32_t low = old_size ? MIN_OF(range.low, extent->base) : range.low;
    uint32_t size = (old_size ? MAX_OF(range.last, last_of(extent)) : range.last) - low + 1;
    uint32_t shift = old_size ? extent->base - low : 0;
    if (!buffer_reserve(guest->arena, &extent->bytes, size))
        return false;
    uint8_t *bytes = extent->bytes.bytes;
    if (shift)
        arena_slide_up(bytes, old_size, shift);
    memset(bytes, 0, shift);
    memset(bytes + shift + old_size, 0, size - shift - old_size);
    extent->base = low;
    extent->bytes.size = size;
    extent->code_size = 0; // the caches are about to be emptied
    buffer_trim(guest->arena, &extent->bytes);
    guest->memory.changes++;
    return true;
}

// One long extent is quicker to use than two that touch.
static void join(Guest *guest, Extent *lower, Extent *upper) {
    if (!lower || !upper || lower == upper || last_of(lower) + 1 != upper->base ||
        room_for_memory(guest) < upper->bytes.size ||
        !stretch(guest, lower, (Range){upper->base, last_of(upper)}))
        return;
    memcpy(lower->bytes.bytes + (upper->base - lower->base), upper->bytes.bytes, upper->bytes.size);
    buffer_free(guest->arena, &upper->bytes);
}

// Doubles an extent while RAM is plentiful, and adds ever less as it runs out. Growing empties the
// engines' caches, which costs more once the guest has run for a while. A little declared data is
// covered whole, so that the translator's margin lies beyond all of it.
static uint32_t slack_for(const Guest *guest, const Extent *extent, uint32_t last) {
    uint32_t size = extent ? extent->bytes.size : 0, declared = guest->program->data_end - last;
    if (declared <= LIMIT_LONG_RUN_SLACK && BOARD_HAS_TRANSLATOR)
        size = MAX_OF(size, declared);
    if (guest->instructions == 0)
        size = MIN_OF(size, (uint32_t)LIMIT_LOADING_SLACK);
    if (guest->instructions > LONG_RUN)
        size = MAX_OF(3 * size, (uint32_t)LIMIT_LONG_RUN_SLACK);
    return WINDOW_MARGIN +
           (uint32_t)MIN_OF(size, room_for_memory(guest) / LIMIT_MEMORY_SLACK_SHARE);
}

// From the extent's edge, over what is needed, and on in the same direction.
static Range range_to_add(const Hole *hole, const Extent *extent, Range needed, uint32_t slack) {
    if (extent && extent == hole->above)
        return (Range){pad(needed, slack, 0, hole).low, hole->range.last};
    Range range = pad(needed, 0, slack, hole);
    return (Range){extent ? hole->range.low : range.low, range.last};
}

// `budget` is the most RAM that it may take.
static Extent *back(Guest *guest, const Region *region, uint32_t address, uint32_t size,
                    size_t budget) {
    Hole hole = find_hole(guest, region, address);
    Range needed = {address, address + MIN_OF(size - 1, hole.range.last - address)};
    Extent *extent = choose_extent(guest, region, &hole, needed);
    Range range = range_to_add(&hole, extent, needed, slack_for(guest, extent, needed.last));
    if (range.last - range.low >= budget)
        return NULL;
    extent = extent ? extent : unused_extent(guest, region);
    if (!extent ||
        (!stretch(guest, extent, range) && !stretch(guest, extent, pad(needed, 0, 0, &hole))))
        return NULL;
    join(guest, extent, hole.above);
    join(guest, hole.below, extent);
    return memory_extent(guest, address);
}

Extent *memory_back(Guest *guest, const Region *region, uint32_t address, uint32_t size) {
    Extent *extent = memory_extent(guest, address);
    return extent ? extent : back(guest, region, address, size, SIZE_MAX);
}

void memory_back_if_cheap(Guest *guest, const Region *region, uint32_t address) {
    size_t room = room_for_memory(guest);
    if (room > arena_size(guest->arena) / 2 && memory_allows(guest, region, REGION_WRITE) &&
        !memory_extent(guest, address) && !memory_is_text_in_place(guest, address))
        back(guest, region, address, 1, room / 8);
}
