// The host's files, reached through the link, and the choice between them and the board's own.
#include "kernel/files.h"

#include "kernel/lib/bytes.h"
#include "kernel/limits.h"
#include "kernel/link.h"
#include "kernel/store/store.h"

#include <stdio.h>
#include <string.h>

enum { MAX_NUMBERS = 3, MAX_TRANSFER = LIMIT_FRAME_PAYLOAD - 4 };

static void send_request(FrameType type, const int32_t *numbers, size_t count, const void *bytes,
                         size_t size) {
    uint8_t head[4 * MAX_NUMBERS];
    for (size_t i = 0; i < count; i++)
        put_le32(head + 4 * i, (uint32_t)numbers[i]);
    link_send(type, head, 4 * count, bytes, size);
}

// With a destination, the result is the count of the bytes that follow it.
static int32_t await_reply(void *destination, size_t room) {
    Frame reply;
    if (!link_await(FRAME_REPLY, &reply) || reply.size < 4)
        return FILE_FAILED;
    int32_t result = (int32_t)get_le32(reply.payload);
    if (!destination || result <= 0)
        return result;
    if ((size_t)result > room || (size_t)result != reply.size - 4)
        return FILE_FAILED;
    memcpy(destination, reply.payload + 4, (size_t)result);
    return result;
}

// Handles of the board's own files, among the host's.
enum { BOARD_HANDLES = 0x4000 };

static int32_t host_open(const char *path, FileMode mode) {
    send_request(FRAME_OPEN, (int32_t[]){mode}, 1, path, strlen(path));
    int32_t handle = await_reply(NULL, 0);
    return handle < BOARD_HANDLES ? handle : FILE_FAILED; // larger ones mean files of our own
}

static int32_t host_read(int32_t handle, void *bytes, size_t size) {
    send_request(FRAME_READ, (int32_t[]){handle, (int32_t)MIN_OF(size, MAX_TRANSFER)}, 2, NULL, 0);
    return await_reply(bytes, size);
}

static int32_t host_write(int32_t handle, const void *bytes, size_t size) {
    size_t written = 0;
    while (written < size) {
        send_request(FRAME_WRITE, &handle, 1, (const uint8_t *)bytes + written,
                     MIN_OF(size - written, MAX_TRANSFER));
        int32_t result = await_reply(NULL, 0);
        if (result <= 0)
            return written ? (int32_t)written : result;
        written += (size_t)result;
    }
    return (int32_t)size;
}

static int32_t host_seek(int32_t handle, int32_t offset, int whence) {
    send_request(FRAME_SEEK, (int32_t[]){handle, offset, whence}, 3, NULL, 0);
    return await_reply(NULL, 0);
}

static int32_t host_close(int32_t handle) {
    send_request(FRAME_CLOSE, &handle, 1, NULL, 0);
    return await_reply(NULL, 0);
}

static int32_t host_cwd(char *path, size_t size) {
    send_request(FRAME_CWD, (int32_t[]){(int32_t)MIN_OF(size, MAX_TRANSFER)}, 1, NULL, 0);
    return await_reply(path, size);
}

static int32_t host_rename(const char *from, const char *to) {
    char paths[2 * LIMIT_PATH_BYTES];
    int length = snprintf(paths, sizeof paths, "%s%s", from, to);
    if (length >= (int)MIN_OF(sizeof paths, MAX_TRANSFER))
        return FILE_BAD_NAME;
    send_request(FRAME_RENAME, (int32_t[]){(int32_t)strlen(from)}, 1, paths, (size_t)length);
    return await_reply(NULL, 0);
}

#define HOST_RENAME (BOARD_FAVOURS_SIZE ? NULL : host_rename)

static int32_t either_open(const char *path, FileMode mode) {
    int32_t handle = host_open(path, mode);
    if (handle != FILE_MISSING || mode != FILE_SOURCE)
        return handle;
    handle = store_files()->open(path, mode);
    return handle < 0 ? FILE_MISSING : handle + BOARD_HANDLES;
}

static const FileSystem *owner(int32_t handle) {
    return handle >= BOARD_HANDLES ? store_files() : files_current();
}

static int32_t either_read(int32_t handle, void *bytes, size_t size) {
    return owner(handle)->read(handle % BOARD_HANDLES, bytes, size);
}

static int32_t either_seek(int32_t handle, int32_t offset, int whence) {
    return owner(handle)->seek(handle % BOARD_HANDLES, offset, whence);
}

static int32_t either_close(int32_t handle) {
    return owner(handle)->close(handle % BOARD_HANDLES);
}

const FileSystem files_host_then_board = {either_open,  either_read, host_write, either_seek,
                                          either_close, host_cwd,    HOST_RENAME};

const FileSystem *files_current(void) {
    static const FileSystem host = {host_open,  host_read, host_write, host_seek,
                                    host_close, host_cwd,  HOST_RENAME};
    return link_attached() ? &host : store_files();
}
