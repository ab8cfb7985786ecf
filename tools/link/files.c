#include "tools/link/files.h"

#include "kernel/lib/bytes.h"
#include "kernel/protocol.h"
#include "tools/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEW_FILE_COST = 4096 };

bool files_allow(FileServer *server, const char *path, Access access) {
    char *resolved = path ? realpath(path, NULL) : NULL;
    if (resolved)
        *ARRAY_ADD(server->rules, server->rule_count) = (Rule){resolved, access};
    return resolved;
}

static NamedSource *add_source(FileServer *server, const char *name) {
    NamedSource *source = ARRAY_ADD(server->sources, server->source_count);
    source->name = string_of("%s", name);
    return source;
}

bool files_add_source(FileServer *server, const char *name, const char *path) {
    NamedSource *source = add_source(server, name);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        source->path = string_of("%s", path);
    return read_file(path, &source->bytes);
}

void files_add_text(FileServer *server, const char *name, const Text *bytes) {
    text_add(&add_source(server, name)->bytes, bytes->bytes, bytes->size);
}

// Of two rules for one path, the later one decides.
static Access access_to(const FileServer *server, const char *resolved) {
    Access access = ACCESS_NONE;
    size_t longest = 0;
    for (size_t i = 0; i < server->rule_count; i++) {
        const char *path = server->rules[i].path;
        size_t length = strcmp(path, "/") ? strlen(path) : 0;
        if (length >= longest && !strncmp(path, resolved, length) &&
            (resolved[length] == '/' || !resolved[length])) {
            longest = length;
            access = server->rules[i].access;
        }
    }
    return access;
}

// Resolves as much of a path as exists, so that a refusal does not tell whether the rest does.
static char *resolve(const char *path) {
    char *existing = string_of("%s%s", *path == '/' ? "/" : "./", path);
    size_t whole = strlen(existing), start = whole - strlen(path), length = whole;
    char *real, *slash;
    while (!(real = realpath(existing, NULL)) && (slash = strrchr(existing + 1, '/'))) {
        *slash = '\0';
        length = slash - existing;
    }
    const char *rest = length == whole ? "" : path + (length + 1 - start);
    const char *separator = real && *rest && real[1] ? "/" : "";
    char *resolved = string_of("%s%s%s", real ? real : "", separator, rest);
    free(real);
    free(existing);
    return resolved;
}

// Follows no link and no "..", so a link made since the path was checked leads nowhere.
static int open_exactly(char *resolved, int flags) {
    int current = open("/", O_PATH | O_CLOEXEC);
    char *rest = resolved;
    while (rest && current >= 0) {
        const char *name = strsep(&rest, "/");
        if (!*name && rest)
            continue;
        int how = (rest ? O_PATH | O_DIRECTORY : flags) | O_NOFOLLOW | O_CLOEXEC;
        int next = openat(current, strcmp(name, "..") ? name : "", how, 0666), error = errno;
        close(current);
        current = next;
        errno = error;
    }
    return current;
}

static int32_t last_error(void) {
    switch (errno) {
    case ENOENT:
    case ENOTDIR: return FILE_MISSING;
    case ELOOP: return FILE_REFUSED;
    case ENOSPC:
    case EDQUOT: return FILE_FULL;
    case EMFILE: return FILE_TOO_MANY;
    case EROFS: return FILE_READ_ONLY;
    case ENAMETOOLONG: return FILE_BAD_NAME;
    default: return FILE_FAILED;
    }
}

