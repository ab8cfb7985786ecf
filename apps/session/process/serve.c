// The kernel's side of apps/vm/port.h. It trusts nothing that comes out of the sandbox.
#include "apps/session/process/request.h"
#include "apps/session/process/scheduler.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/lib/bytes.h"

#include <string.h>

static void serve_write(Process *process, const uint8_t *bytes, size_t size, int descriptor) {
    if (process->job == session.foreground.job && session.options.max_output != 0) {
        size_t room = session.options.max_output -
                      MIN_OF(session.foreground.output_bytes, session.options.max_output);
        session.foreground.output_bytes += MIN_OF(size, room + 1);
        process->guest->preempt |= size > room;
        size = MIN_OF(size, room);
    }
    // One long string can take minutes on a serial line, so Ctrl-C must not wait for it.
    if (!console_interrupted() || size < LIMIT_FRAME_PAYLOAD)
        session.front->write(descriptor, bytes, size);
}

static int32_t serve_time(uint8_t *bytes, size_t size, uint64_t time) {
    memcpy(bytes, &time, MIN_OF(size, sizeof time));
    return 0;
}

static bool is_guests_mode(uintptr_t mode) {
    return mode == FILE_READ || mode == FILE_WRITE || mode == FILE_APPEND || mode == FILE_UPDATE;
}

static int32_t serve_open(Process *process, const uint8_t *name, size_t length, uintptr_t mode) {
    char path[LIMIT_PATH_BYTES];
    if (length >= sizeof path || !is_guests_mode(mode))
        return FILE_BAD_NAME;
    memcpy(path, name, length);
    path[length] = '\0';
    for (int32_t slot = 0; slot < LIMIT_OPEN_FILES; slot++) {
        if (process->files[slot] != 0)
            continue;
        int32_t handle = session.files->open(path, (FileMode)mode);
        process->files[slot] = (int16_t)(handle < 0 ? 0 : handle + 1);
        return handle < 0 ? handle : slot;
    }
    return FILE_TOO_MANY;
}

static int32_t serve_rename(const char *paths, size_t size) {
    if (BOARD_FAVOURS_SIZE || !session.files->rename)
        return FILE_FAILED;
    size_t first = strnlen(paths, size) + 1;
    if (first >= size || paths[size - 1] != '\0')
        return FILE_BAD_NAME;
    return session.files->rename(paths, paths + first);
}

static int32_t close_file(Process *process, size_t slot) {
    int32_t handle = process->files[slot] - 1;
    process->files[slot] = 0;
    return session.files->close(handle);
}

// On flash a file is only written by closing it, so that can fail.
void process_close_files(Process *process) {
    for (size_t slot = 0; slot < LIMIT_OPEN_FILES; slot++) {
        int32_t result = process->files[slot] != 0 ? close_file(process, slot) : 0;
        if (result < 0 && !console_interrupted())
            event_fail("a file that the program left open was not written: %s",
                       file_error_text(result));
    }
}

static int32_t serve_file(Process *process, Request request, uintptr_t a, uintptr_t b,
                          uintptr_t slot) {
    const FileSystem *files = session.files;
    if (slot >= LIMIT_OPEN_FILES || process->files[slot] == 0)
        return FILE_FAILED;
    int32_t handle = process->files[slot] - 1;
    switch (request) {
    case REQUEST_FILE_READ: return files->read(handle, (void *)a, b);
    case REQUEST_FILE_WRITE: return files->write(handle, (const void *)a, b);
    case REQUEST_SEEK: return files->seek(handle, (int32_t)a, (int)b);
    case REQUEST_CLOSE: return close_file(process, slot);
    default: return FILE_FAILED;
    }
}

// A pin is an output if any process makes it one, and high if any drives it high.
static uint32_t serve_pins(Process *process, uint32_t outputs, uint32_t levels) {
    process->pin_outputs = outputs;
    process->pin_levels = levels &= outputs;
    EACH_PROCESS(other) {
        outputs |= other->pin_outputs;
        levels |= other->pin_levels;
    }
    return session.front->pins(outputs, levels);
}

void process_release_pins(Process *process) {
    if (process->pin_outputs)
        serve_pins(process, 0, 0);
}

intptr_t process_serve_port(Sandbox *sandbox, uintptr_t request, uintptr_t a, uintptr_t b,
                            uintptr_t c) {
    Process *process = (Process *)sandbox;
    uint8_t *bytes = (uint8_t *)a;
    if (request < REQUEST_READ ? !sandbox_can_read(sandbox, a, b)
                               : request < REQUEST_SEEK && !sandbox_can_write(sandbox, a, b))
        return FILE_FAILED;
    switch (request) {
    case REQUEST_WRITE: serve_write(process, bytes, b, (int)c); return 0;
    case REQUEST_READ:
        if (process->job != session.foreground.job)
            return c == INPUT_POLL ? PORT_NO_KEY : PORT_WAIT;
        return session.front->read(bytes, b, (InputMode)c);
    case REQUEST_TIME: return serve_time(bytes, b, timer_now_us());
    case REQUEST_CALENDAR:
        return serve_time(bytes, b, timer_now_us() / 1000 + session.options.calendar_offset_ms);
    case REQUEST_CWD: return session.files->cwd((char *)bytes, b);
    case REQUEST_OPEN: return serve_open(process, bytes, b, c);
    case REQUEST_RENAME: return serve_rename((const char *)bytes, b);
    case REQUEST_PINS: return (intptr_t)serve_pins(process, a, b);
    default: return serve_file(process, (Request)request, a, b, c);
    }
}
