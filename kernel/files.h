// Files by name: the host's while the host command is attached, otherwise the board's own.
// Results are a handle or a count, or a negative FileError.
#pragma once

#include "kernel/protocol.h"

#include <stddef.h>
#include <stdint.h>

typedef struct FileSystem {
    int32_t (*open)(const char *path, FileMode mode);
    int32_t (*read)(int32_t handle, void *bytes, size_t size); // may be short; 0 at the end
    int32_t (*write)(int32_t handle, const void *bytes, size_t size);
    int32_t (*seek)(int32_t handle, int32_t offset, int whence);
    int32_t (*close)(int32_t handle);
    int32_t (*cwd)(char *path, size_t size);             // the length, without a NUL
    int32_t (*rename)(const char *from, const char *to); // an empty `to` removes; may be NULL
} FileSystem;

const FileSystem *files_current(void);

// For `rvbox console`: the host's files, but a program that it lacks is looked for on the board.
extern const FileSystem files_host_then_board;

// The cause in words, as in "cannot open x.s: no such file".
const char *file_error_text(int32_t error);
