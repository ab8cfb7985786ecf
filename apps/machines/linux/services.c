// Linux's system calls for 32-bit RISC-V. A failure gives minus the number that errno would have.
#include "apps/machines/linux/linux.h"
#include "apps/machines/services/handlers.h"
#include "apps/vm/clock.h"

// Linux's values, which are not those of the firmware's own errno.h.
enum {
    NO_ENTRY = 2,
    INPUT_OUTPUT = 5,
    BAD_FILE = 9,
    NO_MEMORY = 12,
    ACCESS_DENIED = 13,
    EXISTS = 17,
    NO_DEVICE = 19,
    INVALID = 22,
    TOO_MANY_FILES = 24,
    NOT_A_TERMINAL = 25,
    NO_SPACE = 28,
    ILLEGAL_SEEK = 29,
    OUT_OF_RANGE = 34,
    NO_SUCH_CALL = 38,
};

static bool fail(Guest *guest, int32_t error) {
    return service_result(guest, (uint32_t)-error);
}

static int32_t error_number(int32_t error) {
    switch (error) {
    case FILE_MISSING:
    case FILE_BAD_NAME: return -NO_ENTRY;
    case FILE_REFUSED:
    case FILE_READ_ONLY:
    case FILE_IS_INPUT: return -ACCESS_DENIED;
    case FILE_FULL: return -NO_SPACE;
    case FILE_TOO_MANY: return -TOO_MANY_FILES;
    case FILE_BAD_DESCRIPTOR: return -BAD_FILE;
    case FILE_BAD_ARGUMENT: return -INVALID;
    case FILE_NOT_SEEKABLE: return -ILLEGAL_SEEK;
    case FILE_EXISTS: return -EXISTS;
    default: return -INPUT_OUTPUT;
    }
}

static bool unknown(Guest *guest, const uint32_t *arg UNUSED) {
    uint32_t number = guest->x[REG_A7];
    if (number < 17 && service_find(&rars_services, number))
        return service_refuse(
            guest, "this is one of RARS's services, and no call of Linux's; use --machine rars");
    service_note(guest, "is not among the linux machine's calls, and gives -38 (ENOSYS)");
    return fail(guest, NO_SUCH_CALL);
}

static bool get_folder(Guest *guest, const uint32_t *arg) {
    uint32_t address = arg[0], length;
    if (!serve_cwd(guest, arg))
        return false;
    if (guest->x[REG_A0] != address)
        return fail(guest, OUT_OF_RANGE);
    return service_string_length(guest, address, &length) && service_result(guest, length + 1);
}

static bool not_a_terminal(Guest *guest, const uint32_t *arg UNUSED) {
    return fail(guest, NOT_A_TERMINAL);
}

// No folder can be opened, so a relative path can only be from the working directory.
static bool is_reachable(const Guest *guest, uint32_t folder, uint32_t path) {
    enum { WORKING_DIRECTORY = -100 };
    char first = '/'; // if it cannot be read, the call goes on to its fault
    guest_peek(guest, path, &first, 1);
    return (int32_t)folder == WORKING_DIRECTORY || first == '/';
}

static bool unlink_at(Guest *guest, const uint32_t *arg) {
    if (!is_reachable(guest, arg[0], arg[1]))
        return fail(guest, BAD_FILE);
    return arg[2] ? fail(guest, INVALID) : files_rename(guest, arg[1], NULL, 0);
}

static bool rename_at(Guest *guest, const uint32_t *arg) {
    enum { NO_REPLACE = 1 };
    if (!is_reachable(guest, arg[0], arg[1]) || !is_reachable(guest, arg[2], arg[3]))
        return fail(guest, BAD_FILE);
    if (arg[4] > NO_REPLACE)
        return fail(guest, INVALID);
    return files_rename(guest, arg[1], &arg[3], arg[4] ? OPEN_NEW : 0);
}

static bool open_at(Guest *guest, const uint32_t *arg) {
    enum { ACCESS = 3, CREATE = 0x40, EXCLUSIVE = 0x80, TRUNCATE = 0x200, APPEND = 0x400 };
    uint32_t given = arg[2];
    if (!is_reachable(guest, arg[0], arg[1]))
        return fail(guest, BAD_FILE);
    if ((given & ACCESS) == ACCESS)
        return fail(guest, INVALID);
    unsigned flags =
        (given & ACCESS) | (given & TRUNCATE ? OPEN_EMPTY : 0) | (given & APPEND ? OPEN_APPEND : 0);
    if (!(given & CREATE))
        flags |= OPEN_EXISTING;
    else if (given & EXCLUSIVE)
        flags |= OPEN_NEW;
    return files_open(guest, arg[1], flags);
}

// The arguments are the descriptor, the offset's high and low words, where the position goes, and
// whence.
static bool seek(Guest *guest, const uint32_t *arg) {
    int32_t offset = (int32_t)arg[2];
    if ((int32_t)arg[1] != offset >> 31)
        return fail(guest, INVALID);
    int64_t position = files_seek(guest, arg[0], offset, arg[4]);
    if (position < 0)
        return service_count_or_error(guest, (int32_t)position);
    return guest_write(guest, arg[3], &position, sizeof position) && service_result(guest, 0);
}

