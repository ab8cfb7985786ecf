// The board's own files: those in flash, and the examples built into the image.
#pragma once

#include "kernel/files.h"

#include <stdbool.h>

// A file that is written takes the place of the old one when it is closed.
const FileSystem *store_files(void);

// The name of the file to run at power-on, in `name`; or NULL. Silent, and quick on any disk.
enum { STORE_NAME_SIZE = 64 };
const char *store_autorun(char *name, size_t size);
