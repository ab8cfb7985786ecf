// What picolibc needs of an operating system, on top of rvbox's services.
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio-bufio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SERVICE_TIME = 30,
    SERVICE_SLEEP = 32,
    SERVICE_CLOSE = 57,
    SERVICE_SEEK = 62,
    SERVICE_READ = 63,
    SERVICE_WRITE = 64,
    SERVICE_EXIT = 93,
    SERVICE_YIELD = 124,
    SERVICE_GETPID = 172,
    SERVICE_BRK = 214,
    SERVICE_FORK = 220,
    SERVICE_EXEC = 221,
    SERVICE_WAIT = 260,
    SERVICE_OPEN = 1024,
};

enum { OPEN_READ = 0, OPEN_WRITE = 1, OPEN_APPEND = 9 };
enum { DESCRIPTORS = 3 + 32, CONSOLE_BUFFER_BYTES = 128 };

// The result is a0, with a1 as its upper half.
static uint64_t service(int number, intptr_t first, intptr_t second, intptr_t third) {
    register intptr_t a0 __asm__("a0") = first, a1 __asm__("a1") = second;
    register intptr_t a2 __asm__("a2") = third, a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0), "+r"(a1) : "r"(a2), "r"(a7) : "memory");
    return (uint64_t)(uintptr_t)a1 << 32 | (uintptr_t)a0;
}

static int fail(int error) {
    errno = error;
    return -1;
}

// A service does not say why it failed, so `error` is the likeliest reason.
static int checked(uint64_t result, int error) {
    return (int32_t)result < 0 ? fail(error) : (int32_t)result;
}

// Files

static FILE *streams[DESCRIPTORS];

int open(const char *path, int flags, ...) {
    if ((flags & O_ACCMODE) == O_RDWR)
        return fail(EINVAL);
    int mode = (flags & O_ACCMODE) == O_RDONLY ? OPEN_READ : OPEN_WRITE;
    if (mode == OPEN_WRITE && flags & O_APPEND)
        mode = OPEN_APPEND;
    else if (mode == OPEN_WRITE && !(flags & O_TRUNC))
        return fail(EINVAL); // the service would empty the file
    return checked(service(SERVICE_OPEN, (intptr_t)path, mode, 0), ENOENT);
}

int close(int descriptor) {
    if (descriptor >= 0 && descriptor < DESCRIPTORS)
        streams[descriptor] = NULL;
    service(SERVICE_CLOSE, descriptor, 0, 0);
    return 0;
}

ssize_t read(int descriptor, void *bytes, size_t size) {
    if (descriptor == STDIN_FILENO)
        fflush(stdout); // so that a question shows before its answer is awaited
    return checked(service(SERVICE_READ, descriptor, (intptr_t)bytes, (intptr_t)size), EIO);
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
    return checked(service(SERVICE_WRITE, descriptor, (intptr_t)bytes, (intptr_t)size), EIO);
}

off_t lseek(int descriptor, off_t offset, int whence) {
    return checked(service(SERVICE_SEEK, descriptor, (intptr_t)offset, whence), ESPIPE);
}

// In place of picolibc's, which forgets its streams: one left open at exit would lose its end.
FILE *fopen(const char *path, const char *mode) {
    int flags = mode[0] == 'r' ? O_RDONLY : O_WRONLY | (mode[0] == 'a' ? O_APPEND : O_TRUNC);
    int descriptor = open(path, strchr(mode, '+') ? O_RDWR : flags);
    if (descriptor < 0)
        return NULL;
    FILE *stream = fdopen(descriptor, mode);
    if (!stream)
        close(descriptor);
    else if (descriptor < DESCRIPTORS)
        streams[descriptor] = stream;
    return stream;
}

