// The board's own files: those in flash, and the examples built into the image.
#pragma once

#include "kernel/facts.h"
#include "kernel/files.h"

#include <stdbool.h>

// A file that is written takes the place of the old one when it is closed.
const FileSystem *store_files(void);

// The name of the file to run at power-on, in `name`; or NULL. Silent, and quick on any disk.
enum { STORE_NAME_SIZE = 64 };
const char *store_autorun(char *name, size_t size);

// The file that holds that name.
#define STORE_AUTORUN_FILE ".autorun"

// Makes what has been written so far the file's contents, as closing would. 0 or a FileError.
int32_t store_sync(int32_t handle);

// Closes a file that is being written, and keeps the old one.
void store_abandon(int32_t handle);

// These give 0 or a FileError. A rename replaces any file of the new name.
int32_t store_remove(const char *path);
int32_t store_rename(const char *from, const char *to);

// Whether the flash holds that file. An example does not count.
bool store_holds(const char *path);

// The flash, mounted at first use; NULL if the board has none.
// The constant lets the compiler leave out all that needs one.
struct Disk *store_mount(void);
static inline struct Disk *store_disk(void) {
    return BOARD_HAS_FILE_STORE ? store_mount() : NULL;
}
