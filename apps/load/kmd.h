// KMD listings, the text in which Manchester's tools pass programs around. See
// docs/reference/jim.md.
#pragma once

#include "apps/asm/asm.h"

enum { KMD_DATA_COLUMN = 10, KMD_COMMENT_COLUMN = 22, KMD_SOURCE_WIDTH = 95 };

// KMD has no place for a memory map or an entry point. Where they are not the Jim machine's, a
// first row without an address gives them, as in "; rvbox: map default entry 00400000".
#define KMD_NOTE "rvbox:"

// Whether a file that starts with these bytes claims to be KMD. Eight are enough.
bool kmd_recognise(const char *first_bytes, size_t size);

// Builds the program in an empty arena, or reports one error and gives NULL. `block` holds the
// file's first `size` bytes, and is used to read the rest.
Program *kmd_load(Arena *arena, const AsmOptions *options, int32_t handle, const char *name,
                  char *block, size_t size);
