// The host's files, as far as a board may reach them.
#pragma once

#include "kernel/frame.h"
#include "kernel/protocol.h"
#include "tools/link/confine.h"
#include "tools/link/memory_folder.h"

typedef struct OpenFile {
    char *name; // as the board gave it; NULL if the handle is free
    FileMode mode;
    int descriptor;     // unless the file is in memory
    MemoryFile *memory; // or NULL
    size_t position;    // in `memory`
    char *saved_to;     // for FILE_SAVE: the resolved path that `memory` replaces when it is closed
} OpenFile;

enum { FILES_OPEN_MAX = 64 };

// Zeroed, it allows nothing.
typedef struct FileServer {
    Rules rules;
    MemoryFolder sources;      // served to the assembler by name, whatever the rules say
    const char *source_folder; // where the assembler's relative names start, or NULL
    // A guest that is being graded works in this folder, and can write nowhere else.
    bool uses_scratch;
    MemoryFolder scratch;
    uint64_t written; // bytes, towards LIMIT_TEST_FILE_BYTES
    // The board's log of this name, if it is not NULL, is kept in `log`, where no guest can reach
    // it.
    const char *log_name;
    MemoryFile log;
    OpenFile open[FILES_OPEN_MAX];
    // Sentences for the user, or NULL.
    char *refused; // about the first file that a guest was denied
    char *failure; // about the first write that failed
} FileServer;

// Reads a file that the user named, even a pipe, and serves it to the assembler under `name`.
// False with errno set.
bool files_add_source(FileServer *server, const char *name, const char *path);

// Writes the payload of the REPLY to a request, and returns its size.
size_t files_serve(FileServer *server, const Frame *request, uint8_t *reply, size_t capacity);

// Takes back every rule but the first so many, and every named source.
void files_withdraw(FileServer *server, size_t rules_kept);

// Forgets what the last guest wrote, and what it was denied.
void files_empty_scratch(FileServer *server);

// A save that is still open is dropped, and leaves its file as it was.
void files_close_all(FileServer *server);
void files_free(FileServer *server);