#define CONSOLE_STREAM(name, descriptor, direction)                                                \
    static char name##_bytes[CONSOLE_BUFFER_BYTES];                                                \
    static struct __file_bufio name##_stream =                                                     \
        FDEV_SETUP_BUFIO(descriptor, name##_bytes, CONSOLE_BUFFER_BYTES, read, write, lseek,       \
                         close, direction, __BLBF);                                                \
    FILE *const name = &name##_stream.xfile.cfile.file

CONSOLE_STREAM(stdin, STDIN_FILENO, __SRD);
CONSOLE_STREAM(stdout, STDOUT_FILENO, __SWR);
CONSOLE_STREAM(stderr, STDERR_FILENO, __SWR);

// The lowest priority that a program may use runs last.
__attribute__((destructor(101))) static void flush_streams(void) {
    fflush(stdout);
    fflush(stderr);
    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++)
        if (streams[descriptor])
            fflush(streams[descriptor]);
}

// Memory and time

void *sbrk(ptrdiff_t increment) {
    intptr_t start = (intptr_t)service(SERVICE_BRK, 0, 0, 0);
    intptr_t end = (intptr_t)((uintptr_t)start + (uintptr_t)increment);
    bool moved = (intptr_t)service(SERVICE_BRK, end, 0, 0) == end;
    return (void *)(moved ? start : fail(ENOMEM));
}

int gettimeofday(struct timeval *now, void *zone) {
    (void)zone;
    uint64_t milliseconds = service(SERVICE_TIME, 0, 0, 0);
    *now = (struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000};
    return 0;
}

// Counts from the first call: a program that never reads the time can be replayed by the debugger.
clock_t times(struct tms *used) {
    static bool started;
    static uint64_t started_ms;
    uint64_t now_ms = service(SERVICE_TIME, 0, 0, 0);
    if (!started)
        started_ms = now_ms;
    started = true;
    *used = (struct tms){.tms_utime = (now_ms - started_ms) * (CLOCKS_PER_SEC / 1000)};
    return used->tms_utime;
}

int usleep(useconds_t microseconds) {
    service(SERVICE_SLEEP, (intptr_t)((microseconds + 999ull) / 1000), 0, 0);
    return 0;
}

unsigned sleep(unsigned seconds) {
    for (; seconds > 0; seconds--)
        usleep(1000000);
    return 0;
}

// Processes

// These services fail with one of Linux's error numbers, which are picolibc's too.
static int process_service(int number, intptr_t first, intptr_t second, intptr_t third) {
    int32_t result = (int32_t)service(number, first, second, third);
    return checked(result, -result);
}

pid_t fork(void) {
    return process_service(SERVICE_FORK, 0, 0, 0);
}

int execv(const char *path, char *const arguments[]) {
    return process_service(SERVICE_EXEC, (intptr_t)path, (intptr_t)arguments, 0);
}

pid_t waitpid(pid_t child, int *status, int options) {
    return process_service(SERVICE_WAIT, child, (intptr_t)status, options);
}

pid_t wait(int *status) {
    return waitpid(-1, status, 0);
}

int sched_yield(void) {
    return process_service(SERVICE_YIELD, 0, 0, 0);
}

pid_t getpid(void) {
    return (pid_t)service(SERVICE_GETPID, 0, 0, 0);
}

void _exit(int status) {
    for (;;)
        service(SERVICE_EXIT, status, 0, 0);
}

// For abort and raise. The status is the one that a shell would show.
int kill(pid_t process, int signal) {
    if (process != getpid())
        return fail(EPERM);
    _exit(128 + signal);
}

void __libc_init_array(void);
int main(int count, char **arguments);

// rvbox, like RARS, leaves the program's name out of its arguments.
_Noreturn void __rvbox_start(int count, char **given) {
    char *arguments[count + 2];
    arguments[0] = "program";
    for (int i = 0; i < count; i++)
        arguments[i + 1] = given[i];
    arguments[count + 1] = NULL;
    __libc_init_array();
    exit(main(count + 1, arguments));
}
