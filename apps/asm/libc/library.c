// The small C library: assembly source in flash, of which only the routines that a program needs
// are assembled, after it. It serves compiler output, and other source only on request, so that
// nobody who was told to write strlen gets this one.
#include "apps/asm/assembler.h"

extern const char library_source[];
__asm__(".pushsection .rodata.library_source, \"a\"\n"
        "library_source:\n"
        ".incbin \"apps/asm/libc/string.s\"\n"
        ".incbin \"apps/asm/libc/stdlib.s\"\n"
        ".incbin \"apps/asm/libc/stdio.s\"\n"
        ".incbin \"apps/asm/libc/printf.s\"\n"
        ".incbin \"apps/asm/libc/scanf.s\"\n"
        ".incbin \"apps/asm/libc/helpers.s\"\n"
        ".incbin \"apps/asm/libc/float.s\"\n"
        ".byte 0\n"
        ".popsection");

static const char marker[] = "\n#>";

// The list of names that heads the next routine, or NULL.
static const char *next_routine(const char *text) {
    for (text = strchr(text, '>'); text; text = strchr(text + 1, '>'))
        if (!memcmp(text - 2, marker, 3))
            return text + 1;
    return NULL;
}

static bool next_name(const char **cursor, Span *name) {
    const char *start = skip_blanks(*cursor);
    *cursor = skip_name(start);
    *name = span_between(start, *cursor);
    return name->length != 0;
}

static bool is_compiled(const Assembler *as, const Symbol *symbol) {
    return program_file(as->program, symbol->scope)->compiled;
}

// If someone has written a routine of that name and forgot .globl, they are told so instead.
static bool is_written_by_hand(const Assembler *as, Span name) {
    const Symbol *symbol;
    for (uint32_t cursor = 0; (symbol = symbol_namesake(as, name, &cursor));)
        if (symbol->kind == KIND_LABEL && !is_compiled(as, symbol))
            return true;
    return false;
}

bool library_serves(const Assembler *as, const Symbol *user) {
    return (as->options->libc || is_compiled(as, user)) && !user->weak &&
           !is_written_by_hand(as, symbol_name(user));
}

static bool is_wanted(const Assembler *as, Span name) {
    const Symbol *user;
    for (uint32_t cursor = 0; (user = symbol_namesake(as, name, &cursor));)
        if (user->awaited && !symbol_definition(as, user) &&
            (user->scope == as->names.library_scope || library_serves(as, user)))
            return true;
    return false;
}

static bool is_needed(const Assembler *as, const char *routine) {
    for (Span name; next_name(&routine, &name);)
        if (is_wanted(as, name))
            return true;
    return false;
}

static bool has_routine(Span wanted) {
    Span name;
    for (const char *routine = library_source; (routine = next_routine(routine));)
        while (next_name(&routine, &name))
            if (name.length == wanted.length && !memcmp(name.start, wanted.start, name.length))
                return true;
    return false;
}

void library_advise(Assembler *as, const Symbol *missing) {
    bool is_there = has_routine(symbol_name(missing));
    if (is_written_by_hand(as, symbol_name(missing)) || (!is_there && !is_compiled(as, missing)))
        return;
    as->parser.problem.help[0] = '\0';
    parser_help(&as->parser,
                is_there ? "write it yourself, or link the small C library with --libc"
                         : "add the file that defines it; for all of libc, build with rvbox-cc");
}

// A program that runs off its last instruction must not run on into the library.
static bool open_library(Assembler *as) {
    static const char prologue[] = ".align 2; li a7, 10; ecall\n";
    as->names.library_scope = as->input.file_count;
    asm_begin_file(as, "<library>");
    if (as->stopped)
        return false;
    as->input.frame.file.source->text.dropped = as->input.frame.file.source->starts.dropped = true;
    as->input.frame.file.source->compiled = as->file.compiled = true;
    as->input.source_bytes = as->input.expanded_bytes = 0;
    input_feed(as, prologue, sizeof prologue - 1);
    return true;
}

static bool has_clients(const Assembler *as) {
    const SourceFile *file = as->program->files;
    while (file && !file->compiled)
        file = file->next;
    return file || as->options->libc;
}

// One pass adds what the program and earlier routines need.
static bool add_needed(Assembler *as) {
    bool added = false;
    for (const char *routine = next_routine(library_source), *next; routine; routine = next) {
        next = next_routine(routine);
        if (as->stopped || !is_needed(as, routine))
            continue;
        if (as->names.library_scope == UINT32_MAX && !open_library(as))
            return false;
        const char *body = strchr(routine, '\n');
        input_feed(as, body, next ? (size_t)(next - 2 - body) : strlen(body));
        added = true;
    }
    return added;
}

void library_link(Assembler *as) {
    while (has_clients(as) && add_needed(as))
        continue;
    asm_end_file(as);
}
