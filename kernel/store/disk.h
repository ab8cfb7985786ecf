// Named files on a log. A file's contents are the data records with its number, and a name record
// makes them that name's contents in one step. Results are a count or a negative FileError.
#pragma once

#include "kernel/limits.h"
#include "kernel/protocol.h"
#include "kernel/store/log.h"
#include "kernel/store/store.h"

// The first `size` bytes stored under a file number. Number 0 is nothing.
typedef struct Contents {
    uint32_t number, size;
} Contents;

typedef struct OpenFile {
    bool open, writing, appending, updating;
    int8_t error; // a write failed, so closing will keep the old file
    uint32_t position;
    Contents source; // what is read; for a writer, what lies beyond `written`
    Contents written;
    const Record *record; // the checked data record that `cursor` last gave, or NULL
    Cursor cursor;
    char name[STORE_NAME_SIZE];
} OpenFile;

typedef struct Disk {
    Log log;
    uint32_t last_number;
    uint32_t count;
    const Record *names[LIMIT_DISK_FILES]; // sorted by name
    OpenFile files[LIMIT_DISK_OPEN_FILES];
    OpenFile *buffer_owner; // the buffer holds the end of what this file has written
    uint32_t buffered;
    uint8_t buffer[LIMIT_DISK_RECORD_BYTES];
} Disk;

// The directory. A name record's payload is the name, with its NUL.
void disk_mount(Disk *disk, const Flash *flash);
bool disk_format(Disk *disk);
const Record *disk_find(const Disk *disk, const char *name);
int32_t disk_check_name(Disk *disk, const char *name); // whether it could be written now
int32_t disk_commit(Disk *disk, const char *name, Contents contents);
int32_t disk_remove(Disk *disk, const char *name);
int32_t disk_rename(Disk *disk, const char *from, const char *to);
bool disk_is_writing(const Disk *disk, uint32_t number);

static inline bool mode_writes(FileMode mode) {
    return mode != FILE_SOURCE && mode != FILE_READ;
}

// Open files. disk_open gives an index into disk->files.
int32_t disk_open(Disk *disk, const char *name, FileMode mode);
int32_t disk_read(Disk *disk, OpenFile *file, void *bytes, size_t size);
int32_t disk_write(Disk *disk, OpenFile *file, const void *bytes, size_t size);
uint32_t disk_file_size(const OpenFile *file);
int32_t disk_sync(Disk *disk, OpenFile *file);
int32_t disk_close(Disk *disk, OpenFile *file);