static int32_t open_regular(char *resolved, FileMode mode) {
    static const int flags[] = {[FILE_SOURCE] = O_RDONLY,
                                [FILE_READ] = O_RDONLY,
                                [FILE_WRITE] = O_WRONLY | O_CREAT | O_TRUNC,
                                [FILE_APPEND] = O_WRONLY | O_CREAT | O_APPEND};
    // Look first, because merely opening a device or a pipe has effects; then look again.
    struct stat status;
    if (stat(resolved, &status) == 0 && !S_ISREG(status.st_mode))
        return FILE_FAILED;
    int descriptor = open_exactly(resolved, flags[mode] | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return last_error();
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        return descriptor;
    close(descriptor);
    return FILE_FAILED;
}

static bool charge(FileServer *server, uint64_t bytes) {
    server->written += bytes;
    return !server->quota || server->written <= server->quota;
}

static int32_t open_confined(FileServer *server, const char *name, FileMode mode) {
    const char *folder = mode == FILE_SOURCE ? server->source_folder : server->guest_folder;
    char *path = folder && *name != '/' ? string_of("%s/%s", folder, name) : string_of("%s", name);
    char *resolved = resolve(path);
    Access needed = mode == FILE_SOURCE ? ACCESS_SOURCE
                    : mode == FILE_READ ? ACCESS_READ
                                        : ACCESS_WRITE;
    int32_t result = FILE_FULL;
    if (*resolved != '/' || access_to(server, resolved) < needed)
        result = FILE_REFUSED;
    else if (needed < ACCESS_WRITE || charge(server, NEW_FILE_COST))
        result = open_regular(resolved, mode);
    if (result == FILE_REFUSED && mode != FILE_SOURCE && !server->refused)
        server->refused = string_of("%s", name);
    free(resolved);
    free(path);
    return result;
}

static NamedSource *find_source(const FileServer *server, const char *name) {
    for (size_t i = 0; i < server->source_count; i++)
        if (!strcmp(server->sources[i].name, name))
            return &server->sources[i];
    return NULL;
}

static bool refresh(NamedSource *source) {
    bool stale = source->served && source->path;
    source->served = true;
    if (stale)
        text_clear(&source->bytes);
    return !stale || read_file(source->path, &source->bytes);
}

static int32_t serve_open(FileServer *server, uint32_t mode, const uint8_t *bytes, size_t size) {
    char name[PATH_MAX];
    if (mode > FILE_APPEND || !size || size >= sizeof name || memchr(bytes, 0, size))
        return FILE_BAD_NAME;
    *(char *)mempcpy(name, bytes, size) = '\0';
    int32_t handle = 0;
    while (handle < FILES_OPEN_MAX && server->open[handle].used)
        handle++;
    if (handle == FILES_OPEN_MAX)
        return FILE_TOO_MANY;

    NamedSource *source = mode == FILE_SOURCE ? find_source(server, name) : NULL;
    if (source && !refresh(source))
        return last_error();
    int32_t descriptor = source ? -1 : open_confined(server, name, mode);
    if (!source && descriptor < 0)
        return descriptor;
    server->open[handle] = (OpenFile){true, descriptor, source ? &source->bytes : NULL, 0};
    return handle;
}

static int32_t serve_read(OpenFile *file, uint8_t *reply, size_t size) {
    if (!file->bytes) {
        ssize_t count = read(file->descriptor, reply, size);
        return count < 0 ? last_error() : count;
    }
    size_t start = MIN_OF(file->position, file->bytes->size);
    size = MIN_OF(size, file->bytes->size - start);
    memcpy(reply, text_string(file->bytes) + start, size);
    file->position += size;
    return size;
}

static int32_t serve_write(FileServer *server, OpenFile *file, const uint8_t *bytes, size_t size) {
    // A write far past the end would make a file far larger than what was written.
    off_t position = lseek(file->descriptor, 0, SEEK_CUR);
    if (!charge(server, size) || (server->quota && position > (off_t)server->quota))
        return FILE_FULL;
    return write_all(file->descriptor, bytes, size) ? (int32_t)size : last_error();
}

static int32_t serve_seek(OpenFile *file, int32_t offset, uint32_t whence) {
    struct stat status = {0};
    if (whence > SEEK_END || (!file->bytes && fstat(file->descriptor, &status)))
        return FILE_FAILED;
    int64_t here = file->bytes ? (int64_t)file->position : lseek(file->descriptor, 0, SEEK_CUR);
    int64_t end = file->bytes ? (int64_t)file->bytes->size : status.st_size;
    int64_t target = (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? here : end) + offset;
    if (target < 0 || target > INT32_MAX)
        return FILE_FAILED;
    file->position = target;
    return file->bytes || lseek(file->descriptor, target, SEEK_SET) >= 0 ? target : last_error();
}

static int32_t serve_close(OpenFile *file) {
    file->used = false;
    return file->bytes || close(file->descriptor) == 0 ? 0 : last_error();
}

static int32_t serve_cwd(const FileServer *server, uint8_t *reply, size_t size) {
    char path[PATH_MAX];
    const char *folder = server->guest_folder ? server->guest_folder : getcwd(path, sizeof path);
    if (!folder || strlen(folder) > size)
        return FILE_FAILED;
    return (uint8_t *)mempcpy(reply, folder, strlen(folder)) - reply;
}

static int32_t answer(FileServer *server, const Frame *request, uint8_t *reply, size_t capacity) {
    if (request->size < 4)
        return FILE_FAILED;
    uint32_t first = get_le32(request->payload);
    const uint8_t *rest = request->payload + 4;
    size_t size = request->size - 4;
    if (request->type == FRAME_OPEN)
        return serve_open(server, first, rest, size);
    if (request->type == FRAME_CWD)
        return serve_cwd(server, reply, MIN_OF(first, capacity));
    if (first >= FILES_OPEN_MAX || !server->open[first].used)
        return FILE_FAILED;
    OpenFile *file = &server->open[first];
    if (request->type == FRAME_READ && size == 4)
        return serve_read(file, reply, MIN_OF(get_le32(rest), capacity));
    if (request->type == FRAME_SEEK && size == 8)
        return serve_seek(file, (int32_t)get_le32(rest), get_le32(rest + 4));
    if (request->type == FRAME_WRITE)
        return serve_write(server, file, rest, size);
    return request->type == FRAME_CLOSE ? serve_close(file) : FILE_FAILED;
}

size_t files_serve(FileServer *server, const Frame *request, uint8_t *reply, size_t capacity) {
    int32_t result = answer(server, request, reply + 4, capacity - 4);
    put_le32(reply, result);
    bool has_bytes = request->type == FRAME_READ || request->type == FRAME_CWD;
    return 4 + (has_bytes && result > 0 ? result : 0);
}

void files_close_all(FileServer *server) {
    for (size_t i = 0; i < FILES_OPEN_MAX; i++)
        if (server->open[i].used)
            serve_close(&server->open[i]);
}

void files_withdraw(FileServer *server, size_t rules_kept) {
    files_close_all(server);
    while (server->rule_count > rules_kept)
        free(server->rules[--server->rule_count].path);
    while (server->source_count > 0) {
        NamedSource *source = &server->sources[--server->source_count];
        free(source->name);
        free(source->path);
        text_free(&source->bytes);
    }
}

void files_free(FileServer *server) {
    files_withdraw(server, 0);
    free(server->rules);
    free(server->sources);
    free(server->refused);
    *server = (FileServer){0};
}
