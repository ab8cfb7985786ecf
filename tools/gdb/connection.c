// Exchanges packets with GDB, with the acknowledgements that each side owes the other.
#include "tools/gdb/server.h"

#include "kernel/lib/bytes.h"
#include "tools/system.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void send_raw(const char *bytes, size_t size) {
    gdb.finished |= !write_all(gdb.to_gdb, bytes, size);
}

void gdb_send(const char *payload, size_t size) {
    text_clear(&gdb.sent);
    packet_write(&gdb.sent, payload, size);
    send_raw(gdb.sent.bytes, gdb.sent.size);
}

void gdb_print(const void *bytes, size_t size) {
    Text packet = {0};
    for (size_t done = 0, part; done < size; done += part) {
        part = MIN_OF(size - done, PACKET_MAX_BYTES / 4);
        text_clear(&packet);
        text_add(&packet, "O", 1);
        hex_encode(&packet, (const char *)bytes + done, part);
        gdb_send(packet.bytes, packet.size);
    }
    text_free(&packet);
}

void gdb_reply_status(bool succeeded) {
    text_clear(&gdb.reply);
    text_print(&gdb.reply, "%s", succeeded ? "OK" : "E01");
}

static void read_more(void) {
    char bytes[4096];
    ssize_t count = read(gdb.from_gdb, bytes, sizeof bytes);
    gdb.finished |= count == 0 || (count < 0 && errno != EINTR);
    if (gdb.unread_start == gdb.unread.size)
        gdb.unread_start = gdb.unread.size = 0;
    text_add(&gdb.unread, bytes, MAX_OF(count, 0));
}

// Takes one byte, and answers whatever is not a whole, sound packet.
static PacketResult take_byte(void) {
    PacketResult result = packet_read(&gdb.reader, gdb.unread.bytes[gdb.unread_start++]);
    bool arrived = result == PACKET_COMPLETE || result == PACKET_TOO_LONG;
    if (!gdb.without_acks && (arrived || result == PACKET_DAMAGED))
        send_raw(arrived ? "+" : "-", 1);
    if (result == PACKET_TOO_LONG || (result == PACKET_DAMAGED && gdb.without_acks))
        gdb_send("E01", 3);
    if (result == PACKET_RESEND && !gdb.without_acks)
        send_raw(gdb.sent.bytes, gdb.sent.size);
    if (result == PACKET_INTERRUPT && gdb.moving)
        link_stop_wanted = true;
    return result;
}

bool gdb_receive(void) {
    while (!gdb.finished) {
        if (gdb.unread_start == gdb.unread.size)
            read_more();
        else if (take_byte() == PACKET_COMPLETE)
            return true;
    }
    return false;
}

// A packet that comes while the guest runs is left for afterwards.
void gdb_look_for_interrupt(void) {
    if (gdb.link->streams.on_peer)
        read_more();
    while (gdb.unread_start < gdb.unread.size && gdb.unread.bytes[gdb.unread_start] != '$')
        take_byte();
    if (gdb.finished) {
        gdb.link->streams.on_peer = NULL;
        link_stop_wanted = true;
    }
}
