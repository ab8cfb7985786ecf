// Sends frames to the board, and serves those that come back until a command is done.
#include "tools/link/link.h"

#include "kernel/lib/bytes.h"
#include "tools/link/report.h"
#include "tools/system.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

// Times are in milliseconds. An emulator on a loaded machine needs far longer than a board.
enum { TIME_CHECK = 20, PING_AFTER = 1000, PORT_PATIENCE = 8000, EMULATOR_PATIENCE = 30000 };
enum { FIRST_HELLO_WAIT = 250, LAST_HELLO_WAIT = 2000 };
enum { MIN_PAYLOAD = 16, LARGE_PAYLOAD = 1024 };

static const char damaged[] = "a byte was damaged or lost on the link to the board";

volatile sig_atomic_t link_stop_wanted;

static int64_t now(void) {
    return clock_ms(CLOCK_MONOTONIC);
}

static int patience(const Link *link) {
    return link->wire.emulator ? EMULATOR_PATIENCE : PORT_PATIENCE;
}

static void lose(Link *link, const char *why) {
    if (!link->error)
        link->error = why;
}

static void lose_wire(Link *link) {
    lose(link, link->wire.emulator ? "the emulator ended unexpectedly"
                                   : "the serial port closed; was the board unplugged?");
}

static void queue_bytes(void *link, const uint8_t *bytes, size_t size) {
    text_add(&((Link *)link)->outgoing, bytes, size);
}

static void queue(Link *link, FrameType type, const void *payload, size_t size) {
    frame_send(&(Frame){type, link->next_sent++, payload, size}, NULL, 0, queue_bytes, link);
}

static void transmit(Link *link) {
    Text *outgoing = &link->outgoing;
    if (link->outgoing_sent == outgoing->size)
        return;
    ssize_t count = write(link->wire.to_board, outgoing->bytes + link->outgoing_sent,
                          outgoing->size - link->outgoing_sent);
    if (count < 0 && errno != EAGAIN && errno != EINTR)
        lose_wire(link);
    link->outgoing_sent += MAX_OF(count, 0);
    if (link->outgoing_sent == outgoing->size)
        link->outgoing_sent = outgoing->size = 0;
}

bool sink_write(const Sink *sink, const void *bytes, size_t size) {
    if (sink->text)
        text_add(sink->text, bytes, size);
    else if (sink->write)
        sink->write(bytes, size);
    return sink->text || sink->write || !sink->descriptor ||
           write_all(sink->descriptor, bytes, size);
}

static void lose_stream(Link *link, const char *why) {
    link->stream_error = errno;
    lose(link, why);
}

// A slow reader blocks us here, and the board waits for credit meanwhile.
static void deliver(Link *link, const Sink *sink, const Frame *frame) {
    if (!sink_write(sink, frame->payload, frame->size))
        lose_stream(link, "cannot write the output");
}

static void give_credit(Link *link) {
    uint8_t count[4];
    put_le32(count, link->uncredited);
    queue(link, FRAME_CREDIT, count, sizeof count);
    link->uncredited = 0;
}

static void send_input(Link *link, const void *bytes, size_t size) {
    queue(link, FRAME_INPUT, bytes, size);
    link->wanted = 0;
}

static void forward_stdin(Link *link) {
    uint8_t bytes[LINK_MAX_PAYLOAD];
    ssize_t count = read(STDIN_FILENO, bytes, link->wanted);
    if (count >= 0 || errno == EBADF) // nohup leaves standard input open for writing only
        send_input(link, bytes, MAX_OF(count, 0));
    else if (errno != EAGAIN && errno != EINTR)
        lose_stream(link, "cannot read the input");
}

static void take_want(Link *link, uint32_t count) {
    Streams *streams = &link->streams;
    link->wanted = MIN_OF(count, link->max_payload);
    if (streams->before_input)
        streams->before_input();
    if (streams->reads_stdin || link_stop_wanted)
        return;
    size_t size = MIN_OF(link->wanted, streams->input_size);
    send_input(link, streams->input, size);
    streams->input_size -= size;
    if (size)
        streams->input += size;
}

