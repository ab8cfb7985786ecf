// Joins the files: places their sections, adds library routines and the symbols that a linker
// defines, and patches what still waits.
#include "apps/asm/assembler.h"
#include "apps/program/c_lines.h"
#include "kernel/lib/bytes.h"

static uint32_t align_up(uint32_t address, unsigned power) {
    return (address + (1u << power) - 1) & -(1u << power);
}

static uint32_t high_water(const Section *section) {
    return MAX_OF(section->pc, section->end);
}

// Goes to the end of what a section holds. RARS lets `.data ADDRESS` send data to another region;
// that does not count.
static void resume_after_contents(Assembler *as, uint32_t index) {
    section_switch(as, index);
    const MemoryMap *map = as->program->map;
    uint32_t base = as->section.base, end = high_water(&as->section);
    section_set_pc(as, (Span){0}, base);
    if (map_region_at(map, end - 1) == map_region_at(map, base))
        as->section.pc = end;
}

// Puts a section at the current one's pc, which then goes on after it.
static bool place_here(Assembler *as, Section *section) {
    section->base = align_up(as->section.pc, section->pc ? section->alignment : 0);
    return section_skip(as, (Span){0}, (uint64_t)section->base - as->section.pc + section->pc);
}

// In the order of their priorities, and then of their first use. Nearly all have priority 0.
static bool place_rank(Assembler *as, Rank rank) {
    as->sections.rank_starts[rank] = as->section.pc;
    for (uint32_t priority = 0, next; priority != UINT32_MAX; priority = next) {
        next = UINT32_MAX;
        for (uint32_t index = SECTION_DATA + 1; index <= section_count(as); index++) {
            Section *section = section_at(as, index);
            if (section->rank != rank || section->priority < priority)
                continue;
            if (section->priority > priority)
                next = MIN_OF(next, section->priority);
            else if (!place_here(as, section))
                return false;
        }
    }
    return true;
}

// Where the map says so, the first .data has waited for the end of the code. The library's code
// would come between them, so room is left for it if it is needed.
static bool place_first_data(Assembler *as) {
    enum { LIBRARY_ROOM = 256 << 10, LEAST_ALIGNMENT = 4 };
    if (section_at(as, SECTION_DATA)->placed)
        return true;
    Span name;
    uint32_t cursor = 0, start = as->section.pc;
    if (link_next_wanted(as, &cursor, &name) && library_has(name))
        start += LIBRARY_ROOM;
    section_switch(as, SECTION_DATA);
    uint32_t size = as->section.pc;
    as->section.base = align_up(start, MAX_OF(as->section.alignment, LEAST_ALIGNMENT));
    as->section.placed = true;
    as->section.pc = 0;
    return section_set_pc(as, (Span){0}, as->section.base) && section_skip(as, (Span){0}, size);
}

static bool place_sections(Assembler *as) {
    resume_after_contents(as, SECTION_TEXT);
    if (!place_rank(as, RANK_TEXT) || !place_rank(as, RANK_NAMED_TEXT) || !place_first_data(as))
        return false;
    resume_after_contents(as, SECTION_DATA);
    for (Rank rank = RANK_DATA; rank <= RANK_BSS; rank++) {
        if (as->sections.has_arrays && rank == RANK_INIT_ARRAY)
            section_skip(as, (Span){0}, -as->section.pc & 3);
        if (!place_rank(as, rank))
            return false;
    }
    as->sections.rank_starts[RANK_DISCARDED] = as->section.pc;
    section_switch(as, SECTION_DATA); // so that section_base sees it
    return true;
}

typedef enum { AT_TEXT = RANK_DISCARDED + 1, AT_TEXT_END, AT_DATA, AT_END, AT_GP, AT_SP } Landmark;

// The names that GNU's default linker script and the usual ones for boards define. Each has a
// leading underscore, so that a missing label such as `end` is still an error.
// clang-format off
static const struct {
    const char *names; // each followed by a blank
    uint8_t place;     // the start of a Rank, or a Landmark
} supplied[] = {
    {"__init_array_start __preinit_array_start __preinit_array_end ", RANK_INIT_ARRAY},
    {"__init_array_end __fini_array_start ", RANK_FINI_ARRAY},
    {"__fini_array_end _edata _data_end __bss_start __bss_start__ _bss_start _sbss ", RANK_BSS},
    {"__bss_end __bss_end__ __BSS_END__ _bss_end _ebss ", RANK_DISCARDED},
    {"__executable_start _text_start _stext ", AT_TEXT},
    {"_etext __etext _text_end ", AT_TEXT_END},
    {"__DATA_BEGIN__ _data _data_start _sdata _data_lma _sidata ", AT_DATA},
    {"_end __heap_start _heap_start ", AT_END},
    {"__global_pointer$ ", AT_GP},
    {"__stack __stack_top _stack_top _estack _sp ", AT_SP},
};
// clang-format on

