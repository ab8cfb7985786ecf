// GDB's server against a debugger that says anything. A fuzzer cannot guess a checksum, so each
// line of the input becomes a packet; one that starts with a space is sent raw. The board is gone,
// so every query fails, and each packet gets a server of its own.
#include "tools/gdb/server.h"

#include <assert.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void serve(const Text *wire) {
    static Link link;
    static int nowhere;
    if (!nowhere)
        nowhere = open("/dev/null", O_RDWR);
    int from_gdb = memfd_create("gdb", 0);
    ssize_t written = pwrite(from_gdb, text_string(wire), wire->size, 0);
    assert(written == (ssize_t)wire->size);
    link = (Link){.wire = {nowhere, nowhere, .window = 256}, .attached = true, .max_payload = 160};
    gdb = (GdbServer){&link, from_gdb, nowhere, .elf = &(Text){"\177ELF", 4, 0}};
    gdb_serve();
    text_free(&link.outgoing);
    close(from_gdb);
}

static void check_round_trip(const Text *wire, const uint8_t *payload, size_t size) {
    PacketReader reader = {0};
    for (size_t i = 0; i < wire->size; i++)
        assert((packet_read(&reader, wire->bytes[i]) == PACKET_COMPLETE) == (i + 1 == wire->size));
    assert(reader.payload.size == size && !memcmp(text_string(&reader.payload), payload, size));
    text_free(&reader.payload);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (const uint8_t *end = data + size, *stop; data < end; data = stop + 1) {
        stop = memchr(data, '\n', end - data);
        stop = stop ? stop : end;
        Text wire = {0};
        if (*data == ' ' || stop - data > PACKET_MAX_BYTES) {
            text_add(&wire, data, stop - data);
        } else {
            packet_write(&wire, data, stop - data);
            check_round_trip(&wire, data, stop - data);
        }
        serve(&wire);
        text_free(&wire);
    }
    return 0;
}
