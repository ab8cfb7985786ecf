// Reading and writing one file. Data records are never replaced: a writer only adds to the end of
// its `written` contents, and copies from its `source` whatever it skips.
#include "kernel/lib/bytes.h"
#include "kernel/store/disk.h"

#include <string.h>

// Keeps a block's last few bytes from being spent on a record that is nearly all header.
enum { SMALLEST_PIECE = 32 };

static bool holds_byte(const Record *record, uint32_t number, uint32_t position) {
    return record->kind == RECORD_DATA && record->file == number &&
           position - record->offset < record->length;
}

// A file's records mostly follow one another, so the search starts after the last one found.
static const Record *find_data(Disk *disk, OpenFile *file, uint32_t position) {
    uint32_t number = file->source.number;
    if (file->record && log_holds(&disk->log, &file->cursor) &&
        holds_byte(file->record, number, position))
        return file->record;
    file->record = NULL;
    for (int pass = 0; pass < 2; pass++) {
        for (const Record *record; (record = log_next(&disk->log, &file->cursor));)
            if (holds_byte(record, number, position))
                return file->record = record_is_intact(record) ? record : NULL;
        file->cursor = (Cursor){0};
    }
    return NULL;
}

// Reads from one record of the source.
static int32_t read_piece(Disk *disk, OpenFile *file, uint32_t position, void *bytes, size_t size) {
    const Record *record = find_data(disk, file, position);
    if (!record)
        return FILE_DAMAGED;
    uint32_t skip = position - record->offset;
    size = MIN_OF(size, MIN_OF(record->length - skip, file->source.size - position));
    memcpy(bytes, record->payload + skip, size);
    return (int32_t)size;
}

// Moves the shared write buffer into the log. A failure is recorded in the file that filled the
// buffer, which may not be the one being written now.
static void flush(Disk *disk) {
    OpenFile *file = disk->buffer_owner;
    for (uint32_t done = 0; file && !file->error && done < disk->buffered;) {
        uint32_t left = disk->buffered - done;
        int32_t room = log_reserve(&disk->log, RECORD_DATA, MIN_OF(left, SMALLEST_PIECE));
        Record header = {.kind = RECORD_DATA,
                         .length = MIN_OF(left, (uint32_t)room),
                         .file = file->written.number,
                         .offset = file->written.size - left};
        if (room < 0)
            file->error = (int8_t)room;
        else if (!log_append(&disk->log, &header, disk->buffer + done))
            file->error = FILE_FAILED;
        done += header.length;
    }
    disk->buffer_owner = NULL;
    disk->buffered = 0;
}

// Grows the written contents up to `end`: from `bytes` if given, else from the source, else with
// zeros.
static void extend(Disk *disk, OpenFile *file, uint32_t end, const uint8_t *bytes) {
    for (uint32_t start = file->written.size; !file->error && file->written.size < end;) {
        if (disk->buffer_owner != file || disk->buffered == sizeof disk->buffer)
            flush(disk);
        disk->buffer_owner = file;
        uint32_t at = file->written.size;
        int32_t size = MIN_OF(end - at, sizeof disk->buffer - disk->buffered);
        uint8_t *free = disk->buffer + disk->buffered;
        if (bytes)
            memcpy(free, bytes + (at - start), size);
        else if (at < file->source.size)
            size = read_piece(disk, file, at, free, size);
        else
            memset(free, 0, size);
        if (size < 0) {
            file->error = (int8_t)size;
            return;
        }
        disk->buffered += size;
        file->written.size += size;
    }
}

// Copies the rest of the source, so that `written` is the whole file.
static void complete(Disk *disk, OpenFile *file) {
    extend(disk, file, file->source.size, NULL);
    if (disk->buffer_owner == file)
        flush(disk);
}

int32_t disk_read(Disk *disk, OpenFile *file, void *bytes, size_t size) {
    if (file->writing && !file->updating)
        return FILE_FAILED;
    if (file->written.size != 0) { // only the source can be read, so it must take in the changes
        complete(disk, file);
        file->source = file->written;
    }
    size_t done = 0;
    while (done < size && file->position < file->source.size) {
        int32_t got = read_piece(disk, file, file->position, (uint8_t *)bytes + done, size - done);
        if (got < 0)
            return done ? (int32_t)done : got;
        done += got;
        file->position += got;
    }
    return file->error ? file->error : (int32_t)done;
}

uint32_t disk_file_size(const OpenFile *file) {
    return MAX_OF(file->source.size, file->written.size);
}

int32_t disk_write(Disk *disk, OpenFile *file, const void *bytes, size_t size) {
    if (!file->writing)
        return FILE_FAILED;
    if (file->appending)
        file->position = disk_file_size(file);
    if ((uint64_t)file->position + size > log_capacity(&disk->log))
        file->error = FILE_FULL;
    if (size && file->position < file->written.size) {
        // Records cannot be overwritten, so going back starts a new copy of the file.
        complete(disk, file);
        file->source = file->written;
        file->written = (Contents){++disk->last_number, 0};
    }
    if (size) {
        extend(disk, file, file->position, NULL);
        extend(disk, file, file->position + size, bytes);
        file->position += size;
    }
    return file->error ? file->error : (int32_t)size;
}

// Appending needs no copy, unless an append that never finished left records past the end.
static bool can_grow_in_place(Disk *disk, Contents contents) {
    Cursor cursor = {0};
    for (const Record *record; (record = log_next(&disk->log, &cursor));)
        if (record->kind == RECORD_DATA && record->file == contents.number &&
            record->offset >= contents.size)
            return false;
    return !disk_is_writing(disk, contents.number);
}

static int32_t prepare_writer(Disk *disk, OpenFile *file, const char *name, FileMode mode) {
    int32_t error = disk_check_name(disk, name);
    if (error)
        return error;
    if (disk->count == LIMIT_DISK_FILES && !file->source.number)
        return FILE_FULL;
    memcpy(file->name, name, strlen(name) + 1);
    file->writing = true;
    file->appending = mode == FILE_APPEND;
    file->updating = mode == FILE_UPDATE;
    if (!file->appending && !file->updating)
        file->source = (Contents){0};
    if (file->source.number && can_grow_in_place(disk, file->source))
        file->written = file->source;
    else
        file->written.number = ++disk->last_number;
    return 0;
}

int32_t disk_open(Disk *disk, const char *name, FileMode mode) {
    const Record *record = disk_find(disk, name);
    bool writing = mode_writes(mode);
    if (!record && !writing)
        return FILE_MISSING;
    for (int32_t index = 0; index < LIMIT_DISK_OPEN_FILES; index++) {
        OpenFile *file = &disk->files[index];
        if (file->open)
            continue;
        *file = (OpenFile){0};
        if (record)
            file->source = (Contents){record->file, record->offset};
        int32_t error = writing ? prepare_writer(disk, file, name, mode) : 0;
        file->open = !error;
        return error ? error : index;
    }
    return FILE_TOO_MANY;
}

int32_t disk_sync(Disk *disk, OpenFile *file) {
    if (!file->writing)
        return 0;
    complete(disk, file);
    if (file->error)
        return file->error;
    const Record *name = disk_find(disk, file->name);
    bool unchanged =
        name && name->file == file->written.number && name->offset == file->written.size;
    return unchanged ? 0 : disk_commit(disk, file->name, file->written);
}

int32_t disk_close(Disk *disk, OpenFile *file) {
    int32_t result = disk_sync(disk, file);
    file->open = false;
    return result;
}
