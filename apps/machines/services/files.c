// File services. Programs often move one byte at a time and each request crosses the link, so every
// open file has a buffer.
#include "apps/machines/services/handlers.h"

#include <string.h>

enum { FIRST_FILE = 3, FILE_BUFFER_BYTES = LIMIT_FILE_BLOCK_BYTES, FAILED = -1 };
enum { SEEKS_FOR_COPY = 8 };
enum { FROM_START, FROM_HERE, FROM_END };

// A closed one stays in the list, for the next file that gets its descriptor.
typedef struct OpenFile {
    struct OpenFile *next;
    int32_t handle; // negative when closed
    uint32_t name_hash;
    uint16_t start, end; // of the bytes read ahead, or not yet written
    bool can_read, can_write;
    bool appends; // it is open for both, and every write must first go to its end
    bool writing; // what the buffer holds is to be written
    bool at_end, failed;
    uint8_t seeks;
    // A copy of the whole file, or empty. Games seek and read for each row of each picture, and
    // each time would cross the link. While there is a copy, `position` stands in for the port's.
    Buffer copy;
    uint32_t position;
    _Alignas(void *) uint8_t bytes[FILE_BUFFER_BYTES]; // aligned, for memcpy to move words
} OpenFile;

static OpenFile *open_file(const Guest *guest, uint32_t descriptor) {
    OpenFile *file = descriptor < FIRST_FILE ? NULL : guest->services->files;
    for (uint32_t i = FIRST_FILE; file && i < descriptor; i++)
        file = file->next;
    return file && file->handle >= 0 ? file : NULL;
}

// The guest was already told that these bytes were written, so the user must hear if they were not.
static void report_lost_bytes(void) {
    char message[] = "rvbox: a write to a file failed, so the file is incomplete\n";
    port_write(2, message, sizeof message - 1);
}

static bool write_out(OpenFile *file) {
    while (file->writing && file->end) {
        int32_t count =
            port_file_write(file->handle, file->bytes + file->start, file->end - file->start);
        if (count <= 0) {
            report_lost_bytes();
            file->failed = true;
        }
        if (count <= 0 || (file->start += count) == file->end)
            file->start = file->end = 0;
    }
    return !file->failed;
}

void files_flush(Guest *guest) {
    for (OpenFile *file = guest->services->files; file; file = file->next)
        write_out(file);
}

static bool has_copy(const OpenFile *file) {
    return BOARD_HAS_FRAME_BUFFERS && file->copy.size;
}

// Leaves the port's position wherever it stopped.
static void make_copy(Guest *guest, OpenFile *file) {
    int32_t size = port_file_seek(file->handle, 0, FROM_END), count = 1;
    if (size <= 0 || (size_t)size > arena_room(guest->arena) / 8 ||
        !buffer_reserve(guest->arena, &file->copy, (size_t)size))
        return;
    uint32_t done = 0;
    port_file_seek(file->handle, 0, FROM_START);
    while (done < (uint32_t)size && count > 0) {
        count = port_file_read(file->handle, file->copy.bytes + done,
                               MIN_OF((uint32_t)size - done, (uint32_t)FILE_BUFFER_BYTES));
        done += (uint32_t)MAX_OF(count, 0);
    }
    file->copy.size = done == (uint32_t)size ? done : 0;
}

// Before anything is written, since that may be to the same file under another name.
static void drop_copies(Guest *guest) {
    for (OpenFile *file = guest->services->files; file; file = file->next) {
        if (has_copy(file)) {
            port_file_seek(file->handle, (int32_t)file->position, FROM_START);
            buffer_free(guest->arena, &file->copy);
        }
    }
}

static bool is_open(const Guest *guest, uint32_t name_hash) {
    for (const OpenFile *file = guest->services->files; file; file = file->next)
        if (file->handle >= 0 && file->name_hash == name_hash)
            return true;
    return false;
}

// The closed entry with the lowest descriptor. NULL if memory is full.
static OpenFile *free_entry(Guest *guest, uint32_t *descriptor) {
    OpenFile **link = &guest->services->files;
    for (*descriptor = FIRST_FILE; *link && (*link)->handle >= 0; ++*descriptor)
        link = &(*link)->next;
    if (!*link && (*link = arena_alloc_small(guest->arena, sizeof **link)))
        (*link)->handle = FAILED;
    return *link;
}

