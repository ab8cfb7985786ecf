// Answers a board's file requests, from the disk or from memory.
#include "tools/link/files.h"

#include "apps/session/option_table.h"
#include "kernel/lib/bytes.h"
#include "tools/outputs.h"
#include "tools/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRATCH_PATH "/case" // what a guest is told that the scratch folder is called

enum { NEW_FILE_COST = 4096 };

static const char OUTSIDE[] = "is outside the allowed folders; see --allow";

static bool is_writing(FileMode mode) {
    return mode != FILE_SOURCE && mode != FILE_READ;
}

static bool read_source(MemoryFile *source, const char *path) {
    input_note(path, INPUT_SOURCE);
    text_clear(&source->bytes);
    return read_file(path, &source->bytes);
}

bool files_add_source(FileServer *server, const char *name, const char *path) {
    if (memory_folder_find(&server->sources, name))
        return true;
    MemoryFile *source = memory_folder_put(&server->sources, name, &(Text){0});
    struct stat status;
    if (strcmp(name, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        source->origin = string_of("%s", path);
    return read_source(source, path);
}

static int32_t last_error(void) {
    switch (errno) {
    case ENOENT:
    case ENOTDIR: return FILE_MISSING;
    case ELOOP: return FILE_REFUSED;
    case EFBIG:
    case ENOSPC:
    case EDQUOT: return FILE_FULL;
    case EMFILE: return FILE_TOO_MANY;
    case EROFS: return FILE_READ_ONLY;
    case ENAMETOOLONG: return FILE_BAD_NAME;
    default: return FILE_FAILED;
    }
}

static int32_t fail_to_write(FileServer *server, const OpenFile *file) {
    int32_t error = last_error();
    if (!server->failure)
        server->failure = string_of("cannot write %s: %s", file->name, strerror(errno));
    return error;
}

// The board explains its own refusals. A guest gets only -1, so we speak for it at the end.
static int32_t refuse(FileServer *server, const OpenFile *file, FileError error, const char *why) {
    bool by_guest =
        file->mode != FILE_SOURCE && file->mode != FILE_OUTPUT && file->mode != FILE_SAVE;
    if (by_guest && !server->refused)
        server->refused = string_of("the program may not open %s, which %s", file->name, why);
    return error;
}

static bool charge(FileServer *server, uint64_t bytes) {
    server->written += bytes;
    return !server->uses_scratch || server->written <= LIMIT_TEST_FILE_BYTES;
}

// The file's name within the scratch folder, or NULL if it lies elsewhere.
static const char *scratch_name(const char *name) {
    if (string_starts_with(name, SCRATCH_PATH "/"))
        name += sizeof SCRATCH_PATH;
    while (string_starts_with(name, "./"))
        name += 1 + strspn(name + 1, "/");
    return strchr(name, '/') || !strcmp(name, ".") || !strcmp(name, "..") || !*name ? NULL : name;
}

static int32_t open_scratch(FileServer *server, OpenFile *file, const char *name) {
    if (is_writing(file->mode) && !charge(server, NEW_FILE_COST))
        return FILE_FULL;
    file->memory = memory_folder_find(&server->scratch, name);
    if (!is_writing(file->mode))
        return file->memory ? 0 : FILE_MISSING;
    if (!file->memory || file->mode == FILE_WRITE)
        file->memory = memory_folder_put(&server->scratch, name, &(Text){0});
    return 0;
}

// A named file is read again each time, because it may have been edited.
static int32_t open_named_source(OpenFile *file, MemoryFile *source) {
    file->memory = source;
    return source->origin && !read_source(source, source->origin) ? last_error() : 0;
}

// The text is collected in memory. A file that was changed behind our back is refused once.
static int32_t open_save(OpenFile *file, const char *resolved) {
    if (input_has_changed(resolved)) {
        input_note(resolved, INPUT_SOURCE);
        return FILE_CHANGED;
    }
    file->saved_to = string_of("%s", resolved);
    file->memory = allocated(calloc(1, sizeof *file->memory));
    return 0;
}

// Outside the allowed folders, a program that is not being graded may still include any assembly
// source, and `save` may write one back. The name that counts is the one that links lead to.
static bool is_exempt(const FileServer *server, const char *resolved, FileMode mode) {
    if (server->uses_scratch || *resolved != '/')
        return false;
    if (mode == FILE_SAVE)
        return input_is_source(resolved);
    const char *suffix = strrchr(name_of(resolved), '.');
    return mode == FILE_SOURCE && suffix && option_choice(".s|.asm|.inc|.data", suffix) >= 0;
}

static int32_t open_resolved(FileServer *server, OpenFile *file, const char *resolved) {
    static const struct {
        Access needs;
        int flags;
        Writer writer;
    } modes[] = {[FILE_SOURCE] = {ACCESS_SOURCE, O_RDONLY, 0},
                 [FILE_READ] = {ACCESS_READ, O_RDONLY, 0},
                 [FILE_WRITE] = {ACCESS_WRITE, O_WRONLY | O_CREAT | O_TRUNC, WRITER_GUEST},
                 [FILE_APPEND] = {ACCESS_WRITE, O_WRONLY | O_CREAT | O_APPEND, WRITER_GUEST},
                 [FILE_OUTPUT] = {ACCESS_WRITE, O_WRONLY | O_CREAT | O_TRUNC, WRITER_COMMAND},
                 [FILE_SAVE] = {ACCESS_WRITE, 0, WRITER_SAVE},
                 [FILE_UPDATE] = {ACCESS_WRITE, O_RDWR | O_CREAT, WRITER_GUEST}};
    FileMode mode = file->mode;
    bool allowed = rules_allow(&server->rules, resolved, modes[mode].needs) ||
                   is_exempt(server, resolved, mode);
    // `save` opens a source to see that it is there. No guest is to blame for that.
    if (!allowed && mode == FILE_READ && !server->uses_scratch && input_is_source(resolved))
        return FILE_REFUSED;
    if (!allowed)
        return refuse(server, file, FILE_REFUSED, OUTSIDE);
    const char *obstacle = is_writing(mode) ? output_obstacle(resolved, modes[mode].writer) : NULL;
    if (obstacle)
        return refuse(server, file, FILE_IS_INPUT, obstacle);
    if (mode == FILE_SAVE)
        return open_save(file, resolved);
    if (!is_writing(mode))
        input_note(resolved, mode == FILE_SOURCE ? INPUT_SOURCE : INPUT_DATA);
    file->descriptor = confined_open(resolved, modes[mode].flags);
    return file->descriptor < 0 ? last_error() : 0;
}

static int32_t open_file(FileServer *server, OpenFile *file) {
    const char *name = file->name;
    MemoryFile *source = memory_folder_find(&server->sources, name);
    if (source && file->mode == FILE_SOURCE)
        return open_named_source(file, source);
    if (source && file->mode == FILE_SAVE && !source->origin)
        return FILE_READ_ONLY; // it came from a pipe
    if (file->mode == FILE_OUTPUT && server->log_name && !strcmp(name, server->log_name)) {
        text_clear(&server->log.bytes);
        file->memory = &server->log;
        return 0;
    }
    bool in_scratch = server->uses_scratch && file->mode != FILE_SOURCE;
    if (in_scratch && scratch_name(name))
        return open_scratch(server, file, scratch_name(name));
    if (in_scratch && *name != '/')
        return refuse(server, file, FILE_REFUSED, OUTSIDE);

    const char *folder = file->mode == FILE_SOURCE && *name != '/' ? server->source_folder : NULL;
    char *path = folder ? string_of("%s/%s", folder, name) : string_of("%s", name);
    char *resolved = resolve_path(path);
    int32_t result = open_resolved(server, file, resolved);
    free(resolved);
    free(path);
    return result;
}

static void release(OpenFile *file) {
    if (file->saved_to) {
        text_free(&file->memory->bytes);
        free(file->memory);
    }
    free(file->saved_to);
    free(file->name);
    *file = (OpenFile){0};
}

static int32_t serve_open(FileServer *server, uint32_t mode, const uint8_t *name, size_t size) {
    if (mode > FILE_UPDATE || !size || size >= PATH_MAX || memchr(name, 0, size))
        return FILE_BAD_NAME;
    int32_t handle = 0;
    while (handle < FILES_OPEN_MAX && server->open[handle].name)
        handle++;
    if (handle == FILES_OPEN_MAX)
        return FILE_TOO_MANY;
    OpenFile *file = &server->open[handle];
    *file = (OpenFile){.name = string_of("%.*s", (int)size, name), .mode = mode};
    int32_t error = open_file(server, file);
    if (error)
        release(file);
    return error ? error : handle;
}

static int32_t serve_read(OpenFile *file, uint8_t *reply, size_t size) {
    if (is_writing(file->mode) && file->mode != FILE_UPDATE)
        return FILE_FAILED;
    if (!file->memory) {
        ssize_t count = read(file->descriptor, reply, size);
        return count < 0 ? last_error() : count;
    }
    const Text *bytes = &file->memory->bytes;
    size_t start = MIN_OF(file->position, bytes->size);
    size = MIN_OF(size, bytes->size - start);
    memcpy(reply, text_string(bytes) + start, size);
    file->position += size;
    return size;
}

// A write past the end leaves zeros before it, which are charged for too.
static int32_t write_memory(FileServer *server, OpenFile *file, const uint8_t *bytes, size_t size) {
    Text *text = &file->memory->bytes;
    size_t start = file->mode == FILE_APPEND ? text->size : file->position, end = start + size;
    uint64_t cost = file->memory == &server->log ? 0 : end - MIN_OF(start, text->size);
    if (end > LIMIT_HOST_FILE_BYTES || !charge(server, cost))
        return FILE_FULL;
    text_pad(text, end);
    memcpy(text->bytes + start, bytes, size);
    file->position = end;
    return size;
}

static int32_t serve_write(FileServer *server, OpenFile *file, const uint8_t *bytes, size_t size) {
    if (!is_writing(file->mode))
        return FILE_FAILED;
    if (file->memory)
        return write_memory(server, file, bytes, size);
    return write_all(file->descriptor, bytes, size) ? (int32_t)size : fail_to_write(server, file);
}

static int32_t serve_seek(OpenFile *file, int32_t offset, uint32_t whence) {
    struct stat status = {0};
    if (whence > SEEK_END || (!file->memory && fstat(file->descriptor, &status)))
        return FILE_FAILED;
    int64_t here = file->memory ? (int64_t)file->position : lseek(file->descriptor, 0, SEEK_CUR);
    int64_t end = file->memory ? (int64_t)file->memory->bytes.size : status.st_size;
    int64_t target =
        (int64_t[]){[SEEK_SET] = 0, [SEEK_CUR] = here, [SEEK_END] = end}[whence] + offset;
    if (target < 0 || target > INT32_MAX)
        return FILE_FAILED;
    file->position = target;
    return file->memory || lseek(file->descriptor, target, SEEK_SET) >= 0 ? target : last_error();
}

static int32_t serve_close(FileServer *server, OpenFile *file) {
    bool closed = file->memory || close(file->descriptor) == 0;
    if (file->saved_to)
        closed = confined_replace(file->saved_to, &file->memory->bytes);
    int32_t result = closed ? 0 : fail_to_write(server, file);
    input_note(file->saved_to, INPUT_SOURCE);
    release(file);
    return result;
}

static int32_t serve_cwd(const FileServer *server, uint8_t *reply, size_t size) {
    char path[PATH_MAX];
    const char *folder = server->uses_scratch ? SCRATCH_PATH : getcwd(path, sizeof path);
    if (!folder || strlen(folder) > size)
        return FILE_FAILED;
    size = strlen(folder);
    memcpy(reply, folder, size);
    return size;
}

// A name that is a link stands for the link, so only its folder is resolved. NULL if a guest may
// not write there, and then *error says why.
static char *resolve_to_change(FileServer *server, const char *name, int32_t *error) {
    char *folder = folder_of(name), *parent = resolve_path(folder);
    char *resolved = string_of("%s/%s", strcmp(parent, "/") ? parent : "", name_of(name));
    free(parent);
    free(folder);
    bool allowed = !server->uses_scratch && rules_allow(&server->rules, resolved, ACCESS_WRITE);
    const char *obstacle = allowed ? output_obstacle(resolved, WRITER_GUEST) : OUTSIDE;
    if (!obstacle)
        return resolved;
    if (!server->refused)
        server->refused =
            string_of("the program may not remove or rename %s, which %s", name, obstacle);
    *error = allowed ? FILE_IS_INPUT : FILE_REFUSED;
    free(resolved);
    return NULL;
}

static int32_t rename_file(FileServer *server, const char *from, const char *to) {
    if (server->uses_scratch && scratch_name(from) && (!*to || scratch_name(to))) {
        MemoryFile *file = memory_folder_find(&server->scratch, scratch_name(from));
        if (file)
            memory_folder_rename(&server->scratch, file, *to ? scratch_name(to) : "");
        return file ? 0 : FILE_MISSING;
    }
    int32_t error = 0;
    char *old_path = resolve_to_change(server, from, &error);
    char *new_path = *to ? resolve_to_change(server, to, &error) : NULL;
    if (!error && !confined_rename(old_path, new_path))
        error = last_error();
    free(old_path);
    free(new_path);
    return error;
}

static int32_t serve_rename(FileServer *server, size_t length, const uint8_t *names, size_t size) {
    if (!length || length > size || size >= PATH_MAX || memchr(names, 0, size))
        return FILE_BAD_NAME;
    char *from = string_of("%.*s", (int)length, names);
    char *to = string_of("%.*s", (int)(size - length), names + length);
    int32_t result = rename_file(server, from, to);
    free(from);
    free(to);
    return result;
}

static int32_t answer(FileServer *server, const Frame *request, uint8_t *reply, size_t capacity) {
    if (request->size < 4)
        return FILE_FAILED;
    uint32_t first = get_le32(request->payload);
    const uint8_t *rest = request->payload + 4;
    size_t size = request->size - 4;
    if (request->type == FRAME_OPEN)
        return serve_open(server, first, rest, size);
    if (request->type == FRAME_RENAME)
        return serve_rename(server, first, rest, size);
    if (request->type == FRAME_CWD)
        return serve_cwd(server, reply, MIN_OF(first, capacity));
    if (first >= FILES_OPEN_MAX || !server->open[first].name)
        return FILE_FAILED;
    OpenFile *file = &server->open[first];
    if (request->type == FRAME_READ && size == 4)
        return serve_read(file, reply, MIN_OF(get_le32(rest), capacity));
    if (request->type == FRAME_SEEK && size == 8)
        return serve_seek(file, (int32_t)get_le32(rest), get_le32(rest + 4));
    if (request->type == FRAME_WRITE)
        return serve_write(server, file, rest, size);
    return request->type == FRAME_CLOSE ? serve_close(server, file) : FILE_FAILED;
}

size_t files_serve(FileServer *server, const Frame *request, uint8_t *reply, size_t capacity) {
    int32_t result = answer(server, request, reply + 4, capacity - 4);
    put_le32(reply, result);
    bool has_bytes = request->type == FRAME_READ || request->type == FRAME_CWD;
    return 4 + (has_bytes && result > 0 ? result : 0);
}

void files_close_all(FileServer *server) {
    for (OpenFile *file = server->open; file < server->open + FILES_OPEN_MAX; file++) {
        if (file->saved_to)
            release(file);
        else if (file->name)
            serve_close(server, file);
    }
}

void files_withdraw(FileServer *server, size_t rules_kept) {
    files_close_all(server);
    rules_truncate(&server->rules, rules_kept);
    memory_folder_empty(&server->sources);
}

void files_empty_scratch(FileServer *server) {
    files_close_all(server);
    memory_folder_empty(&server->scratch);
    free(server->refused);
    server->refused = NULL;
    server->written = 0;
}

void files_free(FileServer *server) {
    files_withdraw(server, 0);
    files_empty_scratch(server);
    free(server->rules.items);
    text_free(&server->log.bytes);
    free(server->failure);
    *server = (FileServer){0};
}
