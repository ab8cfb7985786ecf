// GDB's packets that take an address: memory, breakpoints and watchpoints.
#include "tools/gdb/server.h"

#include "kernel/lib/bytes.h"
#include "tools/guest.h"

#include <string.h>

enum { Z_SOFTWARE, Z_HARDWARE, Z_WRITE, Z_READ, Z_ACCESS };

void gdb_read_memory(const char *rest) {
    uint32_t address, length;
    Text bytes = {0};
    if (packet_number(&rest, ',', &address) && packet_number(&rest, '\0', &length))
        guest_get_memory(gdb.link, address, MIN_OF(length, PACKET_MAX_BYTES / 2), &bytes);
    hex_encode(&gdb.reply, bytes.bytes, bytes.size);
    if (bytes.size == 0)
        gdb_reply_status(false);
    text_free(&bytes);
}

bool gdb_parse_write(const char *rest, bool binary, uint32_t *address, Text *bytes) {
    const Text *packet = &gdb.reader.payload;
    uint32_t length;
    if (!packet_number(&rest, ',', address) || !packet_number(&rest, ':', &length))
        return false;
    if (binary)
        text_add(bytes, rest, packet->bytes + packet->size - rest);
    return (binary || hex_decode(bytes, rest)) && bytes->size == length;
}

static void write_memory(const char *rest, bool binary) {
    uint32_t address;
    Text bytes = {0};
    gdb_reply_status(gdb_parse_write(rest, binary, &address, &bytes) &&
                     guest_write(gdb.link, "query write", address, &bytes));
    text_free(&bytes);
}

void gdb_write_hex(const char *rest) {
    write_memory(rest, false);
}

void gdb_write_binary(const char *rest) {
    write_memory(rest, true);
}

// "TYPE,ADDRESS,LENGTH"
static bool parse_point(const char *rest, GdbPoint *point) {
    return packet_number(&rest, ',', &point->type) && packet_number(&rest, ',', &point->address) &&
           packet_number(&rest, '\0', &point->length);
}

static bool is_same(const GdbPoint *a, const GdbPoint *b) {
    return a->type == b->type && a->address == b->address && a->length == b->length;
}

// The board has one point for a place, however many of GDB's lie there.
static bool is_in_use(uint32_t number) {
    for (size_t i = 0; i < gdb.point_count; i++)
        if (gdb.points[i].number == number)
            return true;
    return false;
}

static void remove_point(const GdbPoint *point) {
    for (size_t i = gdb.point_count; i-- > 0;) {
        if (!is_same(&gdb.points[i], point))
            continue;
        uint32_t number = gdb.points[i].number;
        gdb.points[i] = gdb.points[--gdb.point_count];
        if (!is_in_use(number))
            link_command(gdb.link, "delete %u", number);
    }
}

static bool remember(GdbPoint point, cJSON *answer) {
    point.number = (uint32_t)json_number(answer, "number");
    cJSON_Delete(answer);
    if (point.number)
        *ARRAY_ADD(gdb.points, gdb.point_count) = point;
    return point.number;
}

// The board watches 1, 2, 4 or 8 bytes at a time.
static bool insert_watchpoint(const GdbPoint *point) {
    static const char *const triggers[] = {[Z_WRITE] = "change", "read", "access"};
    for (uint32_t done = 0, size = 8; done < point->length; done += size) {
        while (size > point->length - done)
            size /= 2;
        if (!remember(*point, remote_query(gdb.link, "watch 0x%x %u %s", point->address + done,
                                           size, triggers[point->type])))
            return false;
    }
    return true;
}

void gdb_insert_point(const char *rest) {
    GdbPoint point;
    if (!parse_point(rest, &point)) {
        gdb_reply_status(false);
        return;
    }
    if (point.type > Z_ACCESS)
        return; // an empty reply says that the kind is not supported
    remove_point(&point);
    bool inserted = point.type >= Z_WRITE
                        ? insert_watchpoint(&point)
                        : remember(point, remote_query(gdb.link, "break 0x%x", point.address));
    if (!inserted)
        remove_point(&point);
    gdb_reply_status(inserted);
}

void gdb_remove_point(const char *rest) {
    GdbPoint point;
    bool sound = parse_point(rest, &point);
    if (sound)
        remove_point(&point);
    gdb_reply_status(sound);
}

const char *gdb_watch_name(uint32_t number) {
    static const char *const names[] = {[Z_WRITE] = "watch", "rwatch", "awatch"};
    for (size_t i = 0; i < gdb.point_count; i++)
        if (gdb.points[i].number == number && gdb.points[i].type >= Z_WRITE)
            return names[gdb.points[i].type];
    return names[Z_WRITE];
}

bool gdb_has_breakpoint(uint32_t address) {
    for (size_t i = 0; i < gdb.point_count; i++)
        if (gdb.points[i].address == address && gdb.points[i].type < Z_WRITE)
            return true;
    return false;
}
