// The sandbox's side of apps/vm/port.h.
#include "apps/vm/port.h"

#include "apps/session/process/request.h"
#include "kernel/sandbox.h"

static int32_t request_bytes(Request request, const void *bytes, size_t size, int32_t number) {
    return (int32_t)sandbox_request(request, (uintptr_t)bytes, size, (uintptr_t)number);
}

void port_write(int descriptor, const void *bytes, size_t size) {
    request_bytes(REQUEST_WRITE, bytes, size, descriptor);
}

int32_t port_read(void *bytes, size_t size, InputMode mode) {
    return request_bytes(REQUEST_READ, bytes, size, mode);
}

static uint64_t request_time(Request request) {
    uint64_t time = 0;
    request_bytes(request, &time, sizeof time, 0);
    return time;
}

uint64_t port_time_us(void) {
    return request_time(REQUEST_TIME);
}

uint64_t port_calendar_ms(void) {
    return request_time(REQUEST_CALENDAR);
}

int32_t port_file_open(const char *path, size_t length, FileMode mode) {
    return request_bytes(REQUEST_OPEN, path, length, mode);
}

int32_t port_file_read(int32_t handle, void *bytes, size_t size) {
    return request_bytes(REQUEST_FILE_READ, bytes, size, handle);
}

int32_t port_file_write(int32_t handle, const void *bytes, size_t size) {
    return request_bytes(REQUEST_FILE_WRITE, bytes, size, handle);
}

int32_t port_file_cwd(char *path, size_t size) {
    return request_bytes(REQUEST_CWD, path, size, 0);
}

int32_t port_file_rename(const char *paths, size_t size) {
    return request_bytes(REQUEST_RENAME, paths, size, 0);
}

int32_t port_file_seek(int32_t handle, int32_t offset, int whence) {
    return (int32_t)sandbox_request(REQUEST_SEEK, (uintptr_t)offset, (uintptr_t)whence,
                                    (uintptr_t)handle);
}

int32_t port_file_close(int32_t handle) {
    return (int32_t)sandbox_request(REQUEST_CLOSE, 0, 0, (uintptr_t)handle);
}

uint32_t port_pins(uint32_t outputs, uint32_t levels) {
    return (uint32_t)sandbox_request(REQUEST_PINS, outputs, levels, 0);
}
