// os.h on any POSIX system, macOS among them.
#include "tools/os/os.h"

#include "kernel/lib/bytes.h"
#include "tools/system.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#include <libproc.h>
#include <mach/mach_time.h>
#endif

enum { PIPE_BYTES = 16384 }; // macOS's size; Linux and the BSDs have more

// This needs the right to read the folder, which Linux's form does not, so it is no less strict.
const int os_folder_flags = O_RDONLY | O_DIRECTORY;

int os_pipe(int ends[2]) {
    if (pipe(ends) || fcntl(ends[0], F_SETFD, FD_CLOEXEC) || fcntl(ends[1], F_SETFD, FD_CLOEXEC))
        return -1;
    return PIPE_BYTES;
}

// Nothing is ever written to the lifeline, so a read ends only when the process that holds its
// other end is gone. The watcher then kills its own process group, which has the child in it.
static _Noreturn void become_watcher(int lifeline) {
    dup2(lifeline, STDIN_FILENO);
    execl("/bin/sh", "sh", "-c", "read line; kill -s KILL 0", (char *)NULL);
    _exit(EXIT_FAILURE);
}

pid_t os_fork_dependent(void) {
    static int lifeline[2];
    if (!lifeline[1] && os_pipe(lifeline) < 0)
        return -1;
    pid_t child = fork();
    if (child != 0)
        return child;
    pid_t watcher = setsid() < 0 ? -1 : fork();
    if (watcher < 0)
        _exit(EXIT_FAILURE);
    if (watcher == 0)
        become_watcher(lifeline[0]);
    return 0;
}

#ifdef __APPLE__
// macOS lacks clock_getcpuclockid, and counts in ticks of its own time base.
int64_t os_cpu_ms(pid_t child) {
    struct proc_taskinfo task;
    mach_timebase_info_data_t tick;
    if (proc_pidinfo(child, PROC_PIDTASKINFO, 0, &task, sizeof task) <= 0 ||
        mach_timebase_info(&tick))
        return 0;
    return (task.pti_total_user + task.pti_total_system) * tick.numer / tick.denom / 1000000;
}
#else
int64_t os_cpu_ms(pid_t child) {
    clockid_t clock;
    return clock_getcpuclockid(child, &clock) ? 0 : clock_ms(clock);
}
#endif

size_t os_core_count(void) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return MAX_OF(cores, 1);
}

// Finds the program as the shell did.
char *os_own_path(const char *invoked_as) {
    const char *search = getenv("PATH");
    if (strchr(invoked_as, '/') || !search)
        return realpath(invoked_as, NULL);
    char *folders = string_of("%s", search), *rest = folders, *found = NULL;
    for (const char *folder; !found && (folder = strsep(&rest, ":"));) {
        char *path = string_of("%s/%s", *folder ? folder : ".", invoked_as);
        if (access(path, X_OK) == 0 && !is_folder(path))
            found = realpath(path, NULL);
        free(path);
    }
    free(folders);
    return found;
}

void os_list_drives(Strings *folders) {
    static const char *const patterns[] = {"/Volumes/*", "/media/*", "/media/*/*",
                                           "/run/media/*/*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        glob_t found = {0};
        glob(patterns[i], 0, NULL, &found);
        strings_extend(folders, &(Strings){found.gl_pathv, found.gl_pathc});
        globfree(&found);
    }
}
