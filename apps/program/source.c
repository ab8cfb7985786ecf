// The names of a program's files, and their text for as long as the arena has room to spare.
#include "apps/program/build.h"

#include <string.h>

SourceFile *program_add_file(Program *program, const char *name) {
    size_t size = strlen(name) + 1;
    SourceFile *file = arena_alloc_small(program->arena, sizeof *file + size);
    if (!file)
        return NULL;
    memcpy(file->name, name, size);
    file->text.spare = file->starts.spare = true;
    file->kept = program->kept_text && program->kept_text(name, &size);
    SourceFile **link = &program->files;
    while (*link)
        link = &(*link)->next;
    return *link = file;
}

SourceFile *program_file(const Program *program, uint32_t index) {
    SourceFile *file = program->files;
    for (; file && index; index--)
        file = file->next;
    return file;
}

const char *program_file_name(const Program *program, uint32_t index) {
    const SourceFile *file = program_file(program, index);
    return file ? file->name : NULL;
}

bool program_is_compiled(const Program *program, uint32_t address) {
    SourceLine line;
    if (!program_line_at(program, address, &line))
        return !program->files || program_is_library(program, address);
    return program_file(program, line.file)->compiled;
}

uint32_t program_align_sp(const Program *program, uint32_t sp) {
    for (const SourceFile *file = program->files; file; file = file->next)
        if (file->compiled)
            return sp & ~15u;
    return program->library_end ? sp & ~15u : sp;
}

// A table with a gap would be wrong, so one that cannot grow is given up for good.
static void *extend_or_drop(Arena *arena, Buffer *buffer, size_t size) {
    void *added = buffer->dropped ? NULL : buffer_extend(arena, buffer, size);
    if (!added && !buffer->dropped) {
        buffer_free(arena, buffer);
        buffer->dropped = true;
    }
    return added;
}

uint8_t *program_extend_source(Program *program, SourceFile *file, size_t size) {
    return file->kept ? NULL : extend_or_drop(program->arena, &file->text, size);
}

void program_mark_line(Program *program, SourceFile *file, uint32_t offset) {
    uint32_t *start = extend_or_drop(program->arena, &file->starts, sizeof offset);
    if (start)
        *start = offset;
}

static uint32_t line_end(const Buffer *text, uint32_t offset) {
    while (offset < text->size && text->bytes[offset] != '\n' && text->bytes[offset] != '\r')
        offset++;
    return offset;
}

// `offset` is just past a line's end, which may be the first half of a CRLF.
static uint32_t line_start(const Buffer *text, uint32_t offset) {
    return offset + (offset && offset < text->size && !memcmp(text->bytes + offset - 1, "\r\n", 2));
}

const char *program_line_text(const Program *program, SourceLine line, size_t *length) {
    const SourceFile *file = program_file(program, line.file);
    if (!file || !line.line)
        return NULL;
    size_t size = file->text.size;
    const char *bytes =
        file->kept ? program->kept_text(file->name, &size) : (char *)file->text.bytes;
    const Buffer *text = &(Buffer){.bytes = (uint8_t *)bytes, .size = bytes ? size : 0};
    uint32_t marks = (line.line - 1) / LINES_PER_START;
    if (marks > file->starts.size / sizeof(uint32_t))
        marks = file->starts.size / sizeof(uint32_t);
    uint32_t offset = line_start(text, marks ? ((uint32_t *)file->starts.bytes)[marks - 1] : 0);
    for (uint32_t at = marks * LINES_PER_START + 1; at < line.line && offset < text->size; at++)
        offset = line_start(text, line_end(text, offset) + 1);
    if (offset >= text->size)
        return NULL;
    *length = line_end(text, offset) - offset;
    return (const char *)text->bytes + offset;
}
