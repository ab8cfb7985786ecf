// The table of names, rebuilt from the log at mounting.
#include "kernel/store/disk.h"

#include <string.h>

static const char *name_of(const Record *record) {
    return (const char *)record->payload;
}

static int index_of_number(const Disk *disk, uint32_t number) {
    for (uint32_t i = 0; i < disk->count; i++)
        if (disk->names[i]->file == number)
            return (int)i;
    return -1;
}

// Where the name is, or would go.
static uint32_t place_of(const Disk *disk, const char *name) {
    uint32_t low = 0, high = disk->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (strcmp(name_of(disk->names[middle]), name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Record *disk_find(const Disk *disk, const char *name) {
    uint32_t place = place_of(disk, name);
    bool found = place < disk->count && strcmp(name_of(disk->names[place]), name) == 0;
    return found ? disk->names[place] : NULL;
}

static void forget(Disk *disk, uint32_t number) {
    int index = index_of_number(disk, number);
    if (index < 0)
        return;
    disk->count--;
    for (uint32_t i = index; i < disk->count; i++)
        disk->names[i] = disk->names[i + 1];
}

// A name record replaces whatever had its name, and, for a rename, whatever had its number.
static bool enter(Disk *disk, const Record *record) {
    forget(disk, record->file);
    uint32_t place = place_of(disk, name_of(record));
    if (!disk_find(disk, name_of(record))) {
        if (disk->count == LIMIT_DISK_FILES)
            return false;
        for (uint32_t i = disk->count++; i > place; i--)
            disk->names[i] = disk->names[i - 1];
    }
    disk->names[place] = record;
    return true;
}

// Applies one record of the log to the table. False if it makes no sense.
static bool replay(Disk *disk, const Record *record) {
    switch (record->kind) {
    case RECORD_DATA: return true;
    case RECORD_REMOVE: forget(disk, record->file); return true;
    case RECORD_NAME:
        return record->length > 1 && record->length <= STORE_NAME_SIZE &&
               record_is_intact(record) && record->payload[record->length - 1] == '\0' &&
               enter(disk, record);
    default: return false;
    }
}

static bool covers(Contents contents, const Record *data) {
    return contents.number == data->file && data->offset < contents.size;
}

// A record is still needed if it is part of a named file or of an open one.
static bool is_wanted(Log *log, const Record *record) {
    const Disk *disk = (const Disk *)log;
    int index = index_of_number(disk, record->file);
    if (record->kind != RECORD_DATA)
        return index >= 0 && disk->names[index] == record;
    if (index >= 0 && record->offset < disk->names[index]->offset)
        return true;
    for (const OpenFile *file = disk->files; file < disk->files + LIMIT_DISK_OPEN_FILES; file++)
        if (file->open && (covers(file->source, record) || covers(file->written, record)))
            return true;
    return false;
}

static void follow_move(Log *log, const Record *from, const Record *to) {
    Disk *disk = (Disk *)log;
    if (from->kind == RECORD_NAME)
        disk->names[index_of_number(disk, from->file)] = to;
}

void disk_mount(Disk *disk, const Flash *flash) {
    memset(disk, 0, sizeof *disk);
    disk->log = (Log){.flash = flash, .wanted = is_wanted, .moved = follow_move};
    log_mount(&disk->log);
    Cursor cursor = {0};
    for (const Record *record; (record = log_next(&disk->log, &cursor));) {
        if (record->file > disk->last_number)
            disk->last_number = record->file;
        if (!replay(disk, record))
            disk->log.state = LOG_DAMAGED;
    }
}

bool disk_format(Disk *disk) {
    disk->count = 0;
    for (OpenFile *file = disk->files; file < disk->files + LIMIT_DISK_OPEN_FILES; file++)
        *file = (OpenFile){.open = file->open, .writing = file->writing, .error = FILE_MISSING};
    disk->buffer_owner = NULL;
    return log_format(&disk->log);
}

int32_t disk_check_name(Disk *disk, const char *name) {
    size_t length = strlen(name);
    if (length == 0 || length >= STORE_NAME_SIZE)
        return FILE_BAD_NAME;
    for (size_t i = 0; i < length; i++)
        if ((uint8_t)name[i] < ' ' || name[i] == 0x7f)
            return FILE_BAD_NAME;
    LogState state = log_examine(&disk->log);
    return state == LOG_READY || state == LOG_BLANK ? 0 : FILE_DAMAGED;
}

int32_t disk_commit(Disk *disk, const char *name, Contents contents) {
    if (disk->count == LIMIT_DISK_FILES && !disk_find(disk, name) &&
        index_of_number(disk, contents.number) < 0)
        return FILE_FULL;
    Record header = {.kind = RECORD_NAME,
                     .length = strlen(name) + 1,
                     .file = contents.number,
                     .offset = contents.size};
    int32_t room = log_reserve(&disk->log, RECORD_NAME, header.length);
    if (room < 0)
        return room;
    const Record *record = log_append(&disk->log, &header, name);
    return record && enter(disk, record) ? 0 : FILE_FAILED;
}

int32_t disk_remove(Disk *disk, const char *name) {
    const Record *record = disk_find(disk, name);
    if (!record)
        return FILE_MISSING;
    Record header = {.kind = RECORD_REMOVE, .file = record->file};
    int32_t room = log_reserve(&disk->log, RECORD_REMOVE, 0);
    if (room < 0)
        return room;
    if (!log_append(&disk->log, &header, ""))
        return FILE_FAILED;
    forget(disk, header.file);
    return 0;
}

bool disk_is_writing(const Disk *disk, uint32_t number) {
    for (const OpenFile *file = disk->files; file < disk->files + LIMIT_DISK_OPEN_FILES; file++)
        if (file->open && file->writing &&
            (file->written.number == number || file->source.number == number))
            return true;
    return false;
}

int32_t disk_rename(Disk *disk, const char *from, const char *to) {
    const Record *record = disk_find(disk, from);
    if (!record)
        return FILE_MISSING;
    if (disk_is_writing(disk, record->file))
        return FILE_FAILED; // closing it would undo the rename
    int32_t error = disk_check_name(disk, to);
    return error ? error : disk_commit(disk, to, (Contents){record->file, record->offset});
}
