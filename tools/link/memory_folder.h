// Files that exist only in this process's memory, found by name.
#pragma once

#include "tools/text.h"

typedef struct MemoryFile {
    struct MemoryFile *next;
    char *name;
    char *origin; // the regular file that it was read from, which may be read again; else NULL
    Text bytes;
} MemoryFile;

// Zeroed means empty. A file keeps its address until the folder is emptied.
typedef struct MemoryFolder {
    MemoryFile *first;
} MemoryFolder;

// NULL if there is none of that name.
MemoryFile *memory_folder_find(const MemoryFolder *folder, const char *name);

// Makes a file, or replaces its bytes, with a copy of `bytes`.
MemoryFile *memory_folder_put(MemoryFolder *folder, const char *name, const Text *bytes);

// Any file that had the new name loses it. With an empty name, a file can no longer be found.
void memory_folder_rename(MemoryFolder *folder, MemoryFile *file, const char *name);

void memory_folder_empty(MemoryFolder *folder);
