// Keeps the lists of the command's inputs and outputs, and compares a file with them.
#include "tools/outputs.h"

#include "kernel/protocol.h"
#include "tools/os/os.h"
#include "tools/system.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Input {
    char *path; // resolved
    InputKind kind;
    struct stat status; // when it was last noted
} Input;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards the inputs
static Input *inputs;
static size_t input_count;
static Strings outputs; // resolved; complete before a second thread starts

static bool is_declared(const char *resolved) {
    for (size_t i = 0; i < outputs.count; i++)
        if (!strcmp(outputs.items[i], resolved) || is_same_file(outputs.items[i], resolved))
            return true;
    return false;
}

// An editor replaces a file and keeps its path. A hard link has another path and the same inode.
static bool is_input_at(const Input *input, const char *resolved, const struct stat *status) {
    return !strcmp(input->path, resolved) ||
           (input->status.st_ino == status->st_ino && is_same_file(input->path, resolved));
}

static void record(const char *resolved, InputKind kind, const struct stat *status) {
    Input *input = inputs;
    while (input < inputs + input_count &&
           (input->kind != kind || strcmp(input->path, resolved) != 0))
        input++;
    if (input == inputs + input_count) {
        input = ARRAY_ADD(inputs, input_count);
        *input = (Input){.path = string_of("%s", resolved), .kind = kind};
    }
    input->status = *status;
}

void input_note(const char *path, InputKind kind) {
    struct stat status;
    if (!path || stat(path, &status) || !S_ISREG(status.st_mode))
        return;
    char *resolved = resolve_path(path);
    pthread_mutex_lock(&lock);
    // A guest may read any number of files, and only those that we mean to write are at risk.
    if (kind != INPUT_DATA || is_declared(resolved))
        record(resolved, kind, &status);
    pthread_mutex_unlock(&lock);
    free(resolved);
}

// Finds the file among the inputs whose kind is in the set. `then` is how it looked when noted.
static bool find_input(const char *path, unsigned kinds, struct stat *then) {
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return false;
    char *resolved = resolve_path(path);
    bool found = false;
    pthread_mutex_lock(&lock);
    for (const Input *input = inputs; !found && input < inputs + input_count; input++) {
        found = input->kind & kinds && is_input_at(input, resolved, &status);
        *then = input->status;
    }
    pthread_mutex_unlock(&lock);
    free(resolved);
    return found;
}

bool input_is_source(const char *path) {
    return find_input(path, INPUT_SOURCE, &(struct stat){0});
}

bool input_has_changed(const char *path) {
    struct stat then, now;
    return find_input(path, INPUT_SOURCE, &then) && stat(path, &now) == 0 &&
           (then.st_size != now.st_size ||
            memcmp(&then.st_mtim, &now.st_mtim, sizeof now.st_mtim) != 0);
}

static bool is_standard_input(const char *path) {
    struct stat file, input;
    return stat(path, &file) == 0 && fstat(STDIN_FILENO, &input) == 0 && S_ISREG(file.st_mode) &&
           file.st_dev == input.st_dev && file.st_ino == input.st_ino;
}

const char *output_obstacle(const char *path, Writer writer) {
    static const unsigned kept_from[] = {[WRITER_COMMAND] = INPUT_FIXED | INPUT_SOURCE | INPUT_DATA,
                                         [WRITER_GUEST] = INPUT_FIXED | INPUT_SOURCE,
                                         [WRITER_SAVE] = INPUT_FIXED};
    bool by_command = writer == WRITER_COMMAND;
    if (find_input(path, kept_from[writer], &(struct stat){0}) ||
        (by_command && is_standard_input(path)))
        return "is one of the inputs, and will not be overwritten";
    // `--json *.s` makes the first source the output.
    if (by_command && is_source_name(path) && access(path, F_OK) == 0)
        return "is a source file, and will not be overwritten";
    if (is_locked(path))
        return "is in use as a disk, and will not be overwritten";
    return NULL;
}

static void check_writable(const char *path) {
    char *folder = folder_of(path);
    if (is_folder(path))
        die("cannot write %s: %s", path, strerror(EISDIR));
    if (access(path, W_OK) != 0 && (errno != ENOENT || access(folder, W_OK) != 0))
        die("cannot write %s: %s", path, strerror(errno));
    free(folder);
}

void output_declare(const char *path) {
    if (!path || is_standard_output(path))
        return;
    const char *obstacle = output_obstacle(path, WRITER_COMMAND);
    if (obstacle)
        die("%s %s", path, obstacle);
    check_writable(path);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return; // any number of outputs may go to /dev/null
    char *resolved = resolve_path(path);
    if (is_declared(resolved))
        die("%s is named for two outputs", path);
    *ARRAY_ADD(outputs.items, outputs.count) = resolved;
}

int output_save(const char *path, const Text *text) {
    const char *obstacle = is_standard_output(path) ? NULL : output_obstacle(path, WRITER_COMMAND);
    if (obstacle)
        return complain("%s %s", path, obstacle);
    return write_file(path, text) ? 0 : complain("cannot write %s: %s", path, strerror(errno));
}
