// The board's end of the link: attaching, sequence numbers, credit, and the host's input.
//
// Frames are read only when something polls, never by interrupt, so one buffer serves them all.
// Long work must therefore call link_poll now and then, or the host's PING goes unanswered.
#include "kernel/link.h"

#include "kernel/board.h"
#include "kernel/cpu.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"
#include "kernel/receive.h"
#include "kernel/transmit.h"

#include <string.h>

enum { QUIET_US = 100000, HELLO_US = 500000, HELLO_SIZE = 12 };

static uint8_t frame_buffer[LIMIT_FRAME_PAYLOAD + FRAME_OVERHEAD];
static FrameReader reader;
static char aside[LIMIT_ASIDE_BYTES];
static int32_t credit;            // payload bytes that the host has room for
static uint8_t next_in, next_out; // sequence numbers
static bool attached, stopped, dropped_input;

// Standard input that has come and has not been read.
static struct {
    uint8_t bytes[LIMIT_INPUT_FRAME_BYTES];
    uint16_t start, end;
    bool wanted, ended;
} input;

bool link_attached(void) {
    return attached;
}

static void detach(void) {
    attached = false;
    aside[0] = '\0';
    stopped = true;
}

static void sink(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    transmit_bytes(bytes, size);
}

static void send_now(FrameType type, const void *head, size_t head_size, const void *body,
                     size_t size) {
    frame_send(&(Frame){type, next_out++, body, size}, head, head_size, sink, NULL);
    credit -= (int32_t)(head_size + size);
}

// Ctrl-C ends the link, as well as the command.
static bool take_break(void) {
    bool dropped = false;
    if (!receive_take_break(&dropped))
        return false;
    dropped_input |= dropped && !attached;
    detach();
    return true;
}

// Drops input until the line has been quiet for a while. The rest of a damaged frame may be part of
// a file, and the prompt would take its lines as commands.
static void discard_until_quiet(void) {
    for (uint64_t quiet_at = timer_now_us() + QUIET_US; timer_now_us() < quiet_at;) {
        const uint8_t *bytes;
        size_t count = receive_peek(&bytes);
        if (count != 0) {
            receive_skip(count);
            quiet_at = timer_now_us() + QUIET_US;
        } else if (take_break()) {
            return;
        }
        receive_wait(0, quiet_at);
    }
}

static void give_up(void) {
    send_now(FRAME_BROKEN, NULL, 0, NULL, 0);
    transmit_flush();
    detach();
    discard_until_quiet();
}

static FrameResult read_frame(Frame *frame) {
    FrameResult result = FRAME_PENDING;
    const uint8_t *start;
    for (size_t count; result == FRAME_PENDING && (count = receive_peek(&start)) != 0;) {
        const uint8_t *next = start;
        result = frame_read(&reader, &next, start + count, frame);
        receive_skip((size_t)(next - start));
    }
    return result;
}

static bool take_input(const Frame *frame) {
    size_t unread = input.end - input.start;
    if (frame->size > sizeof input.bytes - unread)
        return false;
    memmove(input.bytes, input.bytes + input.start, unread);
    memcpy(input.bytes + unread, frame->payload, frame->size);
    input.start = 0;
    input.end = (uint16_t)(unread + frame->size);
    input.ended = frame->size == 0;
    input.wanted = false;
    return true;
}

static bool take_aside(const Frame *frame) {
    if (frame->size >= sizeof aside)
        return false;
    memcpy(aside, frame->payload, frame->size);
    aside[frame->size] = '\0';
    return true;
}

char *link_aside(void) {
    return aside;
}

// False for a frame that the host had no business sending now.
static bool handle_unasked(const Frame *frame) {
    switch (frame->type) {
    case FRAME_INPUT: return take_input(frame);
    case FRAME_ASIDE: return take_aside(frame);
    case FRAME_STOP: stopped = true; return true;
    case FRAME_BYE: detach(); return true;
    case FRAME_PING:
        send_now(FRAME_PONG, NULL, 0, NULL, 0);
        transmit_flush();
        return true;
    case FRAME_CREDIT:
        if (frame->size != 4)
            return false;
        credit = (int32_t)((uint32_t)credit + get_le32(frame->payload));
        return true;
    default: return false;
    }
}