static bool exists(const char *path, size_t length) {
    int32_t handle = port_file_open(path, length, FILE_READ);
    if (handle >= 0)
        port_file_close(handle);
    return handle >= 0;
}

// The port's few modes are combined to give the others.
static int32_t open_at_port(const char *path, size_t length, unsigned flags) {
    if (!(flags & (OPEN_WRITE | OPEN_READ_WRITE)))
        return port_file_open(path, length, FILE_READ);
    if (flags & OPEN_EXISTING && !exists(path, length))
        return FILE_MISSING;
    if (flags & OPEN_NEW && exists(path, length))
        return FILE_EXISTS;
    if (flags & OPEN_WRITE && flags & (OPEN_EMPTY | OPEN_APPEND))
        return port_file_open(path, length, flags & OPEN_EMPTY ? FILE_WRITE : FILE_APPEND);
    if (flags & OPEN_EMPTY || !exists(path, length)) {
        int32_t handle = port_file_open(path, length, FILE_WRITE);
        if (handle < 0 || flags & OPEN_WRITE)
            return handle;
        port_file_close(handle);
    }
    return port_file_open(path, length, FILE_UPDATE);
}

// False after a fault. A path that is too long is given as an empty one.
static bool read_path(Guest *guest, uint32_t address, char *path, uint32_t *length) {
    if (!service_string_length(guest, address, length))
        return false;
    if (*length >= LIMIT_PATH_BYTES || !guest_peek(guest, address, path, *length + 1))
        *length = 0;
    return true;
}

bool files_rename(Guest *guest, uint32_t from, const uint32_t *to, unsigned flags) {
    char paths[2 * LIMIT_PATH_BYTES] = "";
    uint32_t first, second = 0;
    if (!read_path(guest, from, paths, &first) ||
        (to && !read_path(guest, *to, paths + first + 1, &second)))
        return false;
    if (!first || (to && !second))
        return service_count_or_error(guest, FILE_BAD_NAME);
    if (flags & OPEN_NEW && exists(paths + first + 1, second))
        return service_count_or_error(guest, FILE_EXISTS);
    files_flush(guest);
    guest->services->wrote = true;
    return service_count_or_error(guest, port_file_rename(paths, first + second + 2));
}

bool files_open(Guest *guest, uint32_t address, unsigned flags) {
    char path[LIMIT_PATH_BYTES];
    uint32_t length, descriptor;
    if (!read_path(guest, address, path, &length))
        return false;
    if (!length)
        return service_count_or_error(guest, FILE_BAD_NAME);
    OpenFile *file = free_entry(guest, &descriptor);
    if (!file)
        return service_out_of_memory(guest);
    files_flush(guest); // it may be the same file
    if (flags & (OPEN_WRITE | OPEN_READ_WRITE))
        drop_copies(guest);
    file->name_hash = crc32_update(0, path, length);
    bool taken = flags & OPEN_ONCE && is_open(guest, file->name_hash);
    file->handle = taken ? FILE_FAILED : open_at_port(path, length, flags);
    file->start = file->end = file->seeks = 0;
    file->can_read = !(flags & OPEN_WRITE);
    file->can_write = flags & (OPEN_WRITE | OPEN_READ_WRITE);
    file->appends = flags & OPEN_APPEND && file->can_read;
    file->writing = file->at_end = file->failed = false;
    guest->services->wrote |= file->can_write;
    return service_count_or_error(guest, file->handle < 0 ? file->handle : (int32_t)descriptor);
}

// In RARS a name cannot be open twice, which keeps a program from emptying its own input.
bool serve_open(Guest *guest, const uint32_t *arg) {
    switch (arg[1]) {
    case 0: return files_open(guest, arg[0], OPEN_ONCE);
    case 1: return files_open(guest, arg[0], OPEN_ONCE | OPEN_WRITE | OPEN_EMPTY);
    case 9: return files_open(guest, arg[0], OPEN_ONCE | OPEN_WRITE | OPEN_APPEND);
    default: return service_count_or_error(guest, FILE_BAD_ARGUMENT);
    }
}

