// os.h on Linux.
#include "tools/os/os.h"

#include "tools/system.h"

#include <fcntl.h>
#include <mntent.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 };

const int os_folder_flags = O_PATH | O_DIRECTORY;

int os_pipe(int ends[2]) {
    if (pipe2(ends, O_CLOEXEC))
        return -1;
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    return fcntl(ends[0], F_GETPIPE_SZ);
}

pid_t os_fork_dependent(void) {
    pid_t parent = getpid(), child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent || setsid() < 0))
        _exit(EXIT_FAILURE);
    return child;
}

int64_t os_cpu_ms(pid_t child) {
    clockid_t clock;
    return clock_getcpuclockid(child, &clock) ? 0 : clock_ms(clock);
}

size_t os_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
}

char *os_own_path(const char *invoked_as) {
    (void)invoked_as;
    return realpath("/proc/self/exe", NULL);
}

void os_list_drives(Strings *folders) {
    FILE *mounts = setmntent("/proc/mounts", "r");
    if (!mounts)
        return;
    for (const struct mntent *mount; (mount = getmntent(mounts));)
        if (!strcmp(mount->mnt_type, "vfat") || !strcmp(mount->mnt_type, "msdos"))
            strings_add(folders, "%s", mount->mnt_dir);
    endmntent(mounts);
}