static void serve_file(Link *link, const Frame *request) {
    uint8_t reply[LINK_MAX_PAYLOAD];
    queue(link, FRAME_REPLY, reply, files_serve(&link->files, request, reply, link->max_payload));
}

// False if the frame makes no sense.
static bool dispatch(Link *link, const Frame *frame) {
    Streams *streams = &link->streams;
    switch (frame->type) {
    case FRAME_STDOUT: deliver(link, &streams->output, frame); return true;
    case FRAME_STDERR: deliver(link, &streams->errors, frame); return true;
    case FRAME_MESSAGE: deliver(link, &streams->messages, frame); return true;
    case FRAME_DATA: deliver(link, &streams->data, frame); return true;
    case FRAME_EVENT: deliver(link, &streams->events, frame); return true;
    case FRAME_DIAGNOSTIC: return !streams->report || report_diagnostic(streams->report, frame);
    case FRAME_VALUE: return !streams->report || report_value(streams->report, frame);
    case FRAME_PONG: link->pinged = false; return true;
    case FRAME_OPEN:
    case FRAME_READ:
    case FRAME_WRITE:
    case FRAME_SEEK:
    case FRAME_CLOSE:
    case FRAME_RENAME:
    case FRAME_CWD: serve_file(link, frame); return true;
    case FRAME_WANT:
        if (frame->size == 4)
            take_want(link, get_le32(frame->payload));
        return frame->size == 4;
    case FRAME_DONE:
        link->done = frame->size == 4;
        link->status = link->done ? get_le32(frame->payload) : 0;
        link->wanted = 0;
        return link->done && link->status <= UINT8_MAX;
    default: return false;
    }
}

static void take_frame(Link *link, const Frame *frame) {
    if (frame->sequence != link->next_received++ || !dispatch(link, frame))
        lose(link, damaged);
    link->uncredited += frame->size;
    if (link->uncredited >= link->wire.window / 4)
        give_credit(link);
}

static void take_welcome(Link *link, const Frame *frame) {
    if (frame->type != FRAME_WELCOME || frame->size < 12 ||
        get_le32(frame->payload + 4) != link->nonce)
        return;
    link->max_payload = MIN_OF(get_le32(frame->payload + 8), LINK_MAX_PAYLOAD);
    if (get_le32(frame->payload) != LINK_VERSION || link->max_payload < MIN_PAYLOAD)
        lose(link, "the board has another version of the firmware; `rvbox flash` updates it");
    link->attached = true;
    link->next_received = 1;
    // A board with large frames has USB, which loses nothing, and needs a window that holds two.
    if (link->wire.window < 2 * link->max_payload && link->max_payload >= LARGE_PAYLOAD) {
        link->uncredited = 2 * link->max_payload - link->wire.window;
        give_credit(link);
    }
}

// Until WELCOME, anything may come: a boot loader's chatter, a prompt, an earlier run's frames.
static void take_bytes(Link *link, const uint8_t *bytes, const uint8_t *end) {
    while (bytes < end && !link->error) {
        Frame frame;
        FrameResult result = frame_read(&link->reader, &bytes, end, &frame);
        if (result == FRAME_COMPLETE)
            (link->attached ? take_frame : take_welcome)(link, &frame);
        else if (result != FRAME_PENDING && link->attached)
            lose(link, damaged);
    }
}

static void receive(Link *link) {
    uint8_t bytes[1 << 16];
    ssize_t count = read(link->wire.from_board, bytes, sizeof bytes);
    if (count > 0) {
        take_bytes(link, bytes, bytes + count);
        link->quiet_since = now();
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        lose_wire(link);
    }
}

// Moves bytes once in each direction, waiting no later than `until`.
static void pump(Link *link, int64_t until) {
    transmit(link);
    struct pollfd waits[] = {{link->wire.from_board, POLLIN, 0},
                             {link->wanted ? STDIN_FILENO : -1, POLLIN, 0},
                             {link->outgoing.size ? link->wire.to_board : -1, POLLOUT, 0},
                             {link->streams.on_peer ? link->streams.peer : -1, POLLIN, 0}};
    int64_t left = until - now();
    if (link->error || poll(waits, COUNT_OF(waits), MAX_OF(left, 0)) <= 0)
        return;
    if (waits[0].revents)
        receive(link);
    if (waits[1].revents && link->wanted)
        forward_stdin(link);
    if (waits[3].revents && link->streams.on_peer)
        link->streams.on_peer();
}

