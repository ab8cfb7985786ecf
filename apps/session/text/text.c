// The kept files, and changes to their bytes.
#include "apps/session/text/private.h"
#include "kernel/lib/bytes.h"

#include <string.h>

static Text *const text = &session.text;

// The Buffer structs lie below the arena, where clearing it leaves them be, but in the same memory:
// an engine that allocates walks the arena's list of buffers from inside the sandbox.
void text_init(void *memory, size_t size) {
    Buffer *buffers = memset(memory, 0, 3 * sizeof *buffers);
    *text = (Text){arena_create(buffers + 3, size - 3 * sizeof *buffers), .files = &buffers[0],
                   .undo = &buffers[1], .redo = &buffers[2]};
}

static size_t record_size(const TextFile *file) {
    return sizeof *file + file->name_size + file->size;
}

// The file after this one, or after NULL the first.
static TextFile *next_file(const TextFile *file) {
    size_t offset = file ? (size_t)((uint8_t *)file - text->files->bytes) + record_size(file) : 0;
    return offset < text->files->size ? (TextFile *)(text->files->bytes + offset) : NULL;
}

TextFile *text_file(int index) {
    TextFile *file = index < 0 ? NULL : next_file(NULL);
    for (; file && index > 0; index--)
        file = next_file(file);
    return file;
}

int text_find(const char *name) {
    int index = 0;
    for (const TextFile *file = NULL; (file = next_file(file)); index++)
        if (strcmp(file->name, name) == 0)
            return index;
    return -1;
}

static TextFile *last_file(int *index) {
    TextFile *last = NULL;
    *index = -1;
    for (TextFile *file = NULL; (file = next_file(file)); ++*index)
        last = file;
    return last;
}

int text_last_file(void) {
    int index;
    last_file(&index);
    return index;
}

const TextFile *text_first_edited(void) {
    const TextFile *file = next_file(NULL);
    while (file && !(file->edited && file->size != 0))
        file = next_file(file);
    return file;
}

void text_drop_last_file(void) {
    text->files->size -= record_size(text_file(text_last_file()));
}

const char *text_kept(const char *name, size_t *size) {
    const TextFile *file = text_file(text_find(name));
    if (!file || file->absent)
        return NULL;
    *size = file->size;
    return text_bytes(file);
}

uint8_t *text_at(TextPlace place) {
    const TextFile *file = text_file(place.file);
    return file ? (uint8_t *)text_bytes(file) + place.offset : text->files->bytes;
}

// At the prompt, text that takes up to a quarter of the RAM is safe even from a program that eats
// all the rest. Anything larger gives way, since a program that cannot run is of no use either.
void text_set_spare(void) {
    bool is_in_use = text->held_fast;
    for (size_t i = 0; i < COUNT_OF(text->readers); i++)
        is_in_use |= text->readers[i].file != 0;
    text->files->spare =
        !is_in_use && (!session.at_prompt || text->files->size > arena_size(text->arena) / 4);
}

void text_hold_fast(bool held) {
    text->held_fast = held;
    text_set_spare();
}

bool text_reserve(size_t size) {
    text->files->spare = false;
    bool fits = buffer_reserve(text->arena, text->files, size);
    text_set_spare();
    return fits;
}

static void announce(ProgramNews news) {
    if (session.at_prompt)
        event_emit(&(Event){EVENT_PROGRAM, .program.news = news});
}

void text_notice_losses(void) {
    bool lost_undo = text->undo->dropped;
    if (text->files->dropped) {
        text->files->dropped = false;
        text->lost = true;
        announce(PROGRAM_TEXT_LOST);
    } else if (lost_undo) {
        announce(PROGRAM_UNDO_LOST);
    }
    if (lost_undo || text->lost)
        undo_forget();
}

// Makes room for more at the end of the text, or else gives all of it up.
static uint8_t *extend(size_t size) {
    Buffer *files = text->files;
    if (text->lost || files->dropped)
        return NULL;
    if (size > files->capacity - files->size) {
        text_set_spare();
        if (!buffer_reserve(text->arena, files, files->size + size)) {
            buffer_free(text->arena, files);
            files->dropped = true;
            return NULL;
        }
    }
    files->size += size;
    return files->bytes + files->size - size;
}

TextFile *text_add_file(const char *name) {
    size_t name_size = strlen(name) + 1;
    TextFile *file = (TextFile *)extend(sizeof *file + name_size);
    if (file) {
        *file = (TextFile){.name_size = (uint16_t)name_size};
        memcpy(file->name, name, name_size);
    }
    return file;
}

void text_append(const char *bytes, size_t size) {
    int index;
    const TextFile *last = last_file(&index);
    if (!last)
        return;
    size_t header = (size_t)((const uint8_t *)last - text->files->bytes);
    uint8_t *end = extend(size);
    if (!end)
        return;
    memcpy(end, bytes, size);
    TextFile *file = (TextFile *)(text->files->bytes + header);
    file->size += size;
    file->unsaved |= file->typed;
    if (file->typed && !text->step_is_whole)
        undo_record((TextChange){.place = {index, file->size - size}, .added = size});
}

// Breakpoints follow their lines. A change that starts at the start of a line and both takes and
// leaves whole lines does not touch the line after it; any other also changes the line it ends in.
static void tell_tools(const TextChange *change, const char *added) {
    const TextFile *file = text_file(change->place.file);
    const char *removed = (const char *)text_at(change->place);
    uint32_t offset = change->place.offset;
    bool whole_lines =
        text_line_start(file, offset) == offset &&
        (change->removed == 0 || text_count_ends(removed + change->removed - 1, 1)) &&
        (change->added == 0 || text_count_ends(added + change->added - 1, 1));
    LineChange lines = {file->name, 1 + text_count_ends(text_bytes(file), offset),
                        text_count_ends(removed, change->removed) + !whole_lines,
                        text_count_ends(added, change->added) + !whole_lines};
    EACH_TOOL(tool) {
        if (tool->edited)
            tool->edited(&lines);
    }
}

void text_apply(const TextChange *change, const void *bytes) {
    TextFile *file = text_file(change->place.file);
    uint8_t *at = text_at(change->place);
    if (file)
        tell_tools(change, bytes);
    if (change->removed == 0 && change->added == 0)
        return;
    size_t after = text->files->size - (size_t)(at - text->files->bytes) - change->removed;
    memmove(at + change->added, at + change->removed, after);
    if (change->added != 0)
        memcpy(at, bytes, change->added);
    text->files->size += change->added - change->removed;
    if (file) {
        file->size += change->added - change->removed;
        file->unsaved = file->edited = true;
    }
}

bool text_splice(const Splice *splice) {
    TextChange change = {
        .place = {splice->file, splice->offset}, .removed = splice->removed, .added = splice->size};
    if (!text_reserve(text->files->size + splice->size))
        return false;
    undo_record(change);
    text_apply(&change, splice->from ? (const char *)splice->from->bytes : splice->bytes);
    return true;
}

bool text_clear(void) {
    text_begin_step();
    bool was_whole = !text->lost && !text->files->dropped;
    text->lost = false;
    bool undoable = was_whole && undo_record((TextChange){.place.file = TEXT_ALL_FILES,
                                                          .removed = text->files->size});
    if (!undoable)
        undo_forget();
    buffer_free(text->arena, text->files);
    text->step_is_whole = true;
    return undoable;
}
