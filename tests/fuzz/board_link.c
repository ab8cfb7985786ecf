// The board's end of the link against a host that says anything. A fuzzer cannot guess a CRC, so
// each line of the input becomes a frame whose type is its first byte; type 0 is raw bytes.
#include "kernel/frame.h"
#include "kernel/protocol.h"
#include "tests/fuzz/board/board.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_bytes(void *wire, const uint8_t *bytes, size_t size) {
    if (size != 0)
        fwrite(bytes, 1, size, wire);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const uint8_t hello[12] = {LINK_VERSION, [10] = 1};
    char *bytes;
    size_t count;
    FILE *wire = open_memstream(&bytes, &count);
    uint8_t sequence = 0;
    frame_send(&(Frame){FRAME_HELLO, sequence++, hello, sizeof hello}, NULL, 0, add_bytes, wire);
    for (const uint8_t *end = data + size, *stop; data + 1 < end; data = stop + (stop < end)) {
        stop = memchr(data + 1, '\n', (size_t)(end - data - 1));
        stop = stop ? stop : end;
        Frame frame = {data[0], sequence, data + 1, (size_t)(stop - data - 1)};
        sequence += frame.type != 0;
        if (frame.type == 0)
            add_bytes(wire, frame.payload, frame.size);
        else
            frame_send(&frame, NULL, 0, add_bytes, wire);
    }
    fclose(wire);
    board_play((const uint8_t *)bytes, count);
    free(bytes);
    return 0;
}
