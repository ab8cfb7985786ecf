// Error messages, whole files, paths and folders, on plain POSIX calls.
#include "tools/system.h"

#include "kernel/lib/bytes.h"
#include "kernel/protocol.h"
#include "tools/os/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const char *invoked_as;

static void say(const char *format, va_list arguments) {
    fputs("rvbox: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

int complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    return STATUS_FAILED;
}

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    exit(STATUS_FAILED);
}

int64_t clock_ms(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const char *)bytes + done, size - done);
        if (count >= 0)
            done += count;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static bool read_all(int descriptor, Text *text) {
    char block[1 << 16];
    ssize_t count;
    while ((count = read(descriptor, block, sizeof block)) > 0) {
        text_add(text, block, count);
        if (text->size > LIMIT_HOST_FILE_BYTES) {
            errno = EFBIG;
            return false;
        }
    }
    return count == 0;
}

bool read_file(const char *path, Text *text) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return false;
    bool complete = read_all(descriptor, text);
    close(descriptor);
    return complete;
}

// Opening /dev/stdout anew would empty a file that it is redirected to.
bool is_standard_output(const char *path) {
    return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

bool write_file(const char *path, const Text *text) {
    int descriptor = is_standard_output(path)
                         ? dup(STDOUT_FILENO)
                         : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;
    bool written = write_all(descriptor, text->bytes, text->size);
    return close(descriptor) == 0 && written;
}

bool is_locked(const char *path) {
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    bool locked = flock(descriptor, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
    close(descriptor);
    return locked;
}

char *resolve_path(const char *path) {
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

bool is_source_name(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && (!strcasecmp(dot, ".s") || !strcasecmp(dot, ".asm"));
}

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool path_is_within(const char *path, const char *folder) {
    size_t length = strcmp(folder, "/") ? strlen(folder) : 0;
    return !strncmp(path, folder, length) && (path[length] == '/' || !path[length]);
}

const char *name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *folder_of(const char *path) {
    char *copy = string_of("%s", path);
    char *folder = string_of("%s", dirname(copy));
    free(copy);
    return folder;
}

// macOS keeps the attributes of NAME in ._NAME, and Emacs its lock on NAME in .#NAME.
static bool is_sidecar(const char *folder, const char *name) {
    if (name[0] != '.' || (name[1] != '_' && name[1] != '#'))
        return false;
    char *owner = string_of("%s/%s", folder, name + 2);
    bool has_owner = access(owner, F_OK) == 0;
    free(owner);
    return has_owner;
}

// Runs of digits compare as numbers, so that 2.case comes before 10.case.
static int by_name(const struct dirent **first, const struct dirent **second) {
    const char *a = (*first)->d_name, *b = (*second)->d_name;
    for (;; a++, b++) {
        int a_digits = (int)strspn(a, "0123456789"), b_digits = (int)strspn(b, "0123456789");
        if (a_digits && b_digits && a_digits != b_digits)
            return a_digits - b_digits;
        if (*a != *b || !*a)
            return (uint8_t)*a - (uint8_t)*b;
    }
}

bool list_folder(const char *folder, Strings *paths) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, by_name);
    if (count < 0)
        return false;
    const char *slash = string_ends_with(folder, "/") ? "" : "/";
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !is_sidecar(folder, name))
            strings_add(paths, "%s%s%s", folder, slash, name);
        free(entries[i]);
    }
    free(entries);
    return true;
}

// The command is ROOT/build/rvbox, or PREFIX/bin/rvbox with the same tree in PREFIX/share/rvbox.
static char *root;

static void find_root(void) {
    char *self = os_own_path(invoked_as);
    if (!self)
        die("cannot find where this command is, and so cannot find the firmware images");
    const char *prefix = dirname(dirname(self));
    root = string_of("%s/share/rvbox", prefix);
    if (!is_folder(root))
        root[strlen(prefix)] = '\0';
    free(self);
}

char *installed_path(const char *format, const char *board) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_root);
    char *relative = string_of(format, board);
    char *path = string_of("%s/%s", root, relative);
    free(relative);
    return path;
}

char *installed_image(const char *board) {
    static const char *const names[] = {"build/%s/rvbox.uf2", "build/%s/rvbox.wasm",
                                        "build/%s/rvbox.elf"};
    char *image = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        free(image);
        image = installed_path(names[i], board);
        if (access(image, R_OK) == 0)
            return image;
    }
    die("cannot read the firmware %s: %s; `make` builds it", image, strerror(errno));
}
