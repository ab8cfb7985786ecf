// Runs the guest for GDB, carries its input and output meanwhile, and says why it stopped.
#include "tools/gdb/server.h"

#include "kernel/lib/bytes.h"
#include "tools/system.h"

#include <string.h>
#include <unistd.h>

// GDB's own numbers, which are the same on every system.
enum { GDB_SIGINT = 2, GDB_SIGILL = 4, GDB_SIGTRAP = 5, GDB_SIGBUS = 10, GDB_SIGSEGV = 11 };
enum { GDB_SIGSYS = 12, GDB_SIGXCPU = 24 };

enum { CAUSE_FETCH_ACCESS = 1 };

// Where GDB is told to put a line of input. It never reaches the guest's memory.
enum { TYPED_ADDRESS = 0x1000, TYPED_BYTES = 0x1000 };

static void pass_output(const void *bytes, size_t size) {
    gdb_print(bytes, size);
    if (gdb.own_streams)
        write_all(STDOUT_FILENO, bytes, size);
}

static void pass_errors(const void *bytes, size_t size) {
    gdb_print(bytes, size);
    if (gdb.own_streams)
        write_all(STDERR_FILENO, bytes, size);
}

// The protocol's File-I/O extension: we ask GDB to read its console into the target's memory, keep
// the bytes that it then sends, and wait for its result, "F count" with ",C" after a Ctrl-C.
static void ask_for_input(void) {
    Streams *streams = &gdb.link->streams;
    if (streams->input_size != 0 || !gdb.moving)
        return;
    char request[32];
    gdb_send(request,
             snprintf(request, sizeof request, "Fread,0,%x,%x", TYPED_ADDRESS, TYPED_BYTES));
    text_clear(&gdb.typed);
    while (gdb_receive() && *gdb.reader.payload.bytes != 'F') {
        const char *packet = gdb.reader.payload.bytes;
        uint32_t address;
        Text part = {0};
        bool sound = (*packet == 'X' || *packet == 'M') &&
                     gdb_parse_write(packet + 1, *packet == 'X', &address, &part);
        text_add(&gdb.typed, part.bytes, sound ? part.size : 0);
        gdb_send(sound ? "OK" : "E01", sound ? 2 : 3);
        text_free(&part);
    }
    if (gdb.finished || string_ends_with(gdb.reader.payload.bytes, ",C"))
        link_stop_wanted = true;
    streams->input = gdb.typed.bytes;
    streams->input_size = gdb.typed.size;
}

void gdb_connect_streams(void) {
    Streams *streams = &gdb.link->streams;
    streams->output.write = pass_output;
    streams->errors.write = pass_errors;
    streams->messages.text = &gdb.messages;
    streams->peer = gdb.from_gdb;
    streams->reads_stdin = gdb.own_streams && !gdb.input;
    streams->before_input = gdb.own_streams || gdb.input ? NULL : ask_for_input;
    streams->input = gdb.input ? text_string(gdb.input) : NULL;
    streams->input_size = gdb.input ? gdb.input->size : 0;
}

static cJSON *move(const char *how) {
    gdb_forget_registers();
    gdb.moving = true;
    gdb_look_for_interrupt(); // it may have come with the packet
    gdb.link->streams.on_peer = gdb_look_for_interrupt;
    cJSON *stop = remote_query(gdb.link, "move %s", how);
    gdb.link->streams.on_peer = NULL;
    gdb.moving = false;
    link_stop_wanted = false;
    return stop;
}

static int signal_for_fault(int cause) {
    static const uint8_t signals[] = {
        [0] = GDB_SIGBUS, [2] = GDB_SIGILL,  [3] = GDB_SIGTRAP, [4] = GDB_SIGBUS,  [6] = GDB_SIGBUS,
        [8] = GDB_SIGSYS, [11] = GDB_SIGSYS, [24] = GDB_SIGSYS, [26] = GDB_SIGXCPU}; // by mcause
    bool listed = cause >= 0 && cause < (int)COUNT_OF(signals) && signals[cause];
    return listed ? signals[cause] : GDB_SIGSEGV;
}

