// All that a guest can ask of the world outside its arena. In the firmware each of these is a
// request out of the sandbox, and pointers must lie in the arena or on the sandbox's stack.
#pragma once

#include "kernel/protocol.h"

#include <stddef.h>
#include <stdint.h>

// Descriptor 1 or 2.
void port_write(int descriptor, const void *bytes, size_t size);

typedef enum {
    INPUT_LINE, // a terminal echoes and edits, and gives one line; a pipe gives what it has
    INPUT_KEY,  // a terminal gives one key at once, echoed
    INPUT_POLL, // one key, not echoed; from a pipe it is as INPUT_KEY, so that runs repeat
} InputMode;

enum {
    PORT_WAIT = -1,   // stop with STOP_INPUT and ask again when resumed
    PORT_NO_KEY = -2, // INPUT_POLL at a terminal: nothing has been typed
};

// Never blocks. Gives a count, 0 at the end of input, or one of the above.
int32_t port_read(void *bytes, size_t size, InputMode mode);

uint64_t port_time_us(void);     // the machine timer
uint64_t port_calendar_ms(void); // since 1970 if the host said so, else since boot

// As FileSystem in kernel/files.h. The kernel closes what a guest leaves open.
int32_t port_file_open(const char *path, size_t length, FileMode mode);
int32_t port_file_read(int32_t handle, void *bytes, size_t size);
int32_t port_file_write(int32_t handle, const void *bytes, size_t size);
int32_t port_file_seek(int32_t handle, int32_t offset, int whence);
int32_t port_file_close(int32_t handle);
int32_t port_file_cwd(char *path, size_t size);
int32_t port_file_rename(const char *paths, size_t size); // both paths, each with its NUL

// As board_pins in kernel/board.h.
uint32_t port_pins(uint32_t outputs, uint32_t levels);
