// Explains why a file command failed.
#include "apps/ui/files/report.h"

#include "apps/ui/shell.h"
#include "kernel/store/disk.h"

static const char *disk_trouble(void) {
    Disk *disk = store_disk();
    switch (disk ? log_examine(&disk->log) : LOG_READY) {
    case LOG_UNKNOWN: return "the disk holds something that is not rvbox's files";
    case LOG_OTHER_FORMAT: return "the disk was written by another version of rvbox, or board";
    case LOG_DAMAGED: return "the disk is damaged, so it is read-only and may lack recent changes";
    default: return NULL;
    }
}

int files_check_disk(void) {
    const char *trouble = disk_trouble();
    return trouble ? shell_fail("%s; `format yes` erases it", trouble) : 0;
}

int files_check(int32_t result, const char *verb, const char *name) {
    if (result >= 0)
        return 0;
    if (result == FILE_DAMAGED && disk_trouble())
        return event_fail("cannot %s %s: %s; `format yes` erases it", verb, name, disk_trouble());
    if (result == FILE_BAD_NAME)
        return event_fail("cannot %s %s: a name is 1 to %d bytes, with no control characters", verb,
                          name, STORE_NAME_SIZE - 1);
    if (result == FILE_FULL && store_disk() && store_disk()->count == LIMIT_DISK_FILES)
        return event_fail("cannot %s %s: the disk is full, at %d files", verb, name,
                          LIMIT_DISK_FILES);
    return event_fail("cannot %s %s: %s", verb, name, file_error_text(result));
}

int files_take_names(char *arguments, const char **names, int count, const char *usage) {
    int found = 0;
    while (found < count && (names[found] = shell_word(&arguments)))
        found++;
    return found < count || shell_word(&arguments) ? shell_fail("usage: %s", usage) : 0;
}