static void send_hello(Link *link) {
    uint8_t hello[12];
    if (getentropy(&link->nonce, sizeof link->nonce) < 0)
        die("cannot get a random number: %s", strerror(errno));
    put_le32(hello, LINK_VERSION);
    put_le32(hello + 4, link->nonce);
    put_le32(hello + 8, link->wire.window);
    link->outgoing_sent = link->outgoing.size = link->next_sent = 0;
    queue_bytes(link, (uint8_t[]){LINK_BREAK}, 1);
    queue(link, FRAME_HELLO, hello, sizeof hello);
}

bool link_attach(Link *link) {
    files_close_all(&link->files);
    link->error = NULL;
    link->attached = link->pinged = false;
    link->wanted = link->uncredited = 0;
    link->reader = (FrameReader){.buffer = link->frame, .capacity = sizeof link->frame};
    int64_t give_up = now() + patience(link), retry = 0;
    for (int wait = FIRST_HELLO_WAIT; !link->attached && !link->error; pump(link, retry)) {
        if (now() >= give_up)
            lose(link, "the board does not answer; is the rvbox firmware on it? See `rvbox flash`");
        if (now() >= retry) {
            send_hello(link);
            retry = now() + wait;
            wait = MIN_OF(2 * wait, LAST_HELLO_WAIT);
        }
    }
    return !link->error;
}

// If a frame loses its last byte, each side waits for the other for ever. So after a silence we
// send a PING, which exposes the damage. The board's time to answer counts from the PING, because
// this process may have been suspended during the silence.
static void watch_board(Link *link) {
    if (now() - link->quiet_since < (link->pinged ? patience(link) : PING_AFTER))
        return;
    if (link->pinged) {
        lose(link, "the board stopped answering");
        return;
    }
    queue(link, FRAME_PING, NULL, 0);
    link->pinged = true;
    link->quiet_since = now();
}

static void watch_time(Link *link) {
    if (link->deadline && wire_clock_ms(&link->wire) > link->deadline)
        lose(link, "the board did not finish in time");
    if (link->stop_at && !link->overran && wire_clock_ms(&link->wire) > link->stop_at) {
        link->overran = true;
        queue(link, FRAME_STOP, NULL, 0);
    }
}

static int await_done(Link *link) {
    link->done = false;
    link->quiet_since = now();
    while (!link->done && !link->error) {
        if (link_stop_wanted) {
            link_stop_wanted = false;
            queue(link, FRAME_STOP, NULL, 0);
        }
        pump(link, now() + (link->stop_at ? TIME_CHECK : PING_AFTER));
        watch_board(link);
        if (!link->done)
            watch_time(link);
    }
    return link->error ? STATUS_FAILED : (int)link->status;
}

int link_command_list(Link *link, const char *format, va_list arguments) {
    if (link->error)
        return STATUS_FAILED;
    char line[LINK_MAX_PAYLOAD + 1];
    size_t size = vsnprintf(line, sizeof line, format, arguments);
    if (size > link->max_payload) {
        char *text =
            string_of("error: an argument or name is past this board's limit of %u bytes for one "
                      "command: %.60s...\n",
                      link->max_payload, line);
        sink_write(&link->streams.messages, text, strlen(text));
        free(text);
        return STATUS_FAILED;
    }
    queue(link, FRAME_COMMAND, line, size);
    return await_done(link);
}

int link_command(Link *link, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int status = link_command_list(link, format, arguments);
    va_end(arguments);
    return status;
}

void link_close(Link *link) {
    if (link->wire.to_board && !link->wire.emulator) {
        if (link->error)
            queue_bytes(link, (uint8_t[]){LINK_BREAK}, 1);
        else
            queue(link, FRAME_BYE, NULL, 0);
        transmit(link);
    }
    wire_close(&link->wire);
    text_free(&link->outgoing);
    link->outgoing_sent = 0;
}
