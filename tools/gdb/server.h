// GDB's remote protocol, translated to the board's queries. The debugger itself stays on the board.
#pragma once

#include "tools/gdb/packet.h"
#include "tools/link/link.h"
#include "tools/link/report.h"
#include "tools/remote.h"

// A breakpoint or watchpoint as GDB named it. A long watchpoint takes several of the board's.
typedef struct GdbPoint {
    uint32_t type, address, length;
    uint32_t number; // the board's
} GdbPoint;

typedef struct GdbServer {
    Link *link;
    int from_gdb, to_gdb;
    const Text *elf;   // the program, for a GDB that has no file of its own
    const Text *input; // all of the guest's standard input, or NULL
    bool own_streams;  // the guest has our standard input and output, which GDB is not using

    // The rest is private to tools/gdb.
    PacketReader reader;
    Text unread, reply, sent, last_stop;
    Text messages; // what the board has said since the last packet
    Text typed;    // input for the guest, from GDB's console
    size_t unread_start;
    bool without_acks, extended, finished, moving;
    cJSON *registers; // the answer to `query registers`, or NULL if it may have changed
    GdbPoint *points;
    size_t point_count;
} GdbServer;

// There is one, because the link's callbacks carry no pointer.
extern GdbServer gdb;

// Answers GDB until it leaves, or the link is lost.
void gdb_serve(void);

// For the files of tools/gdb. A handler gets what follows its packet's name, and writes gdb.reply.

// connection.c
void gdb_send(const char *payload, size_t size);
void gdb_print(const void *bytes, size_t size); // on GDB's console
bool gdb_receive(void); // waits for a packet, which is then in gdb.reader; false once GDB has gone
void gdb_look_for_interrupt(void);
void gdb_reply_status(bool succeeded);

// registers.c
void gdb_describe_target(Text *xml);
void gdb_forget_registers(void);
void gdb_read_registers(const char *rest);
void gdb_write_registers(const char *rest);
void gdb_read_register(const char *rest);
void gdb_write_register(const char *rest);

// memory.c
void gdb_read_memory(const char *rest);
void gdb_write_hex(const char *rest);
void gdb_write_binary(const char *rest);
void gdb_insert_point(const char *rest);
void gdb_remove_point(const char *rest);
bool gdb_has_breakpoint(uint32_t address);
const char *gdb_watch_name(uint32_t number); // of the board's point, for a stop reply

// Reads "ADDRESS,LENGTH:BYTES", the rest of the M or X packet that is in gdb.reader.
bool gdb_parse_write(const char *rest, bool binary, uint32_t *address, Text *bytes);

// resume.c
void gdb_connect_streams(void);
void gdb_continue(const char *rest);
void gdb_step(const char *rest);
void gdb_continue_with_signal(const char *rest);
void gdb_step_with_signal(const char *rest);
void gdb_reverse_continue(const char *rest);
void gdb_reverse_step(const char *rest);
void gdb_restart(const char *rest);
void gdb_monitor(const char *rest);
