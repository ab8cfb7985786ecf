// The services that several machines share, and what a machine's own services are built from.
#pragma once

#include "apps/machines/machines.h"
#include "apps/machines/services/table.h"
#include "apps/vm/fpu.h"
#include "apps/vm/memory.h"
#include "apps/vm/port.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"

Handler serve_print_int, serve_print_unsigned, serve_print_hex, serve_print_binary,
    serve_print_char, serve_print_string, serve_print_float, serve_print_double,
    serve_ripes_print_float;
Handler serve_read_int, serve_read_float, serve_read_double, serve_read_string, serve_read_char;
Handler serve_confirm, serve_ask_int, serve_ask_float, serve_ask_double, serve_ask_string,
    serve_tell, serve_tell_int, serve_tell_float, serve_tell_double, serve_tell_string;
Handler serve_open, serve_close, serve_close_with_result, serve_read, serve_write, serve_seek,
    serve_cwd, serve_stat;
Handler serve_seed, serve_random_int, serve_random_below, serve_random_float, serve_random_double;
Handler serve_sbrk, serve_brk, serve_venus_heap;
Handler serve_exit, serve_exit_with, serve_time, serve_cycles, serve_sleep, serve_note,
    serve_note_and_wait, serve_process;

static inline bool service_result(Guest *guest, uint32_t value) {
    guest->x[REG_A0] = value;
    return true;
}

static inline uint64_t *service_float(Guest *guest, unsigned reg) {
    return &guest->f[reg - REG_F0];
}

// Whether the kept input, or the list of generators, may grow by `size`. History needs both to
// repeat a run; if they cannot grow, this clears keep_input and history does without.
bool service_can_keep(Guest *guest, const Buffer *log, size_t size);

// Both fault, and return false.
bool service_refuse(Guest *guest, const char *why);
bool service_out_of_memory(Guest *guest);

// Tells the user once, after the words "service N". `text` is a constant.
void service_note(Guest *guest, const char *text);

// Puts a count in a0; or, for a FileError, what the machine's programs expect of a failure.
bool service_count_or_error(Guest *guest, int32_t result);

// Failures that only the services know, beside the port's FileErrors.
enum {
    FILE_BAD_DESCRIPTOR = -100,
    FILE_BAD_ARGUMENT = -101,
    FILE_NOT_SEEKABLE = -102,
    FILE_EXISTS = -103
};

// What a file is opened for. With none of the first two it is for reading.
enum {
    OPEN_WRITE = 1,
    OPEN_READ_WRITE = 2,
    OPEN_EMPTY = 4,
    OPEN_APPEND = 8,
    OPEN_EXISTING = 16, // to write: it is not created
    OPEN_NEW = 32,      // it must not exist
    OPEN_ONCE = 64,     // it must not be open already
};

// Opens the path that is at an address, and puts the result in a0. False after a fault.
bool files_open(Guest *guest, uint32_t address, unsigned flags);

// The same for a new name, which may be OPEN_NEW. With `to` NULL, the file is removed.
bool files_rename(Guest *guest, uint32_t from, const uint32_t *to, unsigned flags);

// These give a FileError if they fail.
int32_t files_seek(Guest *guest, uint32_t descriptor, int32_t offset, uint32_t whence);
int32_t files_failed(const Guest *guest, uint32_t descriptor); // 1 after an error, else 0
int32_t files_at_end(const Guest *guest, uint32_t descriptor); // 1 after a read that met the end

// Moves the break up by `size` bytes. Gives the old break, or 0 if the heap is full.
uint32_t service_grow_heap(Guest *guest, uint64_t size);

// Whether malloc is to leave freed blocks unused, so that the checks see every use after free.
bool service_keeps_freed(const Guest *guest);

// Memory; false after a fault.
bool service_store(Guest *guest, uint32_t address, const void *bytes, size_t size);
bool service_string_length(Guest *guest, uint32_t address, uint32_t *length);
bool service_check_readable(Guest *guest, uint32_t address, uint32_t size);

// Calls the handler of a service that reaches outside, or in a replay stands in for it.
bool service_call_outside(Guest *guest, Handler *handler, const uint32_t *arg);

// Short cuts for the C library, which reads a byte at a time and writes in small pieces. They use
// standard input and output. False, with nothing done, if anything stands in the way.
bool input_byte_at_once(Guest *guest, uint32_t address);
bool output_at_once(Guest *guest, uint32_t address, uint32_t size);

// Output.
void output_memory(Guest *guest, int descriptor, uint32_t address, uint32_t size);
void output_text(Guest *guest, const char *text);
bool output_in_base(Guest *guest, const char *prefix, uint32_t value, const char *digits,
                    int width);
void output_int(Guest *guest, int32_t value);
void output_float(Guest *guest, uint64_t boxed);
void output_double(Guest *guest, uint64_t bits);
void files_flush(Guest *guest);

// A line of standard input without its end. It stays unread until input_consume.
typedef struct Line {
    uint32_t start, length; // in Services.input
    bool missing;           // input had ended
} Line;

// All of these are false if the guest must wait, or after a fault.
bool input_line(Guest *guest, Line *line);
bool input_bytes(Guest *guest, uint32_t address, uint32_t *size, bool one_line);
bool input_character(Guest *guest, int32_t *code); // -1 for an empty line or none
bool input_store_line(Guest *guest, const Line *line, uint32_t address, int32_t room);

// Copies bytes of Services.input to memory.
bool input_store(Guest *guest, uint32_t address, uint32_t start, uint32_t size);

void input_consume(Guest *guest, const Line *line);

// The line's text without blanks around it. Stale after an allocation.
const char *input_trimmed(const Guest *guest, const Line *line, size_t *length);

// False if the line is not such a number, as Java would judge it.
bool input_int(const Guest *guest, const Line *line, uint32_t *value);
bool input_float(const Guest *guest, const Line *line, uint64_t *boxed);
bool input_double(const Guest *guest, const Line *line, uint64_t *bits);

// Decimal with an optional sign, within 32 signed bits.
bool service_parse_int(const char *text, size_t length, uint32_t *value);