static int32_t close_file(Guest *guest, OpenFile *file) {
    if (!file)
        return FILE_BAD_DESCRIPTOR;
    bool written = write_out(file), closed = port_file_close(file->handle) >= 0;
    if (file->can_write && written && !closed)
        report_lost_bytes();
    if (BOARD_HAS_FRAME_BUFFERS)
        buffer_free(guest->arena, &file->copy);
    file->handle = FAILED;
    return written && closed ? 0 : FAILED;
}

bool serve_close(Guest *guest, const uint32_t *arg) {
    close_file(guest, open_file(guest, arg[0]));
    return true;
}

bool serve_close_with_result(Guest *guest, const uint32_t *arg) {
    return service_count_or_error(
        guest, arg[0] < FIRST_FILE ? 0 : close_file(guest, open_file(guest, arg[0])));
}

static int32_t read_copy(OpenFile *file, uint32_t wanted) {
    uint32_t left = file->copy.size - MIN_OF(file->position, file->copy.size);
    uint32_t count = MIN_OF(MIN_OF(wanted, left), (uint32_t)FILE_BUFFER_BYTES);
    if (count)
        memcpy(file->bytes, file->copy.bytes + file->position, count);
    file->position += count;
    return (int32_t)count;
}

// False at the end of the file, or on an error.
static bool read_ahead(OpenFile *file, uint32_t wanted) {
    if (file->start < file->end)
        return true;
    int32_t count = has_copy(file) ? read_copy(file, wanted)
                                   : port_file_read(file->handle, file->bytes, sizeof file->bytes);
    file->start = 0;
    file->end = MAX_OF(count, 0);
    file->at_end = count == 0;
    file->failed = count < 0;
    return count > 0;
}

static bool read_file(Guest *guest, OpenFile *file, uint32_t address, uint32_t size) {
    uint32_t done = 0;
    write_out(file);
    file->writing = false;
    while (done < size && read_ahead(file, size - done)) {
        uint32_t count = MIN_OF(size - done, (uint32_t)(file->end - file->start));
        if (!service_store(guest, address + done, file->bytes + file->start, count))
            return false;
        file->start += count;
        done += count;
    }
    return service_count_or_error(guest, file->failed && !done ? FILE_FAILED : (int32_t)done);
}

static bool use_stream(Guest *guest, Handler *handler, const uint32_t *arg) {
    return arg[0] >= FIRST_FILE ? service_call_outside(guest, handler, arg) : handler(guest, arg);
}

static __attribute__((noinline)) bool read_any(Guest *guest, const uint32_t *arg) {
    OpenFile *file = open_file(guest, arg[0]);
    uint32_t count = arg[2];
    if (arg[0] != 0 && !(file && file->can_read))
        return service_count_or_error(guest, FILE_BAD_DESCRIPTOR);
    if ((int32_t)arg[2] < 0)
        return service_count_or_error(guest, FILE_BAD_ARGUMENT);
    if (file)
        return read_file(guest, file, arg[1], arg[2]);
    return input_bytes(guest, arg[1], &count, false) && service_result(guest, count);
}

bool serve_read(Guest *guest, const uint32_t *arg) {
    if (!BOARD_FAVOURS_SIZE && arg[0] == 0 && arg[2] == 1 && input_byte_at_once(guest, arg[1]))
        return service_result(guest, 1);
    return use_stream(guest, read_any, arg);
}

static int32_t seek_in_copy(OpenFile *file, int32_t offset, uint32_t whence) {
    uint32_t origins[] = {0, file->position, file->copy.size};
    int32_t position = (int32_t)(origins[whence] + (uint32_t)offset);
    if (position >= 0)
        file->position = (uint32_t)position;
    return position;
}

static int32_t seek(OpenFile *file, int32_t offset, uint32_t whence) {
    if (!file)
        return FILE_BAD_DESCRIPTOR;
    if (whence > FROM_END)
        return FILE_BAD_ARGUMENT;
    if (!write_out(file))
        return FILE_FAILED;
    uint32_t ahead = whence == FROM_HERE ? file->end - file->start : 0;
    offset = (int32_t)((uint32_t)offset - ahead);
    int32_t position = has_copy(file) ? seek_in_copy(file, offset, whence)
                                      : port_file_seek(file->handle, offset, (int)whence);
    if (position < 0)
        return FILE_BAD_ARGUMENT;
    file->start = file->end = 0;
    file->at_end = false;
    return position;
}

