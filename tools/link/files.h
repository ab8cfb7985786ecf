// The host's files, as far as a board may reach them.
#pragma once

#include "kernel/frame.h"
#include "tools/text.h"

typedef enum { ACCESS_NONE, ACCESS_SOURCE, ACCESS_READ, ACCESS_WRITE } Access; // each adds a right

typedef struct Rule {
    char *path; // resolved; covers all that is below it
    Access access;
} Rule;

typedef struct NamedSource {
    char *name;
    char *path; // of a regular file, which may be edited and loaded again; else NULL
    bool served;
    Text bytes;
} NamedSource;

typedef struct OpenFile {
    bool used;
    int descriptor;
    const Text *bytes; // of a named source, in place of a descriptor
    size_t position;   // in `bytes`
} OpenFile;

enum { FILES_OPEN_MAX = 64 };

// Zeroed, it allows nothing. The rule with the longest path decides.
typedef struct FileServer {
    Rule *rules;
    size_t rule_count;
    NamedSource *sources;
    size_t source_count;
    // Where the relative names of the assembler and of a guest start; NULL is the working
    // directory.
    const char *source_folder, *guest_folder;
    uint64_t quota, written; // bytes that a guest may write, if not 0; new files count too
    OpenFile open[FILES_OPEN_MAX];
    char *refused; // the first name that a guest was refused
} FileServer;

// False, with errno set, if the path does not exist. A NULL path is ignored.
bool files_allow(FileServer *server, const char *path, Access access);

// Reads a file that the user named, even a pipe, and serves it to the assembler under `name`.
// False with errno set.
bool files_add_source(FileServer *server, const char *name, const char *path);

// The same from memory.
void files_add_text(FileServer *server, const char *name, const Text *bytes);

// Writes the payload of the REPLY to a request, and returns its size.
size_t files_serve(FileServer *server, const Frame *request, uint8_t *reply, size_t capacity);

// Takes back every rule but the first so many, and every named source.
void files_withdraw(FileServer *server, size_t rules_kept);

void files_close_all(FileServer *server);
void files_free(FileServer *server);
