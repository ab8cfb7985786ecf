// What the sandbox's side of the port asks of the kernel's side.
#pragma once

typedef enum {
    // These begin with an address and a size that the kernel reads.
    REQUEST_WRITE,
    REQUEST_OPEN,
    REQUEST_RENAME,
    REQUEST_FILE_WRITE,
    // These begin with an address and a size that it writes.
    REQUEST_READ,
    REQUEST_TIME,
    REQUEST_CALENDAR,
    REQUEST_CWD,
    REQUEST_FILE_READ,
    // These take numbers only.
    REQUEST_SEEK,
    REQUEST_CLOSE,
    REQUEST_PINS,
} Request;