static bool write_file(Guest *guest, OpenFile *file, uint32_t address, uint32_t size) {
    drop_copies(guest);
    if (!file->writing && file->can_read) // what was read ahead is given back
        seek(file, 0, file->appends ? FROM_END : FROM_HERE);
    file->writing = true;
    while (size && !file->failed) {
        uint32_t count = MIN_OF(size, sizeof file->bytes - file->end);
        guest_peek(guest, address, file->bytes + file->end, count);
        file->end += count;
        address += count;
        size -= count;
        if (size)
            write_out(file);
    }
    return !file->failed;
}

static __attribute__((noinline)) bool write_any(Guest *guest, const uint32_t *arg) {
    OpenFile *file = open_file(guest, arg[0]);
    bool console = arg[0] == 1 || arg[0] == 2;
    if (!console && !(file && file->can_write))
        return service_count_or_error(guest, FILE_BAD_DESCRIPTOR);
    if ((int32_t)arg[2] < 0)
        return service_count_or_error(guest, FILE_BAD_ARGUMENT);
    if (!service_check_readable(guest, arg[1], arg[2]))
        return false;
    if (console)
        output_memory(guest, (int)arg[0], arg[1], arg[2]);
    bool written = console || write_file(guest, file, arg[1], arg[2]);
    return service_count_or_error(guest, written ? (int32_t)arg[2] : FILE_FAILED);
}

bool serve_write(Guest *guest, const uint32_t *arg) {
    if (!BOARD_FAVOURS_SIZE && arg[0] == 1 && output_at_once(guest, arg[1], arg[2]))
        return service_result(guest, arg[2]);
    return use_stream(guest, write_any, arg);
}

int32_t files_seek(Guest *guest, uint32_t descriptor, int32_t offset, uint32_t whence) {
    if (descriptor < FIRST_FILE)
        return FILE_NOT_SEEKABLE;
    OpenFile *file = open_file(guest, descriptor);
    int32_t position = seek(file, offset, whence);
    if (!BOARD_HAS_FRAME_BUFFERS || position < 0 || file->can_write ||
        file->seeks > SEEKS_FOR_COPY || ++file->seeks < SEEKS_FOR_COPY)
        return position;
    file->seeks++; // once only
    files_flush(guest);
    make_copy(guest, file);
    return seek(file, position, FROM_START);
}

bool serve_seek(Guest *guest, const uint32_t *arg) {
    return service_count_or_error(guest, files_seek(guest, arg[0], (int32_t)arg[1], arg[2]));
}

// The start of Linux's struct stat, with the kind of file and its size.
bool serve_stat(Guest *guest, const uint32_t *arg) {
    enum { MODE = 4, LINKS = 5, SIZE = 12, WORDS = 18 };
    enum { CHARACTER_DEVICE = 020666, REGULAR = 0100644 };
    OpenFile *file = open_file(guest, arg[0]);
    if (!file && arg[0] >= FIRST_FILE)
        return service_count_or_error(guest, FILE_BAD_DESCRIPTOR);
    int32_t stat[WORDS] = {[MODE] = file ? REGULAR : CHARACTER_DEVICE, [LINKS] = 1};
    int32_t position = seek(file, 0, FROM_HERE);
    if (position >= 0) {
        stat[SIZE] = seek(file, 0, FROM_END);
        seek(file, position, FROM_START);
    }
    return guest_write(guest, arg[1], stat, sizeof stat) && service_result(guest, 0);
}

bool serve_cwd(Guest *guest, const uint32_t *arg) {
    char path[LIMIT_PATH_BYTES];
    int32_t length = port_file_cwd(path, sizeof path - 1);
    if (length < 0 || length >= (int32_t)arg[1])
        return service_result(guest, FAILED);
    path[length] = 0;
    return guest_write(guest, arg[0], path, (size_t)length + 1);
}

int32_t files_failed(const Guest *guest, uint32_t descriptor) {
    const OpenFile *file = open_file(guest, descriptor);
    return file ? file->failed : FILE_BAD_DESCRIPTOR;
}

int32_t files_at_end(const Guest *guest, uint32_t descriptor) {
    const OpenFile *file = open_file(guest, descriptor);
    return file ? file->at_end : FILE_BAD_DESCRIPTOR;
}
