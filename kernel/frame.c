// Wraps payloads in frames and finds frames in a stream of bytes; frame.h gives the format.
#include "kernel/frame.h"

#include "kernel/lib/bytes.h"
#include "kernel/lib/scan.h"

#include <string.h>

enum { ESCAPE_FLIP = 0x40, CRC_SIZE = 4 };

// Ctrl-C, XON, XOFF and the three framing bytes never appear inside a frame.
static bool is_reserved(uint8_t byte) {
    const uint32_t reserved = 1u << 0x03 | 1u << 0x11 | 1u << 0x13 | 1u << FRAME_START |
                              1u << FRAME_END | 1u << FRAME_ESCAPE;
    return byte < 32 && reserved >> byte & 1;
}

// Between them these hold every reserved byte, and only 0x01 and 0x1f besides.
static const ByteClass flow_bytes = {0x01, 0x12}, framing_bytes = {FRAME_START, 0x03};

static void send_escaped(const uint8_t *bytes, size_t size, FrameSink *sink, void *context) {
    if (size == 0)
        return;
    const uint8_t *end = bytes + size;
    for (const uint8_t *next = bytes; (next = scan_for(next, end, flow_bytes, framing_bytes)) < end;
         next++) {
        if (!is_reserved(*next))
            continue;
        sink(context, bytes, (size_t)(next - bytes));
        sink(context, (uint8_t[]){FRAME_ESCAPE, *next ^ ESCAPE_FLIP}, 2);
        bytes = next + 1;
    }
    if (bytes < end)
        sink(context, bytes, (size_t)(end - bytes));
}

void frame_send(const Frame *frame, const void *head, size_t head_size, FrameSink *sink,
                void *context) {
    const uint8_t header[] = {frame->type, frame->sequence};
    uint8_t trailer[CRC_SIZE];
    uint32_t crc = crc32_update(crc32_update(0, header, sizeof header), head, head_size);
    put_le32(trailer, crc32_update(crc, frame->payload, frame->size));

    sink(context, (uint8_t[]){FRAME_START}, 1);
    send_escaped(header, sizeof header, sink, context);
    send_escaped(head, head_size, sink, context);
    send_escaped(frame->payload, frame->size, sink, context);
    send_escaped(trailer, sizeof trailer, sink, context);
    sink(context, (uint8_t[]){FRAME_END}, 1);
}

static FrameResult finish(const FrameReader *reader, Frame *frame) {
    if (reader->size < FRAME_OVERHEAD || reader->escaped)
        return FRAME_DAMAGED;
    size_t checked = reader->size - CRC_SIZE;
    if (crc32_update(0, reader->buffer, checked) != get_le32(reader->buffer + checked))
        return FRAME_DAMAGED;
    *frame = (Frame){reader->buffer[0], reader->buffer[1], reader->buffer + 2,
                     reader->size - FRAME_OVERHEAD};
    return FRAME_COMPLETE;
}

// Copies the bytes before the next that may be special, which is nearly all of them.
static const uint8_t *copy_plain(FrameReader *reader, const uint8_t *next, const uint8_t *end) {
    const uint8_t *stop = next + MIN_OF((size_t)(end - next), reader->capacity - reader->size);
    stop = scan_for(next, stop, framing_bytes, framing_bytes);
    memcpy(reader->buffer + reader->size, next, (size_t)(stop - next));
    reader->size += (size_t)(stop - next);
    return stop;
}

static FrameResult read_byte(FrameReader *reader, uint8_t byte, Frame *frame) {
    if (byte == FRAME_START) {
        bool cut_short = reader->inside;
        reader->inside = true;
        reader->escaped = false;
        reader->size = 0;
        return cut_short ? FRAME_DAMAGED : FRAME_PENDING;
    }
    if (!reader->inside)
        return FRAME_STRAY;
    if (byte == FRAME_END || reader->size == reader->capacity) {
        reader->inside = false;
        return byte == FRAME_END ? finish(reader, frame) : FRAME_DAMAGED;
    }
    if (byte != FRAME_ESCAPE)
        reader->buffer[reader->size++] = reader->escaped ? byte ^ ESCAPE_FLIP : byte;
    reader->escaped = byte == FRAME_ESCAPE;
    return FRAME_PENDING;
}

FrameResult frame_read(FrameReader *reader, const uint8_t **bytes, const uint8_t *end,
                       Frame *frame) {
    FrameResult result = FRAME_PENDING;
    while (result == FRAME_PENDING && *bytes < end) {
        if (reader->inside && !reader->escaped)
            *bytes = copy_plain(reader, *bytes, end);
        if (*bytes < end)
            result = read_byte(reader, *(*bytes)++, frame);
    }
    return result;
}
