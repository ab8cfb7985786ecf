// The timed input script and the output log. Both stay open, so that every run can use them.
#include "kernel/files.h"
#include "apps/session/session.h"
#include "apps/ui/panel/parts.h"
#include "apps/ui/shell.h"
#include "kernel/board.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"
#include "kernel/link.h"
#include "kernel/store/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct OpenFile {
    const FileSystem *system; // NULL while closed
    int16_t handle;
    bool on_host;
} OpenFile;

static OpenFile script_file, log_file;
static uint32_t logged_pins;
static bool log_failed;

static void close_file(OpenFile *file) {
    if (file->system)
        file->system->close(file->handle);
    file->system = NULL;
}

static bool open_file(OpenFile *file, const char *path, FileMode mode) {
    close_file(file);
    int32_t handle = path ? files_current()->open(path, mode) : 0;
    if (handle < 0)
        shell_fail("cannot open %s: %s", path, file_error_text(handle));
    else if (path)
        *file = (OpenFile){files_current(), (int16_t)handle, link_attached()};
    return handle >= 0;
}

// time = digits, then us (the default), ms or s
static bool parse_time(const char *word, uint64_t *us) {
    char *unit;
    *us = strtoull(word, &unit, 10);
    uint32_t scale = !*unit || !strcasecmp(unit, "us") ? 1
                     : !strcasecmp(unit, "ms")         ? 1000
                     : !strcasecmp(unit, "s")          ? 1000000
                                                       : 0;
    bool valid = word[0] >= '0' && word[0] <= '9' && scale && *us >> 40 == 0;
    *us *= scale;
    return valid && *us >> 46 == 0;
}

// line = time ("pin" N LEVEL | "button" N LEVEL | "switch" N LEVEL | "keypad" KEY). Returns NULL,
// or what was expected.
static const char *parse_line(const Parts *parts, char *line, uint64_t earliest_us,
                              Signal *signal) {
    static const char *const kinds[] = {[SIGNAL_PIN] = "pin",
                                        [SIGNAL_BUTTON] = "button",
                                        [SIGNAL_KEYPAD] = "keypad",
                                        [SIGNAL_SWITCH] = "switch"};
    uint64_t at_us;
    if (!parse_time(shell_word(&line), &at_us))
        return "a whole number of microseconds, or a time such as 20ms or 3s";
    if (at_us < earliest_us)
        return "a time no earlier than the line before";
    const char *word = shell_word(&line);
    for (SignalKind kind = 0; word && kind < COUNT_OF(kinds); kind++) {
        if (strcasecmp(word, kinds[kind]) == 0) {
            const char *expected = input_parse(parts, kind, line, signal);
            signal->at_us = at_us;
            return expected;
        }
    }
    return "switch, pin, keypad or button after the time";
}

typedef struct ScriptReader {
    Guest *guest;
    uint64_t last_us;
    uint32_t line_number;
    uint8_t length, previous;
    bool in_comment;
    char line[LIMIT_SCRIPT_LINE_BYTES + 1];
} ScriptReader;

static bool refuse_line(const ScriptReader *reader, const char *expected) {
    shell_fail("line %u of the input script: expected %s", reader->line_number, expected);
    return false;
}

static bool end_line(ScriptReader *reader) {
    Signal signal;
    if (reader->length && reader->line[reader->length - 1] == ' ')
        reader->length--;
    reader->line[reader->length] = '\0';
    if (reader->length) {
        const char *expected = parse_line(bench_parts(reader->guest->program->machine),
                                          reader->line, reader->last_us, &signal);
        if (expected)
            return refuse_line(reader, expected);
        if (!buffer_append(reader->guest->arena, &reader->guest->devices->script, &signal,
                           sizeof signal))
            return refuse_line(reader, "no more lines: the board's memory is full");
        reader->last_us = signal.at_us;
    }
    reader->line_number++;
    reader->length = 0;
    reader->in_comment = false;
    return true;
}

// Scripts are ASCII: a byte-order mark or a non-breaking space separates words, as a tab does.
static bool take_byte(ScriptReader *reader, uint8_t byte) {
    bool after_return = reader->previous == '\r';
    reader->previous = byte;
    if (byte == '\r' || byte == '\n')
        return (byte == '\n' && after_return) || end_line(reader);
    if (byte == '\0')
        return refuse_line(reader, "plain text; save the file as UTF-8, not UTF-16");
    reader->in_comment |= byte == '#';
    bool blank = byte <= ' ' || byte > '~';
    if (reader->in_comment ||
        (blank && (!reader->length || reader->line[reader->length - 1] == ' ')))
        return true;
    if (reader->length == LIMIT_SCRIPT_LINE_BYTES)
        return refuse_line(reader, "one event, such as: 20ms pin 4 1");
    reader->line[reader->length++] = blank ? ' ' : (char)byte;
    return true;
}

static bool read_script(Guest *guest) {
    const FileSystem *files = script_file.system;
    ScriptReader reader = {.guest = guest, .line_number = 1};
    uint8_t bytes[LIMIT_SCRIPT_READ_BYTES];
    int32_t count = files->seek(script_file.handle, 0, 0);
    while (count >= 0 && (count = files->read(script_file.handle, bytes, sizeof bytes)) > 0)
        for (int32_t i = 0; i < count; i++)
            if (!take_byte(&reader, bytes[i]))
                return false;
    if (count < 0)
        shell_fail("cannot read the input script: %s", file_error_text(count));
    return count == 0 && end_line(&reader);
}

