// The board's side of `rvbox cp`.
#include "apps/ui/files/report.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/limits.h"
#include "kernel/store/store.h"

typedef struct End {
    const FileSystem *files;
    const char *name;
    int32_t handle;
} End;

// Without a target, only proves that the source can be read to its end.
static int pump(const End *source, const End *target) {
    uint8_t bytes[LIMIT_COPY_CHUNK_BYTES];
    int32_t size;
    while ((size = source->files->read(source->handle, bytes, sizeof bytes)) > 0) {
        int32_t written = target ? target->files->write(target->handle, bytes, size) : size;
        if (written != size)
            return files_check(written < 0 ? written : FILE_FULL, "write", target->name);
        if (console_interrupted())
            return shell_fail("the copy was interrupted");
    }
    return files_check(size, "read", source->name);
}

static int write_target(const End *source, End *target) {
    target->handle =
        target->files->open(target->name, target->files == store_files() ? FILE_WRITE : FILE_SAVE);
    if (target->handle < 0)
        return files_check(target->handle, "write", target->name);
    int status = pump(source, target);
    if (status && target->files == store_files()) {
        store_abandon(target->handle);
        return status;
    }
    int32_t closed = target->files->close(target->handle);
    return status ? status : files_check(closed, "write", target->name);
}

static int copy(const FileSystem *from, const FileSystem *to, char *arguments) {
    const char *names[2];
    if (files_take_names(arguments, names, 2, ":put or :get SOURCE TARGET"))
        return STATUS_FAILED;
    End source = {from, names[0], from->open(names[0], FILE_SOURCE)}, target = {to, names[1], 0};
    if (source.handle < 0)
        return files_check(source.handle, "open", source.name);
    int status = 0;
    if (from == store_files()) { // a damaged file must not cost the host its good copy
        status = pump(&source, NULL);
        from->seek(source.handle, 0, SEEK_SET);
    }
    status = status ? status : write_target(&source, &target);
    from->close(source.handle);
    return status;
}

static int command_put(char *arguments) {
    return copy(files_current(), store_files(), arguments);
}
SHELL_COMMAND(put) = {"put", "PATH FILE", "copy from the host", command_put, GROUP_HOST, false};

static int command_get(char *arguments) {
    return copy(store_files(), files_current(), arguments);
}
SHELL_COMMAND(get) = {"get", "FILE PATH", "copy to the host", command_get, GROUP_HOST, false};
