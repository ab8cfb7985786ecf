// The link between the host command and the firmware; docs/internals/link.md describes it in full.
// Both ends compile this file and frame.c. Numbers in payloads are 32-bit little-endian unless said
// otherwise.
#pragma once

#define LINK_VERSION 2

// A raw Ctrl-C is never part of a frame. It stops whatever runs and returns to the terminal prompt.
// The host sends it, then HELLO, and repeats both until WELCOME brings back its nonce.
#define LINK_BREAK 0x03

typedef enum {
    // Host to board. Sequence numbers count from 0 at HELLO.
    FRAME_HELLO = 'H',   // version, nonce, output window in bytes. Resets options and program.
    FRAME_COMMAND = 'C', // one shell command line; the next may be sent after DONE
    FRAME_ASIDE = 'A',   // a short command line, for while another runs; one at a time
    FRAME_INPUT = 'I',   // standard input, no more than WANT granted; empty means its end
    FRAME_REPLY = 'R',   // to a file request: signed result, then the bytes of a READ or CWD
    FRAME_CREDIT = 'K',  // count: that many more payload bytes of board frames were consumed
    FRAME_STOP = 'S',    // interrupt the command, as Ctrl-C does at a terminal
    FRAME_PING = 'P',    // sent after a second of silence; at most one is unanswered
    FRAME_BYE = 'B',     // back to the terminal prompt

    // Board to host. Sequence numbers count from 0 at WELCOME.
    FRAME_WELCOME = 'w',    // version, nonce, largest payload that the board takes, board name
    FRAME_STDOUT = 'o',     // the guest's bytes
    FRAME_STDERR = 'e',     // the guest's bytes
    FRAME_MESSAGE = 'm',    // the shell's text, diagnostics included, with \n line ends
    FRAME_DIAGNOSTIC = 'd', // line, column, then file, severity and message, each ending in NUL
    FRAME_VALUE = 'v',      // "name=value", see shell_value
    FRAME_EVENT = 'E',      // one line of JSON, after the command `query events on`
    FRAME_DATA = 'x',       // a command's binary result, see shell_data
    FRAME_WANT = 'n',       // count: send one INPUT of up to that many bytes, when there are any.
                            // The grant ends with that INPUT, or with DONE.
    FRAME_DONE = 'z',       // the command's status, 0 or an ExitStatus
    FRAME_PONG = 'p',
    FRAME_BROKEN = 'b', // a damaged or missing frame; the board has returned to its prompt

    // File requests, board to host, each answered by one REPLY: a count, handle, or FileError.
    FRAME_OPEN = 'f',   // FileMode, path
    FRAME_READ = 'r',   // handle, count
    FRAME_WRITE = 't',  // handle, bytes
    FRAME_SEEK = 's',   // handle, signed offset, whence (0 start, 1 here, 2 end)
    FRAME_CLOSE = 'c',  // handle
    FRAME_CWD = 'g',    // count
    FRAME_RENAME = 'u', // the length of a path, that path, its new path or nothing to remove it
} FrameType;

#define LINK_MAX_PAYLOAD 32768 // of any frame from any board

typedef enum {
    STATUS_ASSEMBLY_ERROR = 122,
    STATUS_FAULT = 123,
    STATUS_LIMIT = 124,
    STATUS_FAILED = 125,
} ExitStatus;

// Why a command stopped running the guest.
typedef enum {
    REASON_DONE, // it took the steps that were asked for
    REASON_EXIT,
    REASON_FAULT,
    REASON_EBREAK,
    REASON_BREAKPOINT,
    REASON_WATCHPOINT,
    REASON_CHECK,         // `check` found something
    REASON_HISTORY_START, // going backwards, there is no more history
    REASON_INTERRUPTED,
    REASON_STEP_LIMIT,
    REASON_TIME_LIMIT,
    REASON_OUTPUT_LIMIT,
} StopReason;

typedef enum {
    PROGRAM_ASSEMBLED,
    PROGRAM_FAILED,        // it was assembled, and has errors
    PROGRAM_REFUSED,       // so a command could not go on
    PROGRAM_ERRORS_HIDDEN, // they came too fast to be reported
    PROGRAM_REPLACED,
    PROGRAM_REPLACED_FOR_GOOD, // `undo` cannot bring the old one back
    PROGRAM_TEXT_LOST,         // the RAM that kept it was needed
    PROGRAM_UNDO_LOST,
} ProgramNews;

typedef enum {
    FILE_SOURCE, // reading, by the assembler or a loader rather than by the guest
    FILE_READ,
    FILE_WRITE, // creates or empties
    FILE_APPEND,
    FILE_OUTPUT, // a log of the board's own: as FILE_WRITE, but never onto an input
    FILE_SAVE,   // asked for by the user: the file is replaced whole at CLOSE, or not at all
    FILE_UPDATE, // reading and writing; creates, and does not empty
} FileMode;

typedef enum {
    FILE_FAILED = -1,
    FILE_MISSING = -2,
    FILE_REFUSED = -3, // outside the folders that the host allows
    FILE_FULL = -4,
    FILE_TOO_MANY = -5,
    FILE_READ_ONLY = -6,
    FILE_BAD_NAME = -7,
    FILE_NO_STORE = -8, // no host, and no usable flash
    FILE_DAMAGED = -9,
    FILE_IS_INPUT = -10,
    FILE_CHANGED = -11, // on the host, since it was read
} FileError;
