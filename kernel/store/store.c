// One FileSystem over the flash and the examples. A file in flash hides an example of its name.
#include "kernel/store/store.h"

#include "kernel/board.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"
#include "kernel/store/disk.h"
#include "kernel/store/examples.h"

#include <stdio.h>
#include <string.h>

// Handles count the open examples first, then the disk's files.

typedef struct OpenExample {
    uint32_t number : 8; // from 1; 0 when closed
    uint32_t position : 24;
} OpenExample;

static OpenExample open_examples[LIMIT_OPEN_EXAMPLES];

static void keep_link_alive(void) {
    console_interrupted();
}

Disk *store_mount(void) {
    if (!board.flash)
        return NULL;
    static Disk disk;
    if (!disk.log.flash) {
        disk_mount(&disk, board.flash);
        disk.log.busy = keep_link_alive;
    }
    return &disk;
}

// There are no folders, so the root and the working directory are one.
static const char *name_in(const char *path) {
    while (path[0] == '/' || (path[0] == '.' && path[1] == '/'))
        path++;
    return path;
}

static bool names_examples_folder(const char *name) {
    return strncmp(name, EXAMPLES_FOLDER, strlen(EXAMPLES_FOLDER)) == 0;
}

static const Example *find_example(const char *name) {
    if (names_examples_folder(name))
        name += strlen(EXAMPLES_FOLDER);
    for (const Example *example = examples; example->name; example++)
        if (strcmp(example->name, name) == 0)
            return example;
    return NULL;
}

static OpenExample *example_of(int32_t handle) {
    bool open = (uint32_t)handle < LIMIT_OPEN_EXAMPLES && open_examples[handle].number;
    return open ? &open_examples[handle] : NULL;
}

static OpenFile *file_of(int32_t handle) {
    uint32_t index = (uint32_t)handle - LIMIT_OPEN_EXAMPLES;
    Disk *disk = store_disk();
    bool open = disk && index < LIMIT_DISK_OPEN_FILES && disk->files[index].open;
    return open ? &disk->files[index] : NULL;
}

static int32_t open_example(const char *name) {
    const Example *example = find_example(name);
    if (!example)
        return FILE_MISSING;
    for (int32_t handle = 0; handle < LIMIT_OPEN_EXAMPLES; handle++)
        if (!open_examples[handle].number) {
            open_examples[handle] = (OpenExample){example - examples + 1, 0};
            return handle;
        }
    return FILE_TOO_MANY;
}

static int32_t store_open(const char *path, FileMode mode) {
    const char *name = name_in(path);
    bool writing = mode_writes(mode);
    if (writing && names_examples_folder(name))
        return FILE_READ_ONLY;
    Disk *disk = store_disk();
    if (!disk)
        return writing ? FILE_NO_STORE : open_example(name);
    int32_t index = disk_open(disk, name, mode);
    if (index != FILE_MISSING)
        return index < 0 ? index : index + LIMIT_OPEN_EXAMPLES;
    int32_t handle = open_example(name);
    return handle == FILE_MISSING && disk->log.state == LOG_DAMAGED ? FILE_DAMAGED : handle;
}

static int32_t store_read(int32_t handle, void *bytes, size_t size) {
    OpenExample *open = example_of(handle);
    if (!open) {
        OpenFile *file = file_of(handle);
        return file ? disk_read(store_disk(), file, bytes, size) : FILE_FAILED;
    }
    const Example *example = &examples[open->number - 1];
    size = MIN_OF(size, example->size - open->position);
    example_read(example, open->position, bytes, size);
    open->position += size;
    return (int32_t)size;
}

static int32_t store_write(int32_t handle, const void *bytes, size_t size) {
    OpenFile *file = file_of(handle);
    return file ? disk_write(store_disk(), file, bytes, size) : FILE_FAILED;
}

static int32_t seek_target(uint32_t position, uint32_t size, int32_t offset, int whence) {
    int64_t target = (int64_t)offset + (whence == SEEK_CUR ? position : 0);
    target += whence == SEEK_END ? size : 0;
    bool valid = whence >= SEEK_SET && whence <= SEEK_END && target >= 0 && target <= INT32_MAX;
    return valid ? (int32_t)target : FILE_FAILED;
}

static int32_t store_seek(int32_t handle, int32_t offset, int whence) {
    OpenExample *open = example_of(handle);
    OpenFile *file = file_of(handle);
    int32_t target = FILE_FAILED;
    if (open) {
        uint32_t size = examples[open->number - 1].size;
        target = seek_target(open->position, size, offset, whence);
        if (target >= 0)
            open->position = MIN_OF((uint32_t)target, size);
    } else if (file) {
        target = seek_target(file->position, disk_file_size(file), offset, whence);
        if (target >= 0)
            file->position = target;
    }
    return target;
}

static int32_t store_close(int32_t handle) {
    OpenExample *open = example_of(handle);
    if (open) {
        open->number = 0;
        return 0;
    }
    OpenFile *file = file_of(handle);
    return file ? disk_close(store_disk(), file) : FILE_FAILED;
}

static int32_t store_cwd(char *path, size_t size) {
    if (size == 0)
        return FILE_FAILED;
    path[0] = '/';
    return 1;
}

static int32_t rename_or_remove(const char *from, const char *to) {
    return *to ? store_rename(from, to) : store_remove(from);
}

const FileSystem *store_files(void) {
    static const FileSystem files = {store_open,
                                     store_read,
                                     store_write,
                                     store_seek,
                                     store_close,
                                     store_cwd,
                                     BOARD_HAS_FILE_STORE ? rename_or_remove : NULL};
    return &files;
}

int32_t store_sync(int32_t handle) {
    OpenFile *file = file_of(handle);
    return file ? disk_sync(store_disk(), file) : FILE_FAILED;
}

void store_abandon(int32_t handle) {
    OpenFile *file = file_of(handle);
    if (file)
        file->error = FILE_FAILED;
    store_close(handle);
}

bool store_holds(const char *path) {
    Disk *disk = store_disk();
    return disk && disk_find(disk, name_in(path));
}

static int32_t why_not_held(const char *path) {
    return find_example(name_in(path)) ? FILE_READ_ONLY : FILE_MISSING;
}

int32_t store_remove(const char *path) {
    return store_holds(path) ? disk_remove(store_disk(), name_in(path)) : why_not_held(path);
}

int32_t store_rename(const char *from, const char *to) {
    if (!store_holds(from))
        return why_not_held(from);
    if (names_examples_folder(name_in(to)))
        return FILE_READ_ONLY;
    return disk_rename(store_disk(), name_in(from), name_in(to));
}

const char *store_autorun(char *name, size_t size) {
    int32_t handle = store_open(STORE_AUTORUN_FILE, FILE_SOURCE);
    if (handle < 0)
        return NULL;
    int32_t length = store_read(handle, name, size - 1);
    store_close(handle);
    name[MAX_OF(length, 0)] = '\0';
    name[strcspn(name, "\r\n")] = '\0';
    return name[0] ? name : NULL;
}
