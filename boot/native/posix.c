// The native port on a POSIX system. Standard input and output are the board's serial line.
//
//     build/native/rvbox.elf [--fast] [--disk FILE]
#include "boot/native/system.h"
#include "kernel/board.h"
#include "kernel/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

const char system_description[] = "a program of this computer, with no emulator";

static bool input_ended;

static _Noreturn void fail(const char *subject, const char *problem) {
    dprintf(STDERR_FILENO, "rvbox: %s: %s\n", subject, problem);
    exit(STATUS_FAILED);
}

uint64_t system_now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

bool system_wait(uint32_t delay_us, bool for_input) {
    if (input_ended && delay_us == SYSTEM_FOREVER)
        board_power_off(); // nothing could ever wake it
    fd_set readable;
    FD_ZERO(&readable);
    if (for_input && !input_ended)
        FD_SET(STDIN_FILENO, &readable);
    struct timeval delay = {delay_us / 1000000, delay_us % 1000000};
    return select(1, &readable, NULL, NULL, delay_us == SYSTEM_FOREVER ? NULL : &delay) > 0;
}

size_t system_read(uint8_t *bytes, size_t room) {
    ssize_t count = read(STDIN_FILENO, bytes, room);
    input_ended = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
    return count < 0 ? 0 : (size_t)count;
}

size_t system_write(const uint8_t *bytes, size_t size) {
    ssize_t count = write(STDOUT_FILENO, bytes, size);
    if (count < 0 && errno != EINTR && errno != EAGAIN)
        fail("standard output", strerror(errno));
    return count < 0 ? 0 : (size_t)count;
}

void board_power_off(void) {
    _exit(0);
}

// Writes rather than extends the file, so that a full disk is met here and not in the middle of a
// save. A file that was left short is no disk, so it is emptied again.
static void erase_new_disk(int file, const char *path) {
    static uint8_t erased[1 << 16];
    memset(erased, 0xff, sizeof erased);
    for (size_t done = 0; done < NATIVE_DISK_BYTES; done += sizeof erased) {
        if (write(file, erased, sizeof erased) != sizeof erased)
            fail(path, ftruncate(file, 0) ? strerror(errno) : "no room for a disk of 32 MiB");
    }
}

static uint8_t *map_disk(const char *path) {
    struct stat status;
    int file = open(path, O_RDWR | O_CREAT, 0666);
    if (file < 0 || fstat(file, &status) != 0)
        fail(path, strerror(errno));
    if (status.st_size == 0)
        erase_new_disk(file, path);
    else if (status.st_size != NATIVE_DISK_BYTES)
        fail(path, "not a disk of native or virt, which has 32 MiB");
    void *bytes = mmap(NULL, NATIVE_DISK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED)
        fail(path, strerror(errno));
    return bytes;
}

// The options are those of the emulators' scripts. The one serial port is always the fast one.
int main(int count, char **arguments) {
    uint8_t *disk = NULL;
    for (int i = 1; i < count; i++) {
        if (!strcmp(arguments[i], "--disk") && i + 1 < count)
            disk = map_disk(arguments[++i]);
        else if (strcmp(arguments[i], "--fast") != 0)
            fail(arguments[i], "the native board takes only --fast and --disk FILE");
    }
    native_boot(disk);
}