// Handles what has arrived, up to a frame of the awaited type.
static bool poll_for(int awaited, Frame *frame) {
    while (!take_break() && attached) {
        FrameResult result = read_frame(frame);
        if (result == FRAME_PENDING)
            break;
        bool sound = result == FRAME_COMPLETE && frame->sequence == next_in++;
        if (sound && frame->type == awaited)
            return true;
        if (!sound || !handle_unasked(frame))
            give_up();
    }
    return false;
}

void link_poll(void) {
    Frame frame;
    poll_for(-1, &frame);
}

static void wait_for_host(void) {
    transmit_flush();
    receive_wait(0, UINT64_MAX);
}

bool link_await(FrameType type, Frame *frame) {
    while (!poll_for((int)type, frame) && attached)
        wait_for_host();
    return attached;
}

bool link_stopped(void) {
    return stopped;
}

bool link_clear_stop(void) {
    bool dropped = dropped_input;
    stopped = dropped_input = false;
    return dropped;
}

void link_send(FrameType type, const void *head, size_t head_size, const void *body, size_t size) {
    while (attached && credit <= 0) {
        wait_for_host();
        link_poll();
    }
    if (attached)
        send_now(type, head, head_size, body, size);
}

void link_stream(FrameType type, const void *bytes, size_t size) {
    for (size_t sent = 0; sent < size; sent += LIMIT_FRAME_PAYLOAD)
        link_send(type, NULL, 0, (const uint8_t *)bytes + sent,
                  MIN_OF(size - sent, LIMIT_FRAME_PAYLOAD));
}

static void send_number(FrameType type, uint32_t number) {
    uint8_t payload[4];
    put_le32(payload, number);
    link_send(type, payload, sizeof payload, NULL, 0);
}

void link_done(int status) {
    send_number(FRAME_DONE, (uint32_t)status);
}

void link_forget_input(void) {
    input.start = input.end = 0;
    input.ended = false;
}

void link_begin_command(void) {
    aside[0] = '\0';
    input.wanted = input.ended = false;
}

bool link_has_input(void) {
    return input.start < input.end || input.ended;
}

void link_want_input(void) {
    if (!link_has_input() && !input.wanted) {
        input.wanted = true;
        send_number(FRAME_WANT, sizeof input.bytes);
    }
}

int link_input(uint8_t *bytes, size_t size) {
    link_want_input();
    size_t count = MIN_OF(size, (size_t)(input.end - input.start));
    memcpy(bytes, input.bytes + input.start, count);
    input.start += count;
    return count == 0 && input.ended ? -1 : (int)count;
}

static void welcome(const Frame *hello) {
    uint8_t head[12];
    put_le32(head, LINK_VERSION);
    memcpy(head + 4, hello->payload + 4, 4);
    put_le32(head + 8, LIMIT_FRAME_PAYLOAD);
    credit = (int32_t)get_le32(hello->payload + 8);
    next_in = 1;
    next_out = 0;
    attached = true;
    send_now(FRAME_WELCOME, head, sizeof head, board.name, strlen(board.name));
}

bool link_accept(void) {
    reader = (FrameReader){frame_buffer, sizeof frame_buffer, .inside = true};
    Frame frame;
    FrameResult result;
    uint64_t deadline = timer_now_us() + HELLO_US;
    while ((result = read_frame(&frame)) == FRAME_PENDING) {
        if (take_break() || timer_now_us() >= deadline)
            return false;
        receive_wait(0, deadline);
    }
    if (result != FRAME_COMPLETE)
        discard_until_quiet();
    else if (frame.type == FRAME_HELLO && frame.size >= HELLO_SIZE)
        welcome(&frame);
    return attached;
}
