// Carries the source from one pass to the next, which starts in a cleared arena.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

// In Script.files, each of these is followed by the file's name, a NUL, and its text.
typedef struct __attribute__((packed)) ScriptFile {
    uint32_t size;
    bool typed, has_text; // without its text, the file is read again
} ScriptFile;

// A named file is copied too where there is RAM for it, since it may have been a pipe.
static bool copies_text(const SourceFile *file) {
    return (BOARD_HAS_SOURCE_COPY || file->typed) && !file->text.dropped && !file->kept;
}

static bool write_file(Arena *arena, Buffer *files, SourceFile *file) {
    ScriptFile entry = {copies_text(file) ? file->text.size : 0, file->typed, copies_text(file)};
    size_t name_size = strlen(file->name) + 1;
    uint8_t *out = buffer_extend(arena, files, sizeof entry + name_size + entry.size);
    if (!out)
        return false;
    memcpy(out, &entry, sizeof entry);
    memcpy(out + sizeof entry, file->name, name_size);
    if (entry.size)
        memcpy(out + sizeof entry + name_size, file->text.bytes, entry.size);
    file->text.spare = true;
    return entry.has_text || file->kept || !file->typed;
}

static bool write_files(Program *draft, Buffer *files) {
    for (SourceFile *file = draft->files; file; file = file->next)
        file->text.spare = !(file->typed || file->named) || !copies_text(file);
    for (SourceFile *file = draft->files; file; file = file->next)
        if ((file->typed || file->named) && !write_file(draft->arena, files, file))
            return false;
    return true;
}

bool script_write(Assembler *as, Script *script) {
    size_t count = as->passes.guesses.size / sizeof(Guess);
    buffer_free(as->arena, &as->program->text);
    buffer_free(as->arena, &as->program->image);
    if (!script->files.size && !write_files(as->program, &script->files))
        return false;
    script->known.size = 0;
    uint32_t *known =
        count ? buffer_extend(as->arena, &script->known, count * sizeof *known) : NULL;
    for (size_t i = 0; known && i < count; i++)
        known[i] = ((const Guess *)as->passes.guesses.bytes)[i].number;
    return known || !count;
}

// A pipe would be empty the second time, and cannot seek.
static void read_again(Assembler *as, const char *path) {
    const FileSystem *files = as->options->files;
    int32_t handle = files->open(path, FILE_SOURCE);
    bool is_file = handle >= 0 && files->seek(handle, 0, SEEK_SET) >= 0;
    if (handle >= 0)
        files->close(handle);
    if (is_file && asm_add_file(as, path) >= 0)
        return;
    parser_fail(&as->parser, (Span){0}, "another pass needs %s to be read again", path);
    passes_give_up(as, (SourceLine){0});
}

// The script's buffer moves as the assembler allocates, so it is read through a block.
void script_replay(Assembler *as) {
    const Buffer *files = &as->passes.script->files;
    char block[MAX_OF(ASM_FEED_BYTES, LIMIT_PATH_BYTES)];
    for (uint32_t at = 0; at < files->size && !as->stopped;) {
        ScriptFile file;
        memcpy(&file, files->bytes + at, sizeof file);
        at += sizeof file;
        at += snprintf(block, sizeof block, "%s", (const char *)files->bytes + at) + 1;
        if (file.has_text)
            (file.typed ? asm_begin_file : asm_begin_named_file)(as, block);
        else
            read_again(as, block);
        for (uint32_t end = at + file.size, size; at < end; at += size) {
            size = MIN_OF(end - at, sizeof block);
            asm_feed(as, memcpy(block, files->bytes + at, size), size);
        }
    }
}
