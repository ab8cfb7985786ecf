// The kept text as a file system, so that the assembler reads an edited file, or pasted source, as
// it would any other: when it is named or included, and again for each further pass.
#include "apps/load/elf.h"
#include "apps/load/kmd.h"
#include "apps/session/text/private.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum { FIRST_HANDLE = 1 << 24 }; // above those of every other file system

static Text *const text = &session.text;

void text_copy_next_open(void) {
    text->copies_next = true;
}

static int32_t open_file(const char *path, FileMode mode) {
    int index = text->copies_next ? -1 : text_find(path);
    if (index < 0 || text_file(index)->absent) {
        int32_t handle = session.files->open(path, mode);
        if (text->copies_next && handle >= 0)
            text->copied_handle = handle + 1;
        text->copies_next = false;
        return handle;
    }
    for (size_t i = 0; i < COUNT_OF(text->readers); i++) {
        if (text->readers[i].file == 0) {
            text->readers[i] = (TextReader){.file = (uint16_t)(index + 1)};
            text_set_spare();
            return FIRST_HANDLE + (int32_t)i;
        }
    }
    return FILE_TOO_MANY;
}

static void copy_read_bytes(const char *bytes, size_t size) {
    TextFile *file = text_file(text_last_file());
    if (file && file->size == 0 &&
        (elf_recognise((const uint8_t *)bytes, size) || kmd_recognise(bytes, size)))
        file->absent = true;
    if (file && !file->absent)
        text_append(bytes, size);
}

// The bytes from a reader's position on that lie together. With a preview there are three pieces.
static const char *piece_at(const TextReader *reader, uint32_t *size) {
    const TextFile *file = text_file(reader->file - 1);
    const Splice *preview = text->preview;
    uint32_t at = reader->position, end = file->size;
    if (preview && preview->file == reader->file - 1) {
        if (at < preview->offset) {
            end = preview->offset;
        } else if (at - preview->offset < preview->size) {
            *size = preview->size - (at - preview->offset);
            return preview->bytes + (at - preview->offset);
        } else {
            at += preview->removed - preview->size;
        }
    }
    *size = end - MIN_OF(at, end);
    return text_bytes(file) + at;
}

static int32_t read_file(int32_t handle, void *bytes, size_t size) {
    if (handle < FIRST_HANDLE) {
        int32_t count = session.files->read(handle, bytes, size);
        if (handle + 1 == text->copied_handle && count > 0)
            copy_read_bytes(bytes, (size_t)count);
        return count;
    }
    TextReader *reader = &text->readers[handle - FIRST_HANDLE];
    uint32_t count;
    const char *piece = piece_at(reader, &count);
    count = MIN_OF(count, size);
    memcpy(bytes, piece, count);
    reader->position += count;
    return (int32_t)count;
}

// The assembler seeks only to go back to the start.
static int32_t seek_file(int32_t handle, int32_t offset, int whence) {
    if (handle < FIRST_HANDLE)
        return session.files->seek(handle, offset, whence);
    if (whence != SEEK_SET || offset < 0)
        return FILE_FAILED;
    text->readers[handle - FIRST_HANDLE].position = (uint32_t)offset;
    return offset;
}

static int32_t close_file(int32_t handle) {
    if (handle + 1 == text->copied_handle)
        text->copied_handle = 0;
    if (handle < FIRST_HANDLE)
        return session.files->close(handle);
    text->readers[handle - FIRST_HANDLE].file = 0;
    text_set_spare();
    return 0;
}

const FileSystem text_file_system = {
    .open = open_file, .read = read_file, .seek = seek_file, .close = close_file};