// A script stands in for the board's own inputs.
static bool note_live_inputs(Guest *guest) {
    guest->csr.live_inputs = (console_is_terminal() ? LIVE_PERSON : 0) |
                             (board.safe_pins ? BOARD_HAS_PINS : 0) |
                             (board.safe_pins && !script_file.system ? LIVE_PINS : 0);
    return true;
}

// A guest of another process has no script and no log.
static void adopt(Guest *guest) {
    clock_choose(guest);
    note_live_inputs(guest);
}

static bool attach_script(Guest *guest) {
    if (guest->devices)
        guest->devices->script.size = bench_of(guest)->script_position = 0;
    return !script_file.system || (panel_need_devices(guest) && read_script(guest));
}

static bool attach_log(Guest *guest) {
    if (!log_file.system && !events_are_wanted())
        return true;
    if (!panel_need_devices(guest))
        return false;
    Devices *devices = guest->devices;
    logged_pins = devices->bench.pins.outputs & devices->bench.pins.driven;
    if (!devices->log && !(devices->log = arena_alloc(guest->arena, sizeof(SignalLog))))
        shell_fail("there is no memory left for the output log");
    return devices->log;
}

int script_command(const char *path) {
    Guest *guest = session_current_guest();
    bool opened = open_file(&script_file, path, FILE_SOURCE);
    if (guest && !attach_script(guest)) {
        close_file(&script_file);
        attach_script(guest);
        return STATUS_FAILED;
    }
    return opened ? 0 : STATUS_FAILED;
}

int log_command(const char *path) {
    Guest *guest = session_current_guest();
    return open_file(&log_file, path, FILE_OUTPUT) && (!guest || attach_log(guest)) ? 0
                                                                                    : STATUS_FAILED;
}

typedef struct LogWriter {
    size_t size;
    char text[LIMIT_LOG_WRITE_BYTES];
} LogWriter;

static void flush_log(LogWriter *writer) {
    if (log_file.system && writer->size &&
        log_file.system->write(log_file.handle, writer->text, writer->size) != (int)writer->size) {
        close_file(&log_file);
        log_failed = true;
    }
    writer->size = 0;
}

static void log_line(LogWriter *writer, const char *format, uint64_t at_us, uint32_t first,
                     uint32_t second) {
    enum { LONGEST_LINE = 40 };
    if (sizeof writer->text - writer->size < LONGEST_LINE)
        flush_log(writer);
    writer->size += (size_t)snprintf(writer->text + writer->size, LONGEST_LINE, format,
                                     (unsigned long long)at_us, first, second);
}

static void log_signal(LogWriter *writer, const Signal *signal) {
    if (signal->kind == SIGNAL_NOTE || signal->kind == SIGNAL_LEVELS)
        return;
    if (signal->kind != SIGNAL_DRIVEN) {
        const char *digits = signal->index ? "%llu digits4 0x%04x\n" : "%llu digits 0x%04x\n";
        log_line(writer, signal->kind == SIGNAL_LEDS ? "%llu leds 0x%02x\n" : digits, signal->at_us,
                 signal->value, 0);
        return;
    }
    for (uint32_t changed = signal->value ^ logged_pins; changed; changed &= changed - 1) {
        unsigned pin = (unsigned)__builtin_ctz(changed);
        log_line(writer, "%llu pin %u %u\n", signal->at_us, pin, signal->value >> pin & 1);
    }
    logged_pins = signal->value;
}

static void drain_log(Guest *guest) {
    SignalLog *log = guest->devices ? guest->devices->log : NULL;
    if (!log)
        return;
    events_send_signals(guest, log);
    LogWriter writer;
    writer.size = 0;
    for (uint32_t i = 0; log_file.system && i < log->count; i++)
        log_signal(&writer, &log->signals[i]);
    flush_log(&writer);
    log->count = 0;
}

static int finish_log(Guest *guest) {
    drain_log(guest);
    bool on_board = log_file.system && !log_file.on_host;
    bool failed = log_failed || (on_board && store_sync(log_file.handle) < 0);
    log_failed = false;
    return failed ? shell_fail("the output log could not be written, and is incomplete") : 0;
}

// When the host has left there is nobody to close its files.
static void forget_file(OpenFile *file) {
    if (!file->on_host)
        close_file(file);
    file->system = NULL;
}

static void close_files(void) {
    forget_file(&script_file);
    forget_file(&log_file);
}

static bool prepare(Guest *guest) {
    bool has_log = guest->devices && guest->devices->log;
    return note_live_inputs(guest) && (has_log || attach_log(guest));
}

static bool attach_files(Guest *guest) {
    return note_live_inputs(guest) && attach_script(guest) && attach_log(guest);
}

const Tool tool_pin_files = {.defaults = close_files,
                             .start = attach_files,
                             .adopt = adopt,
                             .prepare = prepare,
                             .tick = drain_log,
                             .stopped = finish_log};
