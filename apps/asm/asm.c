// The assembler's life: it is given files one after another, and then links them into a program.
#include "apps/asm/assembler.h"

// Who asked for a file. Another pass starts from those that the source did not ask for itself.
typedef enum { FROM_TYPING, FROM_NAME, FROM_SOURCE } SourceOrigin;

// With NULL for `machine`, it is the one of the options.
Assembler *asm_begin_for(Arena *arena, const AsmOptions *options, const Machine *machine) {
    Assembler *as = arena_scratch(arena, sizeof *as);
    if (!as)
        return NULL;
    as->options = options;
    as->arena = arena;
    as->parser.as = as;
    as->parser.syntax = &syntax_standard;
    as->input.frame.file.handle = -1;
    as->choice.machine = machine;
    as->choice.is_open = options->choose && !machine;
    as->program = machine && machine != options->machine
                      ? program_create(arena, machine, machine->maps[0])
                      : program_create(arena, options->machine, options->map);
    if (as->choice.is_open)
        asm_hold(as);
    if (as->program)
        as->program->kept_text = options->kept_text;
    if (as->program && sections_begin(as) && (!options->listing || listing_begin(as)))
        return as;
    arena_free_scratch(arena);
    return NULL;
}

Assembler *asm_begin(Arena *arena, const AsmOptions *options) {
    return asm_begin_for(arena, options, NULL);
}

static void report_unended(Assembler *as) {
    if (as->macros.nesting) {
        report_unended_block(as);
    } else if (as->conditions.open || as->conditions.skipped) {
        parser_fail(&as->parser, (Span){0}, "this condition is never closed");
        report_at(as, as->conditions.at, (Span){0});
    }
}

void asm_end_file(Assembler *as) {
    if (!as->file.open)
        return;
    input_close(as);
    if (!as->stopped)
        report_unended(as);
    buffer_free(as->arena, &as->macros.definitions);
    buffer_free(as->arena, &as->macros.texts);
    as->macros = (Macros){.serial = as->macros.serial};
    as->conditions = (Conditions){0};
    as->file.open = false;
}

static void begin_file(Assembler *as, const char *name, int32_t handle, SourceOrigin origin) {
    asm_end_file(as);
    as->file = (FileState){.open = true};
    as->names.scope = as->input.file_count;
    if (origin != FROM_SOURCE && as->entry.files_given++ == as->options->driver_files)
        as->entry.drivers_end = as->input.file_count;
    if (!input_open(as, name, handle) || as->stopped) {
        report_at(as, (SourceLine){0}, (Span){0});
        return;
    }
    as->input.frame.file.source->typed = origin == FROM_TYPING;
    as->input.frame.file.source->named = origin == FROM_NAME;
    as->parser.meanings = 0;
    dialect_select(as, choice_dialect(as));
    preprocess_begin(as, name);
    report_statement(as);
}

// A board without a copy of the source may have to let go of typed text, so it gets one pass.
void asm_begin_file(Assembler *as, const char *name) {
    begin_file(as, name, -1, FROM_TYPING);
    if (!BOARD_HAS_SOURCE_COPY) {
        const SourceFile *file = as->input.frame.file.source;
        as->passes.single |= file && !file->kept;
    }
}

void asm_begin_named_file(Assembler *as, const char *path) {
    begin_file(as, path, -1, FROM_NAME);
}

void asm_feed(Assembler *as, const char *bytes, size_t size) {
    if (!as->file.open)
        asm_begin_file(as, "source");
    input_feed(as, bytes, size);
}

static int32_t add_file(Assembler *as, const char *path, SourceOrigin origin) {
    const FileSystem *files = as->options->files;
    asm_end_file(as);
    int32_t handle = files ? files->open(path, FILE_SOURCE) : FILE_NO_STORE;
    if (handle < 0)
        return handle;
    begin_file(as, path, handle, origin);
    input_run(as);
    asm_end_file(as);
    return 0;
}

int32_t asm_add_file(Assembler *as, const char *path) {
    return add_file(as, path, FROM_NAME);
}

// The path is tried now, so that a mistake is reported at its line.
bool asm_import(Assembler *as, Span name) {
    char path[LIMIT_PATH_BYTES];
    int32_t handle = include_open(as, name, path);
    if (handle < 0)
        return false;
    as->options->files->close(handle);
    note_clue(&as->parser, CLUE_IMPORT);
    return append(as, &as->input.imports, (Span){path, strlen(path) + 1});
}

static bool was_read(const Assembler *as, const char *path) {
    const SourceFile *file = as->program->files;
    while (file && strcmp(file->name, path) != 0)
        file = file->next;
    return file != NULL;
}

static void add_imports(Assembler *as) {
    char path[LIMIT_PATH_BYTES];
    for (uint32_t next = 0; next < as->input.imports.size && !as->stopped;) {
        next += snprintf(path, sizeof path, "%s", (const char *)as->input.imports.bytes + next) + 1;
        int32_t error = was_read(as, path) ? 0 : add_file(as, path, FROM_SOURCE);
        if (error < 0) {
            parser_fail(&as->parser, (Span){0}, "cannot open %s: %s", path, file_error_text(error));
            report_at(as, (SourceLine){0}, (Span){0});
        }
    }
}

static void trim(Program *program) {
    Buffer *tables[] = {&program->text, &program->image, &program->anchors, &program->runs};
    for (size_t i = 0; i < sizeof tables / sizeof(Buffer *); i++)
        buffer_trim(program->arena, tables[i]);
    for (SourceFile *file = program->files; file; file = file->next) {
        buffer_trim(program->arena, &file->text);
        buffer_trim(program->arena, &file->starts);
    }
}

const Program *asm_draft(const Assembler *as) {
    return as->program;
}

bool asm_check(Assembler *as) {
    input_close(as);
    asm_flush(as);
    bool passed = !as->report.errors && !as->stopped;
    arena_free_scratch(as->arena);
    return passed;
}

Program *asm_finish(Assembler *as, const Program **draft) {
    Arena *arena = as->arena;
    Script script = {0};
    do {
        asm_end_file(as);
        add_imports(as);
        if (!as->stopped)
            link_program(as);
    } while (passes_repeat(&as, &script) && as);
    buffer_free(arena, &script.known);
    buffer_free(arena, &script.files);
    *draft = as ? as->program : NULL;
    if (!as)
        return NULL;
    Program *program = as->report.errors || as->stopped ? NULL : as->program;
    arena_free_scratch(as->arena);
    if (program) {
        trim(program);
        program_index_labels(program);
    }
    return program;
}

bool asm_claims_word(const Assembler *as, const char *word, size_t length) {
    if (!as->file.open || as->stopped)
        return false;
    if (as->parser.syntax->claims && as->parser.syntax->claims(as, word))
        return true;
    const Symbol *value = symbol_find(as, (Span){word, length}, SPACE_VALUES);
    const Symbol *macro = symbol_find(as, (Span){word, length}, SPACE_MACROS);
    return reader_in_comment(as) || (macro && macro->value != NO_DEFINITION) ||
           (value && value->kind != KIND_UNDEFINED);
}
