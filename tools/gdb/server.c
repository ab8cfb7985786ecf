// The table of the packets that GDB may send, and the answers that need no guest.
#include "tools/gdb/server.h"

#include "kernel/lib/bytes.h"

#include <stdlib.h>
#include <string.h>

#define ELF_NAME "/program.elf" // the one file that GDB can open here

enum { ELF_HANDLE = 3, STAT_BYTES = 64, STAT_MODE_AT = 8, STAT_SIZE_AT = 32 };

GdbServer gdb;

static void say_why_stopped(const char *rest) {
    (void)rest;
    text_print(&gdb.reply, "%s", gdb.last_stop.size ? gdb.last_stop.bytes : "S05");
}

static void list_features(const char *rest) {
    (void)rest;
    text_print(&gdb.reply,
               "PacketSize=%x;QStartNoAckMode+;qXfer:features:read+;qXfer:exec-file:read+;"
               "ReverseStep+;ReverseContinue+",
               PACKET_MAX_BYTES);
}

static void drop_acks(const char *rest) {
    (void)rest;
    gdb.without_acks = true;
    gdb_reply_status(true);
}

// In extended mode the server outlives the program, so that `run` can start it again.
static void extend(const char *rest) {
    (void)rest;
    gdb.extended = true;
    gdb_reply_status(true);
}

static void let_go(const char *rest) {
    (void)rest;
    gdb.finished = !gdb.extended;
    gdb_reply_status(true);
}

// Cuts a range down to what the whole has and a packet can hold. True if it reaches the end.
static bool clip(const Text *whole, uint32_t *offset, uint32_t *length) {
    *offset = MIN_OF(*offset, whole->size);
    *length = MIN_OF(MIN_OF(*length, PACKET_MAX_BYTES / 2 - 16), whole->size - *offset);
    return *offset + *length == whole->size;
}

// "ANNEX:OFFSET,LENGTH". The reply starts with l if it is the last part, and otherwise with m.
static void reply_with_part(const char *rest, const Text *whole) {
    uint32_t offset, length;
    const char *colon = strchr(rest, ':');
    rest = colon ? colon + 1 : "";
    if (!packet_number(&rest, ',', &offset) || !packet_number(&rest, '\0', &length)) {
        gdb_reply_status(false);
        return;
    }
    text_add(&gdb.reply, clip(whole, &offset, &length) ? "l" : "m", 1);
    text_add(&gdb.reply, text_string(whole) + offset, length);
}

static void read_features(const char *rest) {
    static Text xml;
    if (!xml.size)
        gdb_describe_target(&xml);
    reply_with_part(string_starts_with(rest, "target.xml:") ? rest : "", &xml);
}

static void name_program(const char *rest) {
    reply_with_part(rest, &(Text){ELF_NAME, sizeof ELF_NAME - 1, 0});
}

// "NAME,FLAGS,MODE". An error is "F-1," and the protocol's errno.
static void open_file(const char *rest) {
    Text name = {0};
    hex_decode(&name, rest);
    if (!strcmp(text_string(&name), ELF_NAME))
        text_print(&gdb.reply, "F%x", ELF_HANDLE);
    else
        text_print(&gdb.reply, "F-1,2");
    text_free(&name);
}

// "HANDLE,LENGTH,OFFSET"
static void read_file_part(const char *rest) {
    uint32_t handle, length, offset;
    if (!packet_number(&rest, ',', &handle) || !packet_number(&rest, ',', &length) ||
        !packet_number(&rest, '\0', &offset) || handle != ELF_HANDLE) {
        text_print(&gdb.reply, "F-1,9");
        return;
    }
    clip(gdb.elf, &offset, &length);
    text_print(&gdb.reply, "F%x;", length);
    text_add(&gdb.reply, text_string(gdb.elf) + offset, length);
}

// The protocol's struct stat is big-endian. GDB needs only the mode and the size.
static void describe_file(const char *rest) {
    (void)rest;
    uint8_t status[STAT_BYTES] = {0};
    put_le32(status + STAT_MODE_AT, __builtin_bswap32(0100444));
    put_le32(status + STAT_SIZE_AT, __builtin_bswap32(gdb.elf->size));
    text_print(&gdb.reply, "F%x;", STAT_BYTES);
    text_add(&gdb.reply, status, sizeof status);
}

// A packet takes the first row that it starts with. The row has a handler, or a constant reply.
static const struct {
    const char *name;
    void (*handle)(const char *rest);
    const char *reply;
} packets[] = {
    {"?", say_why_stopped, NULL},
    {"g", gdb_read_registers, NULL},
    {"G", gdb_write_registers, NULL},
    {"p", gdb_read_register, NULL},
    {"P", gdb_write_register, NULL},
    {"m", gdb_read_memory, NULL},
    {"M", gdb_write_hex, NULL},
    {"X", gdb_write_binary, NULL},
    {"Z", gdb_insert_point, NULL},
    {"z", gdb_remove_point, NULL},
    {"c", gdb_continue, NULL},
    {"s", gdb_step, NULL},
    {"C", gdb_continue_with_signal, NULL},
    {"S", gdb_step_with_signal, NULL},
    {"bc", gdb_reverse_continue, NULL},
    {"bs", gdb_reverse_step, NULL},
    {"vRun", gdb_restart, NULL},
    {"qRcmd,", gdb_monitor, NULL},
    {"!", extend, NULL},
    {"D", let_go, NULL},
    {"vKill", let_go, NULL},
    {"qSupported", list_features, NULL},
    {"QStartNoAckMode", drop_acks, NULL},
    {"qXfer:features:read:", read_features, NULL},
    {"qXfer:exec-file:read:", name_program, NULL},
    {"vFile:open:", open_file, NULL},
    {"vFile:pread:", read_file_part, NULL},
    {"vFile:fstat:", describe_file, NULL},
    {"vFile:close:", NULL, "F0"},
    {"vFile:setfs:", NULL, "F0"},
    {"qAttached", NULL, "0"}, // we made the process, so GDB kills it when it quits
    {"H", NULL, "OK"},        // there is one thread, and it is alive
    {"T", NULL, "OK"},
};

// A packet that is not known gets an empty reply. `k` alone gets none.
static void answer(const char *packet) {
    size_t row = 0;
    while (row < COUNT_OF(packets) && !string_starts_with(packet, packets[row].name))
        row++;
    text_clear(&gdb.reply);
    text_clear(&gdb.messages);
    if (!strcmp(packet, "k")) {
        gdb.finished = !gdb.extended;
        return;
    }
    if (row < COUNT_OF(packets) && packets[row].handle)
        packets[row].handle(packet + strlen(packets[row].name));
    else if (row < COUNT_OF(packets))
        text_print(&gdb.reply, "%s", packets[row].reply);
    if (!gdb.link->error)
        gdb_send(gdb.reply.bytes, gdb.reply.size);
}

void gdb_serve(void) {
    gdb_connect_streams();
    while (!gdb.link->error && gdb_receive())
        answer(gdb.reader.payload.bytes);
    gdb_forget_registers();
    Text *texts[] = {&gdb.reader.payload, &gdb.unread,   &gdb.reply, &gdb.sent,
                     &gdb.last_stop,      &gdb.messages, &gdb.typed};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
    free(gdb.points);
}