static bool write_pieces(Guest *guest, const uint32_t *arg) {
    enum { MOST_PIECES = 1024 };
    uint32_t call[3] = {arg[0]}, total = 0;
    if (arg[2] > MOST_PIECES)
        return fail(guest, INVALID);
    for (uint32_t i = 0; i < arg[2]; i++) {
        if (!guest_read(guest, arg[1] + 8 * i, &call[1], 8) || !serve_write(guest, call))
            return false;
        if ((int32_t)guest->x[REG_A0] < 0)
            return true;
        total += guest->x[REG_A0];
    }
    return service_result(guest, total);
}

// Only anonymous memory. No address is given twice, so it is always zeros.
static bool map_memory(Guest *guest, const uint32_t *arg) {
    enum { PAGE = 4096, FIXED = 0x10, ANONYMOUS = 0x20 };
    uint32_t *used = &guest->services->state.mapped_bytes, start = MAPPED_BASE + *used;
    if (!(arg[3] & ANONYMOUS) || arg[3] & FIXED) {
        service_note(guest, "maps only anonymous memory, at an address of its own choice");
        return fail(guest, NO_DEVICE);
    }
    if (arg[1] == 0)
        return fail(guest, INVALID);
    if (arg[1] > MAPPED_SIZE - *used || !memory_region(guest, start))
        return fail(guest, NO_MEMORY);
    *used += (arg[1] + PAGE - 1) & -PAGE;
    return service_result(guest, start);
}

static bool unmap(Guest *guest, const uint32_t *arg UNUSED) {
    return service_result(guest, 0);
}

typedef struct Time {
    int64_t seconds, nanoseconds;
} Time;

// Clock 0 is the calendar. The others count from the program's start.
static bool get_time(Guest *guest, const uint32_t *arg) {
    uint64_t us = arg[0] == 0 ? 1000 * clock_calendar_ms(guest)
                              : clock_now(guest) / clock_ticks_per_us(guest);
    Time time = {(int64_t)(us / 1000000), (int64_t)(us % 1000000 * 1000)};
    return guest_write(guest, arg[1], &time, sizeof time) && service_result(guest, 0);
}

static bool sleep_for(Guest *guest, const uint32_t *arg) {
    Time time;
    if (!guest_read(guest, arg[2], &time, sizeof time))
        return false;
    uint32_t nanoseconds = (uint32_t)time.nanoseconds;
    if (arg[1] != 0 || (uint64_t)time.seconds > INT32_MAX || nanoseconds >= 1000000000)
        return fail(guest, INVALID);
    clock_sleep(guest, (uint64_t)time.seconds * 1000000 + nanoseconds / 1000);
    return service_result(guest, 0);
}

// The smallest board leaves out the calls that only a C library makes.
#define EXTRA(handler) (BOARD_FAVOURS_SIZE ? unknown : (handler))

enum { SLOTS = 84 };

// clang-format off
static const Service *const slots[SLOTS] = {
    SERVICE(17,   "getcwd",              A0 | A1,      A0,             INSIDE,     EXTRA(get_folder)),
    SERVICE(29,   "ioctl",               0,            A0,             INSIDE,     not_a_terminal),
    SERVICE(35,   "unlinkat",            A0 | A1 | A2, A0,             OUTSIDE,    EXTRA(unlink_at)),
    SERVICE(56,   "openat",              A0 | A1 | A2, A0,             OUTSIDE,    open_at),
    SERVICE(57,   "close",               A0,           A0,             DESCRIPTOR, serve_close_with_result),
    SERVICE(62,   "llseek",              A0 | A1 | A2 | A3 | A4, A0,   DESCRIPTOR, seek),
    SERVICE(63,   "read",                A0 | A1 | A2, A0,             STREAM,     serve_read),
    SERVICE(64,   "write",               A0 | A1 | A2, A0,             STREAM,     serve_write),
    SERVICE(66,   "writev",              A0 | A1 | A2, A0,             DESCRIPTOR, EXTRA(write_pieces)),
    SERVICE(80,   "fstat",               A0 | A1,      A0,             DESCRIPTOR, serve_stat),
    SERVICE(93,   "exit",                A0,           0,              INSIDE,     serve_exit_with),
    SERVICE(94,   "exit_group",          A0,           0,              INSIDE,     serve_exit_with),
    SERVICE(124,  "sched_yield",         0,            A0,             OUTSIDE,    serve_process),
    SERVICE(172,  "getpid",              0,            A0,             OUTSIDE,    serve_process),
    SERVICE(214,  "brk",                 A0,           A0,             INSIDE,     serve_brk),
    SERVICE(215,  "munmap",              0,            A0,             INSIDE,     unmap),
    SERVICE(220,  "clone",               0,            A0,             OUTSIDE,    serve_process),
    SERVICE(221,  "execve",              A0 | A1,      A0,             OUTSIDE,    serve_process),
    SERVICE(222,  "mmap2",               A1 | A3,      A0,             INSIDE,     EXTRA(map_memory)),
    SERVICE(260,  "wait4",               A0 | A1,      A0,             OUTSIDE,    serve_process),
    SERVICE(276,  "renameat2",           A0 | A1 | A2 | A3 | A4, A0,   OUTSIDE,    EXTRA(rename_at)),
    SERVICE(403,  "clock_gettime64",     A0 | A1,      A0,             INSIDE,     get_time),
    SERVICE(407,  "clock_nanosleep",     A1 | A2,      A0,             INSIDE,     EXTRA(sleep_for)),
};
// clang-format on

const ServiceTable linux_services = {
    .slots = slots,
    .slot_count = SLOTS,
    .number_register = REG_A7,
    .first_argument = REG_A0,
    .arguments = ARGUMENTS_AS_LINUX,
    .unknown = unknown,
    .error_number = error_number,
};
