// Joins the files: places their sections, adds library routines, patches what still waits, and
// finds where execution starts.
#include "apps/asm/assembler.h"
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

// Puts the sections of these ranks after the first .text or .data, which then goes on after them.
static bool place_sections(Assembler *as, uint32_t first, Rank low, Rank high) {
    resume_after_contents(as, first);
    for (Rank rank = low; rank <= high; rank++)
        for (uint32_t index = SECTION_DATA + 1; index <= section_count(as); index++) {
            Section *section = section_at(as, index);
            if (section->rank != rank || section->placed)
                continue;
            section->base = align_up(as->section.pc, section->pc ? section->alignment : 0);
            if (!section_skip(as, (Span){0},
                              (uint64_t)section->base - as->section.pc + section->pc))
                return false;
        }
    return true;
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
    program->data_end = section_at(as, SECTION_DATA)->pc;
    program->heap = MAX_OF(program->map->heap, align_up(program->data_end, 3));
    return true;
}

static bool find_label(const Program *program, const char *name, SymbolInfo *label) {
    return program_find_symbol(program, name, strlen(name), label) && label->kind == SYMBOL_LABEL;
}

static bool choose_entry(Assembler *as) {
    Program *program = as->program;
    const char *wanted = as->options->entry;
    SymbolInfo label;
    program->entry = program_first_instruction(program);
    if (as->options->rars_entry) {
        if (wanted && find_label(program, wanted, &label) && label.global)
            program->entry = label.value;
    } else if (wanted) {
        if (!find_label(program, wanted, &label))
            return parser_fail(&as->parser, (Span){0}, "the entry label '%s' is not defined",
                               wanted);
        program->entry = label.value;
        program->entry_is_function = label.global && !strcmp(wanted, "main");
    } else if (as->entry.is_set) {
        program->entry = as->entry.address;
    } else if (find_label(program, "_start", &label)) {
        program->entry = label.value;
    } else if (find_label(program, "main", &label) && label.global &&
               (!as->names.main_is_used || program_is_compiled(program, label.value))) {
        program->entry = label.value;
        program->entry_is_function = true;
    }
    return true;
}

static void link(Assembler *as) {
    dialects_finish(as);
    if (!place_sections(as, SECTION_TEXT, RANK_TEXT, RANK_NAMED_TEXT) ||
        !place_sections(as, SECTION_DATA, RANK_DATA, RANK_BSS))
        return;
    library_link(as);
    if (as->stopped)
        return;
    program_place_lines(as->program, base_of, as);
    deferred_settle(as, true);
    deferred_report(as);
    passes_review(as);
    fixups_link(as);
    place_symbols(as);
    listing_place(as);
    buffer_free(as->arena, &as->names.table);
    if (!as->report.errors && !as->stopped && finish_memory(as))
        choose_entry(as);
}

void link_program(Assembler *as) {
    link(as);
    report_at(as, (SourceLine){0}, (Span){0});
}
