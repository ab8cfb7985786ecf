// Sections, and where their bytes are kept. The first .text goes straight into the program's text;
// all else shares its image, as chunks that leave zeros out.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

enum { WORTH_FILLING = 2 * sizeof(ChunkHeader) }; // a longer gap starts a new chunk

static Section *saved(const Assembler *as, uint32_t index) {
    return (Section *)as->sections.list.bytes + index - 1;
}

Section *section_at(Assembler *as, uint32_t index) {
    return index == as->sections.index ? &as->section : saved(as, index);
}

uint32_t section_base(const Assembler *as, uint32_t index) {
    return index ? saved(as, index)->base : 0;
}

uint32_t section_count(const Assembler *as) {
    return as->sections.list.size / sizeof(Section);
}

void section_switch(Assembler *as, uint32_t index) {
    *saved(as, as->sections.index) = as->section;
    as->section = *saved(as, index);
    as->sections.previous = as->sections.index;
    as->sections.index = index;
    as->names.fresh_label = NULL;
}

static uint32_t region_end(const MemoryMap *map, uint32_t address) {
    const Region *region = map_region_at(map, address);
    return region ? region->base + region->size : address;
}

static bool add_section(Assembler *as, Rank rank, bool placed) {
    if (section_count(as) >= LIMIT_SECTIONS)
        return stop_at_limit(as, (Span){0}, "sections", LIMIT_SECTIONS);
    Section *section = grow(as, &as->sections.list, sizeof *section);
    if (!section)
        return false;
    const MemoryMap *map = as->program->map;
    uint32_t start = rank <= RANK_NAMED_TEXT ? map->text : map->data, base = placed ? start : 0;
    *section = (Section){.base = base,
                         .pc = base,
                         .end = base,
                         .limit = region_end(map, start) - (start - base),
                         .veneers_due = UINT32_MAX,
                         .rank = rank,
                         .alignment = rank <= RANK_NAMED_TEXT ? 2 : 0,
                         .placed = placed,
                         .flat = placed && start == map->text};
    return true;
}

bool sections_begin(Assembler *as) {
    as->sections.list.size = 0;
    const MemoryMap *map = as->program->map;
    if (!add_section(as, RANK_TEXT, true) || !add_section(as, RANK_DATA, map->data != map->text))
        return false;
    as->sections.index = as->sections.previous = SECTION_TEXT;
    as->section = *saved(as, SECTION_TEXT);
    return true;
}

bool section_select(Assembler *as, Span name, Rank rank) {
    Symbol *symbol = symbol_enter(as, name, SPACE_SECTIONS);
    if (!symbol)
        return false;
    if (!symbol->value || symbol->value > section_count(as)) {
        if (!add_section(as, rank, false))
            return false;
        symbol->value = section_count(as);
    }
    section_switch(as, symbol->value);
    return true;
}

bool section_set_pc(Assembler *as, Span where, uint32_t pc) {
    if (!map_region_at(as->program->map, pc))
        return parser_fail(&as->parser, where, "there is no memory at 0x%08x", pc);
    as->section.end = MAX_OF(as->section.end, as->section.pc);
    as->section.pc = pc;
    as->sections.chunk_section = 0; // the gap after the last chunk may now hold other bytes
    const MemoryMap *map = as->program->map;
    as->section.limit = region_end(map, pc);
    as->section.flat = (in_code(as) || map->data != map->text) && pc >= map->text &&
                       as->section.limit == region_end(map, map->text);
    as->names.fresh_label = NULL;
    return true;
}

static bool refuse_overflow(Assembler *as, Span where) {
    const MemoryMap *map = as->program->map;
    const Region *region = map_region_at(map, in_code(as) ? map->text : map->data);
    as->stopped = true;
    return parser_fail(&as->parser, where, "past the limit of %u bytes in the %s segment",
                       region->size, region->name);
}

bool section_skip(Assembler *as, Span where, uint64_t size) {
    if (size > as->section.limit - as->section.pc)
        return refuse_overflow(as, where);
    as->section.pc += size;
    if (size)
        as->names.fresh_label = NULL;
    return true;
}

static uint8_t *reserve_in_image(Assembler *as, uint32_t pc, uint32_t size) {
    Buffer *image = &as->program->image;
    uint32_t gap = pc - as->sections.chunk_end,
             used = image->size - as->sections.chunk - sizeof(ChunkHeader);
    bool joins = image->size && as->sections.chunk_section == as->sections.index &&
                 gap <= WORTH_FILLING && used + gap + size <= UINT16_MAX;
    uint8_t *added = grow(as, image, (joins ? gap : sizeof(ChunkHeader)) + size);
    if (!added)
        return NULL;
    if (!joins)
        as->sections.chunk = added - image->bytes;
    ChunkHeader *header = (ChunkHeader *)(image->bytes + as->sections.chunk);
    if (!joins)
        *header = (ChunkHeader){.address = pc, .section = here(as).section};
    else if (gap)
        memset(added, 0, gap);
    header->size = image->size - as->sections.chunk - sizeof *header;
    as->sections.chunk_section = as->sections.index;
    as->sections.chunk_end = pc + size;
    return image->bytes + image->size - size;
}

uint8_t *section_reserve(Assembler *as, uint32_t size) {
    Program *program = as->program;
    uint32_t pc = as->section.pc, offset = pc - program->map->text;
    if (!section_skip(as, (Span){0}, size))
        return NULL;
    if (program->listing && !listing_add_bytes(as, pc, size))
        return NULL;
    if (!as->section.flat)
        return reserve_in_image(as, pc, size);
    if (offset == program->text.size)
        return grow(as, &program->text, size);
    uint8_t *place = program_text_at(program, offset, size);
    if (!place)
        out_of_memory(as);
    return place;
}

static bool is_zero(const uint8_t *bytes, uint32_t size) {
    while (size && !bytes[size - 1])
        size--;
    return !size;
}

bool section_put(Assembler *as, const void *bytes, uint32_t size) {
    if (!size || (!as->section.flat && !as->program->listing && is_zero(bytes, size)))
        return section_skip(as, (Span){0}, size);
    uint8_t *place = section_reserve(as, size);
    if (place)
        copy_words(place, bytes, size);
    return place != NULL;
}

bool section_fill(Assembler *as, Span where, uint32_t count, const void *bytes, uint32_t size) {
    uint64_t total = (uint64_t)count * size;
    if (is_zero(bytes, size) || total > as->section.limit - as->section.pc)
        return section_skip(as, where, total);
    uint8_t block[ASM_FILL_BYTES];
    uint32_t per_block = MIN_OF(count, sizeof block / size);
    for (uint32_t i = 0; i < per_block; i++)
        memcpy(block + i * size, bytes, size);
    for (; count; count -= MIN_OF(count, per_block))
        if (!section_put(as, block, MIN_OF(count, per_block) * size))
            return false;
    return true;
}
