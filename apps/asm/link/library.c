// The link's side of the C library: who may use it, and where its routines go. It serves compiler
// output, and other source only on request, so that nobody who was told to write strlen gets it.
#include "apps/asm/assembler.h"

static bool is_compiled(const Assembler *as, const Symbol *symbol) {
    return symbol->scope == LIBRARY_SCOPE || program_file(as->program, symbol->scope)->compiled;
}

// If someone has written a routine of that name and forgot .globl, they are told so instead.
static bool is_written_by_hand(const Assembler *as, Span name) {
    const Symbol *symbol;
    for (uint32_t cursor = 0; (symbol = symbol_namesake(as, name, &cursor));)
        if (symbol->kind == KIND_LABEL && !is_compiled(as, symbol))
            return true;
    return false;
}

static bool defines_global(const Assembler *as, const char *name) {
    const Symbol *symbol;
    for (uint32_t cursor = 0; (symbol = symbol_namesake(as, text_span(name), &cursor));)
        if (symbol->kind == KIND_LABEL && symbol->global)
            return true;
    return false;
}

static bool starts_at_main(const Assembler *as) {
    return defines_global(as, "main") && !defines_global(as, "_start");
}

// With the GNU tools, a main without a _start can only be linked by gcc, which adds the library.
static bool is_linked_by_gcc(const Assembler *as) {
    return as->program->machine->entry == ENTRY_AS_LD && starts_at_main(as);
}

bool library_serves(const Assembler *as, const Symbol *user) {
    Span name = symbol_name(user);
    return (as->options->libc || is_compiled(as, user) || library_is_for_any_source(name) ||
            is_linked_by_gcc(as)) &&
           !user->weak && !is_written_by_hand(as, name);
}

void library_advise(Assembler *as, const Symbol *missing) {
    Span name = symbol_name(missing);
    bool is_there = library_has(name);
    if (is_written_by_hand(as, name) || (!is_there && !is_compiled(as, missing)))
        return;
    const char *help = "write it yourself, or link the C library with --libc";
    if (!is_there && !(help = library_absence(name)))
        help = "add the file that defines it; for all of libc, build with rvbox-cc";
    as->parser.problem.help[0] = '\0';
    parser_help(&as->parser, "%s", help);
}

static bool wants_library(const Assembler *as, const Symbol *user) {
    return user->kind == KIND_UNDEFINED && user->awaited && !symbol_definition(as, user) &&
           library_serves(as, user);
}

static bool is_used(const Assembler *as, Span name) {
    const Symbol *user;
    for (uint32_t cursor = 0; (user = symbol_namesake(as, name, &cursor));)
        if (wants_library(as, user))
            return true;
    return false;
}

// Without work to do before or after it, main itself is the entry, which is simpler to debug.
static bool needs_start(Assembler *as) {
    return (as->sections.has_arrays || is_used(as, text_span("atexit")) ||
            is_used(as, text_span("__cxa_atexit"))) &&
           starts_at_main(as);
}

bool link_is_wanted(Assembler *as, Span name) {
    return span_equals(name, LIBRARY_START) ? needs_start(as) : is_used(as, name);
}

// The cursor is a slot of the table of names, and then one more for the start routine.
bool link_next_wanted(Assembler *as, uint32_t *cursor, Span *name) {
    uint32_t count = as->names.table.size / sizeof(Symbol *);
    while (*cursor < count) {
        const Symbol *symbol = ((Symbol **)as->names.table.bytes)[(*cursor)++];
        if (symbol && wants_library(as, symbol)) {
            *name = symbol_name(symbol);
            return true;
        }
    }
    *name = text_span(LIBRARY_START);
    return (*cursor)++ == count && needs_start(as);
}

bool link_add_bytes(Assembler *as, bool is_code, unsigned align_power, const void *bytes,
                    uint32_t size, uint32_t *address) {
    Program *program = as->program;
    section_switch(as, is_code ? SECTION_TEXT : SECTION_DATA);
    if (!section_skip(as, (Span){0}, -as->section.pc & ((1u << align_power) - 1)))
        return false;
    *address = as->section.pc;
    if (is_code) {
        if (program->library_start == program->library_end)
            program->library_start = *address;
        program->library_end = *address + size;
    }
    return bytes ? section_put(as, bytes, size) : section_skip(as, (Span){0}, size);
}

bool link_define(Assembler *as, Span name, uint32_t address) {
    as->names.scope = LIBRARY_SCOPE;
    return define_symbol(as, name, &(Value){.number = address, .is_address = true}, false);
}

bool link_find(Assembler *as, Span name, uint32_t *value) {
    const Symbol *symbol, *found = NULL;
    for (uint32_t cursor = 0; (symbol = symbol_namesake(as, name, &cursor));)
        if ((symbol->kind == KIND_LABEL || symbol->kind == KIND_CONSTANT) &&
            (symbol->global || symbol->scope == LIBRARY_SCOPE) &&
            (!found || !found->global || (found->weak && symbol->global)))
            found = symbol;
    if (!found)
        return link_supplies(as, name, value);
    *value = found->value + section_base(as, found->section);
    return true;
}
