// The assembler's life: files begin and end, and then the program is linked.
#include "apps/asm/assembler.h"

Assembler *asm_begin(Arena *arena, const AsmOptions *options) {
    Assembler *as = arena_scratch(arena, sizeof *as);
    if (!as)
        return NULL;
    as->options = options;
    as->arena = arena;
    as->parser.as = as;
    as->parser.syntax = &syntax_standard;
    as->frame.file.handle = -1;
    as->library_scope = UINT32_MAX;
    as->program = program_create(arena, options->machine, options->map);
    if (as->program && sections_begin(as) && (!options->listing || listing_begin(as)))
        return as;
    arena_free_scratch(arena);
    return NULL;
}

static void report_unended(Assembler *as) {
    if (as->file.nesting) {
        report_unended_block(as);
    } else if (as->file.conditions || as->file.skipped) {
        parser_fail(&as->parser, (Span){0}, "this condition is never closed");
        report_at(as, as->file.condition_at, (Span){0});
    }
}

void asm_end_file(Assembler *as) {
    if (!as->file.open)
        return;
    input_close(as);
    if (!as->stopped)
        report_unended(as);
    buffer_free(as->arena, &as->definitions);
    as->file.open = false;
}

static void begin_file(Assembler *as, const char *name, int32_t handle) {
    asm_end_file(as);
    as->file = (FileState){.scope = as->file_count, .open = true};
    as->pushed_count = 0;
    if (!input_open(as, name, handle) || as->stopped) {
        report_at(as, (SourceLine){0}, (Span){0});
        return;
    }
    dialect_select(as, as->file.scope == as->library_scope ? DIALECT_GNU : as->options->dialect);
    report_statement(as);
}

void asm_begin_file(Assembler *as, const char *name) {
    begin_file(as, name, -1);
}

void asm_feed(Assembler *as, const char *bytes, size_t size) {
    if (!as->file.open)
        asm_begin_file(as, "source");
    input_feed(as, bytes, size);
}

int32_t asm_add_file(Assembler *as, const char *path) {
    const FileSystem *files = as->options->files;
    asm_end_file(as);
    int32_t handle = files ? files->open(path, FILE_SOURCE) : FILE_NO_STORE;
    if (handle < 0)
        return handle;
    begin_file(as, path, handle);
    input_run(as);
    asm_end_file(as);
    return 0;
}

// The path is tried now, so that a mistake is reported at its line.
bool asm_import(Assembler *as, Span name) {
    char path[LIMIT_PATH_BYTES];
    int32_t handle = include_path(as, name, path) ? include_open(as, name, path) : -1;
    if (handle < 0)
        return false;
    as->options->files->close(handle);
    return append(as, &as->imports, (Span){path, strlen(path) + 1});
}

static bool was_read(const Assembler *as, const char *path) {
    const SourceFile *file = as->program->files;
    while (file && strcmp(file->name, path) != 0)
        file = file->next;
    return file != NULL;
}

static void add_imports(Assembler *as) {
    char path[LIMIT_PATH_BYTES];
    for (uint32_t next = 0; next < as->imports.size && !as->stopped;) {
        next += snprintf(path, sizeof path, "%s", (const char *)as->imports.bytes + next) + 1;
        int32_t error = was_read(as, path) ? 0 : asm_add_file(as, path);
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

Program *asm_finish(Assembler *as) {
    asm_end_file(as);
    add_imports(as);
    if (!as->stopped)
        link_program(as);
    Program *program = as->errors || as->stopped ? NULL : as->program;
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
    return reader_in_comment(as) || symbol_find(as, (Span){word, length}, SPACE_MACROS) ||
           (value && value->kind != KIND_UNDEFINED);
}
