// Files and time, whose system calls differ between RARS and Linux.
#include "sdk/libc/system.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

enum { WORKING_DIRECTORY = -100, NEW_FILE_PERMISSIONS = 0666 };
enum { LINUX_WRITE = 1, LINUX_UPDATE = 2, LINUX_CREATE = 0x40, LINUX_EXCLUSIVE = 0x80 };
enum { LINUX_TRUNCATE = 0x200, LINUX_APPEND = 0x400 };
enum { RARS_READ = 0, RARS_WRITE = 1, RARS_APPEND = 9 };

// Every failure is -1 on RARS, while Linux says which it was.
static bool is_linux(void) {
    return system_call(CALL_WRITE, -1, 0, 0) == -EBADF;
}

static int fail(int error) {
    errno = error;
    return -1;
}

// Linux's error numbers up to ERANGE are picolibc's too.
static int linux_call(int number, const intptr_t arguments[5]) {
    register intptr_t a0 __asm__("a0") = arguments[0], a1 __asm__("a1") = arguments[1];
    register intptr_t a2 __asm__("a2") = arguments[2], a3 __asm__("a3") = arguments[3];
    register intptr_t a4 __asm__("a4") = arguments[4], a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a7) : "memory");
    int result = a0;
    if (result >= 0)
        return result;
    return fail(-result <= ERANGE ? -result : ENOSYS);
}

#define LINUX_CALL(number, ...) linux_call(number, (const intptr_t[5]){__VA_ARGS__})

static int linux_flags(const char *mode) {
    int flags = strchr(mode, '+') ? LINUX_UPDATE : 0;
    if (*mode == 'r')
        return flags;
    flags |= flags ? 0 : LINUX_WRITE;
    flags |= strchr(mode, 'x') ? LINUX_EXCLUSIVE : 0;
    return flags | LINUX_CREATE | (*mode == 'a' ? LINUX_APPEND : LINUX_TRUNCATE);
}

int __open_mode(const char *path, const char *mode) {
    if (*mode != 'r' && *mode != 'w' && *mode != 'a')
        return fail(EINVAL);
    if (is_linux())
        return LINUX_CALL(LINUX_OPENAT, WORKING_DIRECTORY, (intptr_t)path, linux_flags(mode),
                          NEW_FILE_PERMISSIONS);
    if (strpbrk(mode, "+x"))
        return fail(EINVAL);
    int writing = *mode == 'a' ? RARS_APPEND : RARS_WRITE;
    int descriptor = system_call(RARS_OPEN, (intptr_t)path, *mode == 'r' ? RARS_READ : writing, 0);
    return descriptor < 0 ? fail(ENOENT) : descriptor;
}

long __seek(int descriptor, long offset, int whence) {
    int64_t position = -1;
    if (is_linux())
        LINUX_CALL(CALL_SEEK, descriptor, offset < 0 ? -1 : 0, offset, (intptr_t)&position, whence);
    else if ((position = system_call(CALL_SEEK, descriptor, offset, whence)) < 0)
        errno = ESPIPE;
    return (long)position;
}

int remove(const char *path) {
    return is_linux() ? LINUX_CALL(LINUX_UNLINKAT, WORKING_DIRECTORY, (intptr_t)path)
                      : fail(ENOSYS);
}
ALIAS(unlink, remove);

int rename(const char *from, const char *to) {
    return is_linux() ? LINUX_CALL(LINUX_RENAMEAT2, WORKING_DIRECTORY, (intptr_t)from,
                                   WORKING_DIRECTORY, (intptr_t)to)
                      : fail(ENOSYS);
}

static int checked(int result) {
    return result < 0 ? fail(EBADF) : result;
}

int read(int descriptor, void *bytes, size_t size) {
    return checked(system_call(CALL_READ, descriptor, (intptr_t)bytes, size));
}

int write(int descriptor, const void *bytes, size_t size) {
    return checked(system_call(CALL_WRITE, descriptor, (intptr_t)bytes, size));
}

typedef struct LinuxTime {
    uint64_t seconds, nanoseconds;
} LinuxTime;

uint64_t __microseconds(void) {
    if (is_linux()) {
        LinuxTime now = {0, 0};
        LINUX_CALL(LINUX_CLOCK_GETTIME, 0, (intptr_t)&now);
        return now.seconds * 1000000 + (uint32_t)now.nanoseconds / 1000;
    }
    register uint32_t low __asm__("a0"), high __asm__("a1"), a7 __asm__("a7") = RARS_TIME;
    __asm__ volatile("ecall" : "=r"(low), "=r"(high) : "r"(a7));
    return ((uint64_t)high << 32 | low) * 1000;
}

int gettimeofday(struct timeval *now, void *zone) {
    (void)zone;
    uint64_t microseconds = __microseconds();
    *now = (struct timeval){microseconds / 1000000, microseconds % 1000000};
    return 0;
}

// Counts from the first call, so that only a program that asks for the time depends on it.
clock_t clock(void) {
    static uint64_t first;
    static bool started;
    uint64_t now = __microseconds();
    if (!started)
        first = now;
    started = true;
    return (clock_t)(now - first);
}

int usleep(unsigned long microseconds) {
    LinuxTime length = {microseconds / 1000000, microseconds % 1000000 * 1000};
    if (is_linux())
        return LINUX_CALL(LINUX_CLOCK_NANOSLEEP, 0, 0, (intptr_t)&length);
    system_call(RARS_SLEEP, (intptr_t)((microseconds + 999ull) / 1000), 0, 0);
    return 0;
}

unsigned sleep(unsigned seconds) {
    for (; seconds > 0; seconds--)
        usleep(1000000);
    return 0;
}
