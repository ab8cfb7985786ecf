// The system calls that differ between Linux and other POSIX systems. linux.c and posix.c each
// define all of these, and the build takes one. The rest of the command needs only POSIX and the
// BSD functions that Linux and macOS both have, such as flock and strsep.
#pragma once

#include "tools/text.h"

#include <stdint.h>
#include <sys/types.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

// Makes a pipe whose ends close on exec. Returns how many bytes it holds, or -1 with errno set.
int os_pipe(int ends[2]);

// As fork, but the child has a session of its own, so that Ctrl-C does not reach it, and it is
// killed when the caller ends, however that happens. One thread at a time may call it.
pid_t os_fork_dependent(void);

// The CPU time that a child has used, in all its threads; 0 if it has ended.
int64_t os_cpu_ms(pid_t child);

// How many cores this process may use.
size_t os_core_count(void);

// The flags that open a folder only to name files in it.
extern const int os_folder_flags;

// The resolved path of this program, as a new string, or NULL. `invoked_as` is argv[0].
char *os_own_path(const char *invoked_as);

// Adds the folders at which a USB drive may be mounted.
void os_list_drives(Strings *folders);