// A stop that GDB cannot explain by itself comes with the board's own words.
static void reply_with_stop(const cJSON *stop) {
    const char *reason = json_string(stop, "reason");
    bool is_fault = !strcmp(reason, "fault"), is_limit = string_ends_with(reason, "_limit");
    if (is_fault || is_limit || !stop || option_choice("check|history_start", reason) >= 0)
        gdb_print(gdb.messages.bytes, gdb.messages.size);
    if (!strcmp(reason, "exit"))
        text_print(&gdb.reply, "W%02x", (int)json_number(stop, "exit_code") & 0xff);
    else if (is_fault)
        text_print(&gdb.reply, "T%02x", signal_for_fault((int)json_number(stop, "cause")));
    else if (is_limit || !strcmp(reason, "interrupted"))
        text_print(&gdb.reply, "T%02x", is_limit ? GDB_SIGXCPU : GDB_SIGINT);
    else if (!strcmp(reason, "watchpoint"))
        text_print(&gdb.reply, "T05%s:%x;", gdb_watch_name((uint32_t)json_number(stop, "point")),
                   (uint32_t)json_number(stop, "address"));
    else
        text_print(&gdb.reply, !strcmp(reason, "history_start") ? "T05replaylog:begin;" : "T05");
    text_clear(&gdb.last_stop);
    text_add(&gdb.last_stop, gdb.reply.bytes, gdb.reply.size);
}

// For `print f(3)`, GDB makes f return to a breakpoint on the stack, where the board finds no code.
static bool returned_to_gdb(const cJSON *stop) {
    uint32_t target = (uint32_t)json_number(stop, "fault_value");
    return json_number(stop, "cause") == CAUSE_FETCH_ACCESS && gdb_has_breakpoint(target) &&
           link_command(gdb.link, "query set pc 0x%x", target) == 0;
}

// The board stops once a watched access is done. GDB expects a RISC-V chip to stop just before it,
// and then steps over it by itself. So the access is undone, by the move in `undo`.
static void resume(const char *how, const char *undo) {
    cJSON *stop = move(how);
    if (returned_to_gdb(stop))
        json_set(stop, "reason", json_text("breakpoint"));
    if (!strcmp(json_string(stop, "reason"), "watchpoint"))
        cJSON_Delete(move(undo));
    reply_with_stop(stop);
    cJSON_Delete(stop);
}

static void go_forward(const char *how, const char *address) {
    uint32_t pc;
    if (*address && (!packet_number(&address, '\0', &pc) ||
                     link_command(gdb.link, "query set pc 0x%x", pc) != 0))
        gdb_reply_status(false);
    else
        resume(how, "backi");
}

void gdb_continue(const char *rest) {
    go_forward("continue", rest);
}

void gdb_step(const char *rest) {
    go_forward("stepi", rest);
}

// A guest has no signal handlers, so passing on the signal of its fault ends it.
static void go_with_signal(const char *how, const char *rest) {
    uint32_t number;
    cJSON *state = remote_query(gdb.link, "registers");
    if (!packet_number(&rest, '\0', &number) || number > UINT8_MAX)
        gdb_reply_status(false);
    else if (cJSON_HasObjectItem(state, "cause"))
        text_print(&gdb.reply, "X%02x", number);
    else
        resume(how, "backi");
    cJSON_Delete(state);
}

void gdb_continue_with_signal(const char *rest) {
    go_with_signal("continue", rest);
}

void gdb_step_with_signal(const char *rest) {
    go_with_signal("stepi", rest);
}

void gdb_reverse_continue(const char *rest) {
    (void)rest;
    resume("reverse", "stepi");
}

void gdb_reverse_step(const char *rest) {
    (void)rest;
    resume("backi", "stepi");
}

// ";FILE;ARGUMENT...", each in hex. Without arguments, those of the command line stay.
static bool set_arguments(const char *rest) {
    bool sound = *rest == ';';
    rest = sound ? strchr(rest + 1, ';') : NULL;
    if (rest)
        link_command(gdb.link, "args");
    for (; rest && sound; rest = strchr(rest + 1, ';')) {
        Text digits = {0}, word = {0};
        text_add(&digits, rest + 1, strcspn(rest + 1, ";"));
        sound = hex_decode(&word, digits.bytes) &&
                remote_send_word(gdb.link, "args", text_string(&word)) == 0;
        text_free(&digits);
        text_free(&word);
    }
    return sound;
}

void gdb_restart(const char *rest) {
    gdb_forget_registers();
    text_clear(&gdb.last_stop);
    gdb_connect_streams(); // the input starts again too
    if (set_arguments(rest) && link_command(gdb.link, "query reset") == 0)
        text_print(&gdb.reply, "S05");
    else
        gdb_reply_status(false);
}

// `monitor COMMAND` runs one of the prompt's commands.
void gdb_monitor(const char *rest) {
    Text line = {0};
    bool sound = hex_decode(&line, rest);
    gdb_forget_registers();
    if (sound)
        link_command(gdb.link, "%s", line.size ? line.bytes : "help");
    gdb_print(gdb.messages.bytes, gdb.messages.size);
    gdb_reply_status(sound);
    text_free(&line);
}
