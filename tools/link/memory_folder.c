// A folder in memory, as a linked list of files.
#include "tools/link/memory_folder.h"

#include <stdlib.h>
#include <string.h>

MemoryFile *memory_folder_find(const MemoryFolder *folder, const char *name) {
    MemoryFile *file = folder->first;
    while (file && strcmp(file->name, name) != 0)
        file = file->next;
    return file;
}

MemoryFile *memory_folder_put(MemoryFolder *folder, const char *name, const Text *bytes) {
    MemoryFile *file = memory_folder_find(folder, name);
    if (!file) {
        file = allocated(malloc(sizeof *file));
        *file = (MemoryFile){.next = folder->first, .name = string_of("%s", name)};
        folder->first = file;
    }
    text_clear(&file->bytes);
    text_add(&file->bytes, bytes->bytes, bytes->size);
    return file;
}

void memory_folder_rename(MemoryFolder *folder, MemoryFile *file, const char *name) {
    MemoryFile *replaced = memory_folder_find(folder, name);
    if (replaced)
        replaced->name[0] = '\0';
    free(file->name);
    file->name = string_of("%s", name);
}

void memory_folder_empty(MemoryFolder *folder) {
    while (folder->first) {
        MemoryFile *file = folder->first;
        folder->first = file->next;
        free(file->name);
        free(file->origin);
        text_free(&file->bytes);
        free(file);
    }
}
