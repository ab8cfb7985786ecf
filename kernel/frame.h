// Frames on the wire: START, then type, sequence, payload and CRC-32 with control bytes escaped,
// then END. Shared by the firmware and the host command.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FRAME_START = 0x1c, FRAME_END = 0x1d, FRAME_ESCAPE = 0x1e };
enum { FRAME_OVERHEAD = 6 }; // type, sequence and CRC

typedef struct Frame {
    uint8_t type, sequence;
    const uint8_t *payload;
    size_t size;
} Frame;

typedef void FrameSink(void *context, const uint8_t *bytes, size_t size);

// Sends `head` followed by the frame's payload as one payload; `head` may be empty.
void frame_send(const Frame *frame, const void *head, size_t head_size, FrameSink *sink,
                void *context);

// Give it `buffer` and `capacity`: the largest payload plus FRAME_OVERHEAD.
typedef struct FrameReader {
    uint8_t *buffer;
    size_t capacity, size;
    bool inside, escaped;
} FrameReader;

typedef enum {
    FRAME_PENDING,  // all the bytes were used
    FRAME_COMPLETE, // *frame is valid until the next call
    FRAME_DAMAGED,  // a bad CRC, a frame cut short or too long
    FRAME_STRAY,    // one byte outside any frame
} FrameResult;

// Reads from *bytes up to `end`, and stops after the first event.
FrameResult frame_read(FrameReader *reader, const uint8_t **bytes, const uint8_t *end,
                       Frame *frame);
