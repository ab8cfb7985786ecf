// A program's bytes: flat text, and an image of chunks for everything else.
#include "apps/program/build.h"
#include "kernel/lib/bytes.h"

#include <string.h>

Program *program_create(Arena *arena, const Machine *machine, const MemoryMap *map) {
    Program *program = arena_alloc(arena, sizeof *program);
    if (program)
        *program = (Program){.arena = arena,
                             .machine = machine,
                             .map = map,
                             .entry = map->text,
                             .data_start = map->data,
                             .data_end = map->data,
                             .heap = map->heap,
                             .labels.spare = true};
    return program;
}

uint8_t *program_text_at(Program *program, uint32_t offset, uint32_t size) {
    Buffer *text = &program->text;
    if (offset + size > text->size) {
        uint32_t missing = offset + size - text->size;
        uint8_t *added = buffer_extend(program->arena, text, missing);
        if (!added)
            return NULL;
        memset(added, 0, missing);
    }
    return text->bytes + offset;
}

// How many of these bytes belong in the flat text.
static size_t text_share(const Program *program, uint32_t address, size_t size) {
    const MemoryMap *map = program->map;
    if (map->mixed && address - map->text > program->text.size + LONGEST_TEXT_GAP)
        return 0;
    const Region *region = map_region_at(map, map->text);
    uint32_t end = region->base + region->size;
    return address >= map->text && address < end ? MIN_OF(size, end - address) : 0;
}

static uint8_t *add_chunk(Program *program, uint32_t address, uint16_t size) {
    ChunkHeader header = {.address = address, .size = size};
    uint8_t *chunk = buffer_extend(program->arena, &program->image, sizeof header + size);
    return chunk ? (uint8_t *)memcpy(chunk, &header, sizeof header) + sizeof header : NULL;
}

bool program_add_bytes(Program *program, uint32_t address, const void *bytes, size_t size) {
    uint32_t text = program->map->text;
    for (const uint8_t *next = bytes; size;) {
        size_t part = text_share(program, address, size);
        bool is_text = part != 0;
        if (!is_text)
            part = MIN_OF(address < text ? MIN_OF(size, text - address) : size, UINT16_MAX);
        uint8_t *place = is_text ? program_text_at(program, address - text, part)
                                 : add_chunk(program, address, part);
        if (!place)
            return false;
        memcpy(place, next, part);
        next += part;
        address += part;
        size -= part;
    }
    return true;
}

bool program_next_chunk(const Program *program, uint32_t *cursor, Chunk *chunk) {
    if (*cursor >= program->image.size)
        return false;
    ChunkHeader header;
    const uint8_t *start = program->image.bytes + *cursor;
    memcpy(&header, start, sizeof header);
    *chunk = (Chunk){header.address, header.size, start + sizeof header};
    *cursor += sizeof header + header.size;
    return true;
}

typedef struct WideImmediate {
    uint32_t address, value;
} WideImmediate;

bool program_add_wide_immediate(Program *program, uint32_t address, uint32_t value) {
    WideImmediate entry = {address, value};
    return buffer_append(program->arena, &program->wide_immediates, &entry, sizeof entry);
}

bool program_wide_immediate(const Program *program, uint32_t address, uint32_t *value) {
    const WideImmediate *entries = (const WideImmediate *)program->wide_immediates.bytes;
    size_t count = program->wide_immediates.size / sizeof *entries;
    size_t found = count_up_to(entries, count, sizeof *entries, address);
    if (!found || entries[found - 1].address != address)
        return false;
    *value = entries[found - 1].value;
    return true;
}
