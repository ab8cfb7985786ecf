// Where the next byte goes. The pc may stand anywhere, since ORG also names devices and the top of
// a stack, but bytes need RAM that holds no others.
#include "apps/asm/dialects/jim/jim.h"
#include "kernel/lib/bytes.h"

typedef struct Stretch {
    uint32_t start, end;
} Stretch;

static bool close_stretch(Assembler *as) {
    Jim *jim = jim_of(as);
    Stretch stretch = {jim->start, as->section.pc};
    if (stretch.end <= stretch.start)
        return true;
    jim->lowest = MIN_OF(jim->lowest, stretch.start);
    jim->highest = MAX_OF(jim->highest, stretch.end);
    jim->reach = MAX_OF(jim->reach, stretch.end);
    return append(as, &jim->stretches, (Span){(const char *)&stretch, sizeof stretch});
}

// The first address from here on that cannot take a byte.
static uint32_t find_limit(Assembler *as, uint32_t address) {
    const Jim *jim = jim_of(as);
    const Region *region = map_region_at(as->program->map, address);
    uint32_t limit = region ? region->base + region->size : address;
    if (address >= jim->highest || !input_charge(as, jim->stretches.size / 64))
        return limit;
    const Stretch *stretches = (const Stretch *)jim->stretches.bytes;
    for (size_t i = 0; i < jim->stretches.size / sizeof *stretches; i++)
        if (stretches[i].end > address)
            limit = MIN_OF(limit, MAX_OF(stretches[i].start, address));
    return limit;
}

bool jim_move(Assembler *as, uint32_t address) {
    if (!close_stretch(as))
        return false;
    const Program *program = as->program;
    as->section.pc = jim_of(as)->start = address;
    as->section.limit = find_limit(as, address);
    // The flat text has no gaps, so bytes far past its end go to the image.
    as->section.flat =
        address < program->map->regions[0].size && address <= program->text.size + LONGEST_TEXT_GAP;
    as->names.fresh_label = NULL;
    return !as->stopped;
}

bool jim_reserve(Assembler *as, uint32_t size) {
    uint32_t start = as->section.pc;
    if (size > INT32_MAX || size > UINT32_MAX - start)
        return parser_fail(&as->parser, (Span){0}, "cannot reserve %d bytes at 0x%08x",
                           (int32_t)size, start);
    if (size && map_region_at(as->program->map, start))
        jim_of(as)->reach = MAX_OF(jim_of(as)->reach, start + size);
    return !size || jim_move(as, start + size);
}

bool jim_has_room(Assembler *as, Span where, uint32_t size) {
    uint32_t limit = as->section.limit;
    if (size <= limit - as->section.pc)
        return true;
    if (map_region_at(as->program->map, limit)) {
        parser_fail(&as->parser, where, "0x%08x already holds code or data", limit);
        parser_help(&as->parser, "an ORG has brought two parts of the program together");
    } else {
        parser_fail(&as->parser, where, "there is no memory at 0x%08x", limit);
        parser_help(&as->parser, "RAM is at 0 to 0xffff and 0x40000 to 0x7ffff");
    }
    as->stopped = !as->passes.muted; // every line from here would say the same
    return false;
}
