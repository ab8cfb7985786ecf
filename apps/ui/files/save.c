// `save`. What was saved is what `load` brings back, so it goes to the host if the host has a file
// of that name, and otherwise to the board's flash if there is any.
#include "apps/ui/files/save.h"

#include "apps/session/source.h"
#include "apps/ui/files/report.h"
#include "apps/ui/shell.h"
#include "kernel/lib/bytes.h"
#include "kernel/link.h"
#include "kernel/store/store.h"

#include <string.h>

static uint32_t warned_name; // the CRC of the host's file that the last `save` would not replace

const char *save_default_name(int file) {
    if (!text_file(file)->typed)
        return text_file(file)->name;
    return session.source.saved_as[0] ? session.source.saved_as : NULL;
}

// 0 if the host has a file of that name; otherwise why not, as a FileError.
static int32_t look_on_host(const char *name) {
    int32_t handle = link_attached() ? files_current()->open(name, FILE_READ) : FILE_MISSING;
    return handle < 0 ? handle : files_current()->close(handle);
}

// A host's file that is not this text's own is replaced only when that is asked for twice.
static bool may_replace(int file, const char *name) {
    const char *own = save_default_name(file);
    uint32_t crc = crc32_update(0, name, strlen(name));
    bool allowed = (own && strcmp(own, name) == 0) || crc == warned_name;
    warned_name = allowed ? 0 : crc;
    return allowed;
}

static int32_t write_text(const FileSystem *files, const TextFile *file, const char *name) {
    int32_t handle = files->open(name, files == store_files() ? FILE_WRITE : FILE_SAVE);
    if (handle < 0)
        return handle;
    int32_t written = file->size ? files->write(handle, text_bytes(file), file->size) : 0;
    int32_t closed = files->close(handle);
    if (written < 0 || closed < 0)
        return written < 0 ? written : closed;
    return (uint32_t)written == file->size ? 0 : FILE_FULL;
}

int save_file(int index, const char *name) {
    TextFile *file = text_file(index);
    if (file->damaged)
        return event_fail("cannot save %s: input was lost, so the text is damaged", name);
    int32_t found = look_on_host(name);
    if (found == 0 && !may_replace(index, name))
        return event_fail("the host has another file called %s; save again to replace it", name);
    bool on_host = found != FILE_MISSING || (link_attached() && !store_disk());
    int32_t result = FILE_NO_STORE;
    if (on_host || store_disk())
        result = write_text(on_host ? files_current() : store_files(), file, name);
    if (result < 0)
        return files_check(result, "save", name);
    char *saved_as = session.source.saved_as;
    if (file->typed && name != saved_as)
        snprintf(saved_as, LIMIT_SAVED_NAME_BYTES, "%s",
                 strlen(name) < LIMIT_SAVED_NAME_BYTES ? name : "");
    if (file->typed || strcmp(file->name, name) == 0)
        file->unsaved = file->edited = false;
    return 0;
}

static int save_and_say(int file, const char *name) {
    int status = save_file(file, name);
    if (status != 0)
        return status;
    const char *where = look_on_host(name) == FILE_MISSING ? " on the board" : " on the host";
    printf("saved %s%s\n", name, link_attached() ? where : "");
    return 0;
}

static int save_changed_files(void) {
    int status = 0, count = 0;
    for (int file = 0; status == 0 && text_file(file); file++) {
        if (!text_file(file)->unsaved)
            continue;
        count++;
        const char *name = save_default_name(file);
        status = name ? save_and_say(file, name)
                      : shell_fail("save it as what? For example: save lab1.s");
    }
    if (count == 0)
        puts("nothing has changed since it was loaded or saved");
    return status;
}

// A name that is one of the program's files means that file, and any other name the first file.
static int command_save(char *arguments) {
    const char *name = NULL;
    if (*arguments && files_take_names(arguments, &name, 1, "save [FILE]"))
        return STATUS_FAILED;
    if (source_find_file(NULL) < 0)
        return STATUS_FAILED;
    if (!name)
        return save_changed_files();
    int file = source_has_file(name) ? source_find_file(name) : 0;
    if (file < 0)
        return STATUS_FAILED;
    bool is_own = file != 0 || (source_has_file(name) && !text_file(0)->typed);
    int status = save_and_say(file, is_own ? text_file(file)->name : name);
    for (int other = 0; status == 0 && text_file(other); other++)
        if (other != file && text_file(other)->unsaved)
            printf("%s has changed too; save alone writes every changed file\n",
                   text_file(other)->name);
    return status;
}

SHELL_COMMAND(save) = {"save",
                       "[FILE]",
                       "write the text to a file; alone, each changed file to where it came from",
                       command_save,
                       GROUP_FILES,
                       false};
