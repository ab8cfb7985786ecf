// Checks resolved paths against the rules, and opens them one component at a time.
#include "tools/link/confine.h"

#include "tools/os/os.h"
#include "tools/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void rules_add(Rules *rules, const char *path, Access access) {
    if (path)
        *ARRAY_ADD(rules->items, rules->count) = (Rule){resolve_path(path), access};
}

void rules_truncate(Rules *rules, size_t count) {
    while (rules->count > count)
        free(rules->items[--rules->count].path);
}

bool rules_allow(const Rules *rules, const char *resolved, Access needed) {
    Access access = ACCESS_NONE;
    size_t longest = 0;
    for (size_t i = 0; i < rules->count; i++) {
        const Rule *rule = &rules->items[i];
        size_t length = strlen(rule->path);
        if (length >= longest && path_is_within(resolved, rule->path)) {
            longest = length;
            access = rule->access;
        }
    }
    return *resolved == '/' && access >= needed;
}

static void close_keeping_errno(int descriptor) {
    int error = errno;
    close(descriptor);
    errno = error;
}

// Opens the folder that holds the file. A ".." is left only where the path does not exist.
static int open_parent(const char *resolved) {
    char *copy = string_of("%s", resolved), *rest = copy;
    int folder = open("/", os_folder_flags | O_CLOEXEC);
    for (const char *name = strsep(&rest, "/"); rest && folder >= 0; name = strsep(&rest, "/")) {
        if (!*name)
            continue;
        int next = openat(folder, strcmp(name, "..") ? name : "",
                          os_folder_flags | O_NOFOLLOW | O_CLOEXEC);
        close_keeping_errno(folder);
        folder = next;
    }
    free(copy);
    return folder;
}

// Merely opening a device or a pipe has effects, so this looks before it opens, and then again.
int confined_open(const char *resolved, int flags) {
    struct stat status;
    if (stat(resolved, &status) == 0 && !S_ISREG(status.st_mode)) {
        errno = EINVAL;
        return -1;
    }
    int folder = open_parent(resolved);
    if (folder < 0)
        return -1;
    int descriptor = openat(folder, name_of(resolved),
                            flags | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW | O_CLOEXEC, 0666);
    close_keeping_errno(folder);
    if (descriptor < 0 || (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)))
        return descriptor;
    close(descriptor);
    errno = EINVAL;
    return -1;
}

// The new file gets the permissions of the one that it will replace.
static bool write_draft(int folder, const char *draft, const char *name, const Text *bytes) {
    struct stat old;
    bool replaces = fstatat(folder, name, &old, AT_SYMLINK_NOFOLLOW) == 0;
    if (replaces && !S_ISREG(old.st_mode)) {
        errno = EINVAL;
        return false;
    }
    if (replaces && faccessat(folder, name, W_OK, 0))
        return false;
    int descriptor = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;
    if (replaces)
        fchmod(descriptor, old.st_mode);
    bool written = write_all(descriptor, bytes->bytes, bytes->size) && fsync(descriptor) == 0;
    close_keeping_errno(descriptor);
    return written;
}

bool confined_replace(const char *resolved, const Text *bytes) {
    int folder = open_parent(resolved);
    if (folder < 0)
        return false;
    char draft[32];
    snprintf(draft, sizeof draft, ".rvbox-%d", getpid());
    bool replaced = write_draft(folder, draft, name_of(resolved), bytes) &&
                    renameat(folder, draft, folder, name_of(resolved)) == 0;
    int error = errno;
    if (!replaced)
        unlinkat(folder, draft, 0);
    close(folder);
    errno = error;
    return replaced;
}

static bool is_writable_file(int folder, const char *name, struct stat *status) {
    if (folder < 0 || fstatat(folder, name, status, AT_SYMLINK_NOFOLLOW))
        return false;
    errno = ELOOP; // as for a link that confined_open will not follow
    return S_ISREG(status->st_mode) && faccessat(folder, name, W_OK, 0) == 0;
}

static bool move_file(int folder, const char *name, mode_t mode, const char *to) {
    enum { EXECUTABLE = 0111 };
    int new_folder = open_parent(to);
    if (new_folder < 0)
        return false;
    bool moved =
        (is_writable_file(new_folder, name_of(to), &(struct stat){0}) || errno == ENOENT) &&
        (!(mode & EXECUTABLE) || fchmodat(folder, name, mode & 0666, AT_SYMLINK_NOFOLLOW) == 0) &&
        renameat(folder, name, new_folder, name_of(to)) == 0;
    close_keeping_errno(new_folder);
    return moved;
}

bool confined_rename(const char *resolved, const char *to) {
    struct stat status;
    const char *name = name_of(resolved);
    int folder = open_parent(resolved);
    bool done = is_writable_file(folder, name, &status) &&
                (to ? move_file(folder, name, status.st_mode, to) : unlinkat(folder, name, 0) == 0);
    if (folder >= 0)
        close_keeping_errno(folder);
    return done;
}
