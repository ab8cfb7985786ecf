// The prompt's file commands. They mean the board's files, even while a host is attached.
#include "apps/ui/files/report.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/facts.h"
#include "kernel/store/disk.h"
#include "kernel/store/examples.h"

#include <ctype.h>
#include <string.h>

static int command_ls(char *arguments) {
    if (files_take_names(arguments, NULL, 0, "ls"))
        return STATUS_FAILED;
    const Disk *disk = store_disk();
    for (uint32_t i = 0; disk && i < disk->count; i++)
        printf("%8u  %s\n", disk->names[i]->offset, (const char *)disk->names[i]->payload);
    for (const Example *example = examples; example->name; example++)
        printf("%8zu  " EXAMPLES_FOLDER "%s\n", example->size, example->name);
    return files_check_disk();
}
SHELL_COMMAND(ls) = {"ls",       "",          "list the board's files and the examples",
                     command_ls, GROUP_FILES, false};

// Control characters would upset the terminal.
static bool is_text(const char *text, int32_t size) {
    for (int32_t i = 0; i < size; i++)
        if ((unsigned char)text[i] < ' ' && !isspace((unsigned char)text[i]))
            return false;
    return true;
}

static int print_file(int32_t handle, const char *name) {
    char text[128], last = '\n';
    int32_t size = 0;
    while (!console_interrupted() && (size = store_files()->read(handle, text, sizeof text)) > 0 &&
           is_text(text, size)) {
        fwrite(text, 1, size, stdout);
        last = text[size - 1];
    }
    if (last != '\n')
        putchar('\n');
    if (size > 0 && !console_interrupted())
        return shell_fail("%s is not text; `rvbox cp` copies it", name);
    return files_check(size, "read", name);
}

static int command_cat(char *arguments) {
    const char *name;
    if (files_take_names(arguments, &name, 1, "cat FILE"))
        return STATUS_FAILED;
    int32_t handle = store_files()->open(name, FILE_READ);
    if (handle < 0)
        return files_check(handle, "open", name);
    int status = print_file(handle, name);
    store_files()->close(handle);
    return status;
}
SHELL_COMMAND(cat) = {"cat", "FILE", "print a file", command_cat, GROUP_FILES, false};

static int32_t write_file(const char *name, const char *text) {
    int32_t handle = store_files()->open(name, FILE_WRITE);
    if (handle < 0)
        return handle;
    store_files()->write(handle, text, strlen(text));
    return store_files()->close(handle);
}

static int command_touch(char *arguments) {
    const char *name;
    if (files_take_names(arguments, &name, 1, "touch FILE"))
        return STATUS_FAILED;
    return store_holds(name) ? 0 : files_check(write_file(name, ""), "create", name);
}
SHELL_COMMAND(touch) = {"touch", "FILE", "create an empty file", command_touch, GROUP_FILES, false};

static int command_rm(char *arguments) {
    const char *name = shell_word(&arguments);
    int status = name ? 0 : shell_fail("usage: rm FILE...");
    for (; name; name = shell_word(&arguments))
        status |= files_check(store_remove(name), "remove", name);
    return status;
}
SHELL_COMMAND(rm) = {"rm", "FILE...", "remove files", command_rm, GROUP_FILES, false};

static int command_rename(char *arguments) {
    const char *names[2];
    if (!BOARD_HAS_FILE_STORE)
        return files_check(FILE_NO_STORE, "rename", "a file");
    if (files_take_names(arguments, names, 2, "rename OLD NEW"))
        return STATUS_FAILED;
    if (store_holds(names[0]) && store_holds(names[1]))
        return shell_fail("cannot rename %s: %s exists; rm it first", names[0], names[1]);
    return files_check(store_rename(names[0], names[1]), "rename", names[0]);
}
SHELL_COMMAND(rename) = {"rename", "OLD NEW", "rename a file", command_rename, GROUP_FILES, false};

static int command_df(char *arguments) {
    if (files_take_names(arguments, NULL, 0, "df") || files_check_disk())
        return STATUS_FAILED;
    Disk *disk = store_disk();
    if (!disk) {
        printf("no disk: only the examples\n");
        return 0;
    }
    uint32_t size = log_capacity(&disk->log), used = log_used(&disk->log);
    printf("%u of %d files, %u bytes used, %u of %u bytes free (format %d)\n", disk->count,
           LIMIT_DISK_FILES, used, size - used, size, LOG_FORMAT);
    return 0;
}
SHELL_COMMAND(df) = {"df", "", "show the disk's free space", command_df, GROUP_FILES, false};

static int command_format(char *arguments) {
    Disk *disk = store_disk();
    if (!disk)
        return files_check(FILE_NO_STORE, "format", "the disk");
    if (strcmp(arguments, "yes") != 0)
        return shell_fail("this erases every file on the disk; type `format yes` to do it");
    return files_check(disk_format(disk) ? 0 : FILE_FAILED, "format", "the disk");
}
SHELL_COMMAND(format) = {"format", "yes", "erase every file", command_format, GROUP_FILES, false};

static int show_autorun(void) {
    char name[STORE_NAME_SIZE];
    printf("%s runs at power-on\n", store_autorun(name, sizeof name) ? name : "nothing");
    return 0;
}

static int command_autorun(char *arguments) {
    const char *name;
    if (!arguments[0])
        return show_autorun();
    if (!BOARD_HAS_FILE_STORE)
        return files_check(FILE_NO_STORE, "write", STORE_AUTORUN_FILE);
    if (files_take_names(arguments, &name, 1, "autorun [FILE|off]"))
        return STATUS_FAILED;
    if (strcmp(name, "off") == 0) {
        int32_t result = store_holds(STORE_AUTORUN_FILE) ? store_remove(STORE_AUTORUN_FILE) : 0;
        return files_check(result, "remove", STORE_AUTORUN_FILE);
    }
    int32_t handle = store_files()->open(name, FILE_READ);
    if (handle < 0)
        return files_check(handle, "open", name);
    store_files()->close(handle);
    return files_check(write_file(STORE_AUTORUN_FILE, name), "write", STORE_AUTORUN_FILE);
}
SHELL_COMMAND(autorun) = {"autorun",       "[FILE|off]", "run a file at power-on",
                          command_autorun, GROUP_FILES,  false};
