#include "apps/load/repeat.h"

// The copy outlasts the last pass, so the smallest board makes none.
static bool copies_text(const SourceFile *file) {
    return BY_RAM(false, true, true) && !file->text.dropped;
}

static size_t entry_size(const char *name, uint32_t text_size) {
    return (sizeof(ScriptFile) + strlen(name) + 1 + text_size + 3) & ~(size_t)3;
}

const char *script_file_text(const ScriptFile *file) {
    return file->name + strlen(file->name) + 1;
}

const ScriptFile *script_next_file(const Script *script, const ScriptFile *previous) {
    if (!previous)
        return (const ScriptFile *)(script->known + script->known_count);
    return (const ScriptFile *)((const char *)previous +
                                entry_size(previous->name, previous->size));
}

// Also keeps the arena from taking the texts that are counted. 0 if one cannot be had again.
static size_t measure(Program *draft, size_t known_count) {
    size_t size = sizeof(Script) + known_count * sizeof(uint32_t);
    for (SourceFile *file = draft->files; file; file = file->next) {
        if (file->typed && !copies_text(file))
            return 0;
        if (file->typed || file->named) {
            file->text.spare = !copies_text(file);
            size += entry_size(file->name, copies_text(file) ? file->text.size : 0);
        }
    }
    return (size + 7) & ~(size_t)7;
}

static void copy_files(Script *script, const Program *draft) {
    ScriptFile *entry = NULL;
    for (const SourceFile *file = draft->files; file; file = file->next) {
        if (!file->typed && !file->named)
            continue;
        entry = (ScriptFile *)script_next_file(script, entry);
        entry->typed = file->typed;
        entry->has_text = copies_text(file);
        entry->size = entry->has_text ? file->text.size : 0;
        char *text = stpcpy(entry->name, file->name) + 1;
        if (entry->size)
            memcpy(text, file->text.bytes, entry->size);
        script->file_count++;
    }
}

const Script *script_set_aside(Program *draft, const Passes *passes, uint8_t *end) {
    Arena *arena = draft->arena;
    size_t count = passes->guesses.size / sizeof(Guess), size = measure(draft, count);
    buffer_free(arena, &draft->text);
    buffer_free(arena, &draft->image);
    Script *script = size ? arena_alloc(arena, size) : NULL;
    if (!script)
        return NULL;
    script->known_count = count;
    for (size_t i = 0; i < count; i++)
        script->known[i] = ((const Guess *)passes->guesses.bytes)[i].number;
    copy_files(script, draft);
    script = memmove(end - size, script, size);
    arena_create(arena, (size_t)((uint8_t *)script - (uint8_t *)arena));
    return script;
}
