// The host's end of the link: one firmware command at a time, with all that it asks for.
#pragma once

#include "kernel/protocol.h"
#include "tools/link/files.h"
#include "tools/link/wire.h"

#include <cjson/cJSON.h>
#include <signal.h>
#include <stdarg.h>

// Where bytes go: to `text`, `write` or `descriptor`, whichever is set first; or else nowhere.
typedef struct Sink {
    int descriptor;
    Text *text;
    void (*write)(const void *bytes, size_t size);
} Sink;

// What a command reads and writes. Zeroed, it has no input and drops everything.
typedef struct Streams {
    Sink output, errors, messages, data, events;
    bool reads_stdin;
    void (*before_input)(void); // called when the board wants input; it may set `input`
    const char *input;          // what is left of the input, unless it is standard input
    size_t input_size;
    void (*on_peer)(void); // if not NULL, it is called whenever `peer` can be read
    int peer;
    cJSON *report; // gains the command's values and diagnostics
} Streams;

typedef struct Link {
    Wire wire;
    Streams streams;
    FileServer files;
    const char *error; // why the link was lost, or NULL
    int stream_error;  // the errno with which a sink or the input failed, which also ends the link
    // Both are times of wire_clock_ms, and 0 is never.
    int64_t stop_at;  // when to interrupt the command; `overran` then says that it was
    int64_t deadline; // when to give the board up
    bool overran;

    // The rest is private.
    bool attached, done, pinged;
    uint8_t next_sent, next_received;
    uint32_t nonce, max_payload, wanted, uncredited, status;
    int64_t quiet_since;
    Text outgoing;
    size_t outgoing_sent;
    FrameReader reader;
    uint8_t frame[LINK_MAX_PAYLOAD + FRAME_OVERHEAD];
} Link;

// Set from a signal handler: the running command is asked to stop.
extern volatile sig_atomic_t link_stop_wanted;

// Takes the board over from whatever it is doing, with default options and no program.
bool link_attach(Link *link);

// Returns the command's status; STATUS_FAILED, with link->error set, if the link is lost.
int link_command(Link *link, const char *format, ...) PRINTF_LIKE(2);
int link_command_list(Link *link, const char *format, va_list arguments);

// Hands the board back to its terminal prompt, and closes the wire.
void link_close(Link *link);

bool sink_write(const Sink *sink, const void *bytes, size_t size);
