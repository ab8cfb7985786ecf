// Small services of the operating system: errors, time, whole files, folders and installed files.
#pragma once

#include "kernel/limits.h"
#include "tools/text.h"

#include <stdint.h>
#include <time.h>

extern const char *invoked_as; // argv[0]

// Prints "rvbox: ..." and returns STATUS_FAILED, or exits with it.
int complain(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void die(const char *format, ...) PRINTF_LIKE(1);

int64_t clock_ms(clockid_t clock);

// Waits for a slow reader, even on a descriptor that does not block. False with errno set.
bool write_all(int descriptor, const void *bytes, size_t size);

// False with errno set; EFBIG past LIMIT_HOST_FILE_BYTES.
bool read_file(const char *path, Text *text);

// "-" is standard output. False with errno set.
bool write_file(const char *path, const Text *text);

bool is_standard_output(const char *path);
bool is_source_name(const char *name);
bool is_folder(const char *path);
bool is_same_file(const char *path, const char *other);

// Whether a process holds the lock that a disk image has while it is in use.
bool is_locked(const char *path);

// A new absolute path, with links and ".." followed as far as the path exists. The rest is kept as
// it is, so a refusal that rests on the result does not tell whether the file exists.
char *resolve_path(const char *path);

// Whether a resolved path is that folder, or lies below it.
bool path_is_within(const char *path, const char *folder);

// What follows the last slash.
const char *name_of(const char *path);

// The folder part of a path, as a new string.
char *folder_of(const char *path);

// Adds "FOLDER/NAME" for each name, hidden ones too, with numbers in their order.
bool list_folder(const char *folder, Strings *paths);

// A file of the checkout or installation that this command belongs to, as a new string.
char *installed_path(const char *format, const char *board);

// The firmware file that a board boots from, as a new string.
char *installed_image(const char *board);