static uint32_t address_of(const Assembler *as, unsigned place) {
    const MemoryMap *map = as->program->map;
    const Section *data = section_at((Assembler *)as, SECTION_DATA);
    switch (place) {
    case AT_TEXT: return map->text;
    case AT_TEXT_END: return section_at((Assembler *)as, SECTION_TEXT)->pc;
    case AT_DATA: return data->base;
    case AT_END: return align_up(data->pc, 2);
    case AT_GP: return map->gp ? map->gp : data->base + 0x800;
    case AT_SP: return (map->sp ? map->sp : data->limit) & ~15u;
    default: return as->sections.rank_starts[place];
    }
}

bool link_supplies(const Assembler *as, Span name, uint32_t *value) {
    for (size_t i = 0; i < COUNT_OF(supplied) && name.length && *name.start == '_'; i++)
        for (const char *next = supplied[i].names; *next; next = strchr(next, ' ') + 1)
            if (!strncmp(next, name.start, name.length) && next[name.length] == ' ') {
                *value = address_of(as, supplied[i].place);
                return true;
            }
    return false;
}

static uint32_t base_of(const void *as, uint32_t section) {
    return section_base(as, section);
}

static void place_symbols(Assembler *as) {
    for (Symbol *symbol = as->program->first_symbol; symbol; symbol = symbol->next) {
        symbol->value += section_base(as, symbol->section);
        symbol->section = 0;
    }
}

// Chunks get their addresses, and those of code move into the text.
static void place_chunks(Assembler *as) {
    Program *program = as->program;
    uint32_t kept = 0;
    for (uint32_t offset = 0; offset < program->image.size;) {
        ChunkHeader header;
        memcpy(&header, program->image.bytes + offset, sizeof header);
        const uint8_t *bytes = program->image.bytes + offset + sizeof header;
        offset += sizeof header + header.size;
        header.address += section_base(as, header.section);
        header.section = 0;
        uint32_t in_text = header.address - program->map->text;
        if (in_text < program->text.size && header.size <= program->text.size - in_text) {
            memcpy(program->text.bytes + in_text, bytes, header.size);
            continue;
        }
        memmove(program->image.bytes + kept + sizeof header, bytes, header.size);
        memcpy(program->image.bytes + kept, &header, sizeof header);
        kept += sizeof header + header.size;
    }
    program->image.size = kept;
}

static bool finish_memory(Assembler *as) {
    Program *program = as->program;
    const Section *text = section_at(as, SECTION_TEXT);
    uint32_t text_size = text->flat ? text->pc - program->map->text : 0;
    if (!text->flat && text->pc > program->map->extern_base) // in a mixed map, the data comes next
        return parser_past_limit(&as->parser, (Span){0}, "bytes of code from other dialects",
                                 program->map->extern_base - text->base);
    if (text_size && !program_text_at(program, 0, align_up(text_size, 2)))
        return out_of_memory(as);
    place_chunks(as);
    program->data_start = section_at(as, SECTION_DATA)->base;
    program->data_end = section_at(as, SECTION_DATA)->pc;
    program->heap = MAX_OF(program->map->heap, align_up(program->data_end, 3));
    return true;
}

static void link(Assembler *as) {
    dialects_finish(as);
    if (!place_sections(as))
        return;
    library_link(as);
    if (as->stopped)
        return;
    program_place_lines(as->program, base_of, as);
    if (BOARD_HAS_DEBUG_INFO)
        program_place_c_lines(as->program, base_of, as);
    deferred_settle(as, true);
    deferred_report(as);
    passes_review(as);
    fixups_link(as);
    place_symbols(as);
    listing_place(as);
    buffer_free(as->arena, &as->names.table);
    if (!as->stopped && finish_memory(as) && !as->report.errors && entry_choose(as))
        library_finish(as->program);
}

// Not inlined, so that a further pass does not run on top of its locals.
__attribute__((noinline)) void link_program(Assembler *as) {
    link(as);
    report_at(as, (SourceLine){0}, (Span){0});
}
