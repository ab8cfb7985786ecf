// Readies Jim's files to be linked with each other and with those of other dialects.
#include "apps/asm/dialects/jim/jim.h"
#include "kernel/lib/bytes.h"

// Code from other dialects goes into user RAM, where either mode can call it.
enum { LINKED_CODE = 0x50000 };

static bool is_compiled(const Assembler *as, const Symbol *symbol) {
    return program_file(as->program, symbol->scope)->compiled;
}

static bool has_value(const Symbol *symbol) {
    return symbol->kind >= KIND_LABEL && symbol->kind <= KIND_DEFERRED;
}

// rva has one name space, so its programs need no EXPORT: a name that one file defines serves all.
static bool export_sole_definition(Assembler *as, Span name) {
    Symbol *sole = NULL, *other;
    for (uint32_t cursor = 0; (other = symbol_namesake(as, name, &cursor));) {
        if (!has_value(other) || is_compiled(as, other))
            continue;
        if (sole) {
            parser_fail(&as->parser, (Span){0}, "'%.*s' is defined in both %s and %s", SPAN(name),
                        program_file_name(as->program, sole->scope),
                        program_file_name(as->program, other->scope));
            return parser_help(&as->parser, "EXPORT the one that the other files should use");
        }
        sole = other;
    }
    if (sole)
        sole->global = true;
    return sole != NULL;
}

// A program may give a CSR's name another meaning, even after using it.
static void supply(Assembler *as, Symbol *wanted) {
    Span name = symbol_name(wanted);
    if (char_is(*name.start, CHAR_DIGIT) || symbol_definition(as, wanted) ||
        export_sole_definition(as, name))
        return;
    int csr = jim_find_csr(name);
    if (csr >= 0)
        symbol_assign(wanted, &(Value){.number = csr});
    report_at(as, (SourceLine){0}, (Span){0});
}

static void supply_missing_names(Assembler *as) {
    Symbol **slots = (Symbol **)as->names.table.bytes;
    for (size_t i = 0; i < as->names.table.size / sizeof(Symbol *) && !as->stopped; i++)
        if (slots[i] && slots[i]->kind == KIND_UNDEFINED && slots[i]->awaited)
            supply(as, slots[i]);
}

// The machine starts at its lowest byte, unless C has a main and no Jim file names it.
static void choose_entry(Assembler *as) {
    uint32_t lowest = jim_of(as)->lowest;
    bool c_has_main = false, jim_names_main = false;
    const Symbol *main;
    for (uint32_t cursor = 0; (main = symbol_namesake(as, text_span("main"), &cursor));) {
        bool compiled = is_compiled(as, main);
        c_has_main |= compiled && has_value(main);
        jim_names_main |= !compiled;
        if (!compiled && main->kind == KIND_LABEL && !main->section &&
            main->value == (as->entry.is_set ? as->entry.address : lowest))
            as->program->entry_is_function = true;
    }
    if (!as->entry.is_set && lowest != UINT32_MAX && (jim_names_main || !c_has_main)) {
        as->entry.is_set = true;
        as->entry.address = lowest;
    }
}

static bool has_other_sections(Assembler *as) {
    for (uint32_t index = SECTION_DATA; index <= section_count(as); index++)
        if (section_at(as, index)->pc != section_at(as, index)->base)
            return true;
    return false;
}

// link.c puts the other sections after the first .text, wherever that seems to end.
static void make_way_for_others(Assembler *as) {
    uint32_t reach = jim_of(as)->reach, data = as->program->map->extern_base;
    if (reach > data && has_other_sections(as))
        parser_fail(&as->parser, (Span){0},
                    "Jim's files reach 0x%08x, but must end by 0x%08x to link with others", reach,
                    data);
    uint32_t base = MAX_OF((MIN_OF(reach, data) + 15) & ~15u, (uint32_t)LINKED_CODE);
    as->section.base = as->section.pc = as->section.end = base;
    uint32_t size = as->program->text.size;
    if (size && !program_text_at(as->program, 0, (size + 3) & ~3u))
        out_of_memory(as);
}

void jim_finish(Assembler *as) {
    if (!jim_has_machine(as))
        return;
    section_switch(as, SECTION_TEXT);
    if (!jim_move(as, 0))
        return;
    buffer_free(as->arena, &jim_of(as)->stretches);
    supply_missing_names(as);
    choose_entry(as);
    make_way_for_others(as);
    report_at(as, (SourceLine){0}, (Span){0});
}
