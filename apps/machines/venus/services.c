// Venus's services: the number is in a0, the arguments start at a1, and the result is in a0.
#include "apps/machines/services/handlers.h"

static bool print_hex(Guest *guest, const uint32_t *arg) {
    return output_in_base(guest, "0x", arg[0], "0123456789ABCDEF", 8);
}

// What is not a number gives 0.
static bool parse_int(Guest *guest, const uint32_t *arg) {
    char text[16];
    uint32_t length, value = 0;
    if (!service_string_length(guest, arg[0], &length))
        return false;
    if (length <= sizeof text && guest_peek(guest, arg[0], text, length))
        service_parse_int(text, length, &value);
    return service_result(guest, value);
}

// Unlike RARS's sbrk, it does not round the size up.
static bool grow_heap(Guest *guest, const uint32_t *arg) {
    if ((int32_t)arg[0] < 0)
        return service_refuse(guest, "sbrk was asked for a negative amount of heap");
    uint32_t start = service_grow_heap(guest, arg[0]);
    return start ? service_result(guest, start)
                 : service_refuse(guest, "sbrk was asked for more than is left of the heap");
}

// The modes are fopen's r, w, a, r+, w+ and a+. Venus reads a whole file when it opens it, so a
// program may empty a file that it is still reading; here that open fails, and the file is kept.
static bool open_file(Guest *guest, const uint32_t *arg) {
    static const uint8_t modes[] = {
        0,
        OPEN_WRITE | OPEN_EMPTY | OPEN_ONCE,
        OPEN_WRITE | OPEN_APPEND,
        OPEN_READ_WRITE | OPEN_APPEND | OPEN_EXISTING,
        OPEN_READ_WRITE | OPEN_APPEND | OPEN_EMPTY | OPEN_ONCE,
        OPEN_READ_WRITE | OPEN_APPEND,
    };
    return arg[1] < COUNT_OF(modes) ? files_open(guest, arg[0], modes[arg[1]])
                                    : service_count_or_error(guest, FILE_BAD_ARGUMENT);
}

// Reading nothing, as at the end of the file, is a failure.
static bool read_file(Guest *guest, const uint32_t *arg) {
    return serve_read(guest, arg) &&
           (guest->x[REG_A0] || service_count_or_error(guest, FILE_FAILED));
}

// The count is of items, each a4 bytes long.
static bool write_items(Guest *guest, const uint32_t *arg) {
    uint32_t items = arg[2];
    uint64_t size = (uint64_t)items * arg[3];
    if (!serve_write(guest, (uint32_t[]){arg[0], arg[1], (uint32_t)MIN_OF(size, UINT32_MAX)}))
        return false;
    return (int32_t)guest->x[REG_A0] < 0 || service_result(guest, items);
}

static bool at_end(Guest *guest, const uint32_t *arg) {
    return service_count_or_error(guest, files_at_end(guest, arg[0]));
}

static bool failed(Guest *guest, const uint32_t *arg) {
    return service_count_or_error(guest, files_failed(guest, arg[0]));
}

// The Venus of Berkeley's compiler course reads standard input in two steps. Service 18 gives the
// length of the next line, or -1 at the end; 8 then copies that line. The course's run-time
// library declares this name for 18, which is fflush in any other program.
static bool is_chocopy(const Guest *guest) {
    static const char name[] = "@fill_line_buffer";
    SymbolInfo symbol;
    return program_find_symbol(guest->program, name, sizeof name - 1, &symbol);
}

static bool flush_or_fill(Guest *guest, const uint32_t *arg) {
    Line line;
    if (is_chocopy(guest))
        return input_line(guest, &line) &&
               service_result(guest, line.missing ? UINT32_MAX : line.length);
    services_flush(guest);
    return service_result(guest, arg[0] <= 2 || files_failed(guest, arg[0]) == 0 ? 0 : UINT32_MAX);
}

static bool take_line(Guest *guest, const uint32_t *arg) {
    Line line;
    if (!input_line(guest, &line))
        return false;
    uint32_t length = MIN_OF(line.length, arg[1]);
    if (!input_store(guest, arg[0], line.start, length))
        return false;
    input_consume(guest, &line);
    return service_result(guest, length);
}

// Venus says so on standard output, and goes on. On another machine, under --services venus, it is
// a fault.
static bool unknown(Guest *guest, const uint32_t *arg UNUSED) {
    enum { FIRST_OF_VS_CODE = 0x100, LAST_OF_VS_CODE = 0x131 };
    uint32_t number = guest->x[REG_A0];
    if (number >= FIRST_OF_VS_CODE && number <= LAST_OF_VS_CODE)
        return service_refuse(guest,
                              "this is a device of Venus for VS Code, which rvbox does not have");
    if (guest->services->convention != CONVENTION_AUTO)
        return guest_raise(guest, CAUSE_ECALL_U, number, "a0 holds no number of a Venus service");
    service_note(guest, "is none of Venus's; the number is taken from a0");
    output_text(guest, "Invalid ecall ");
    output_int(guest, (int32_t)number);
    return true;
}

enum { SLOTS = 27 };

// clang-format off
static const Service *const slots[SLOTS] = {
    SERVICE(1,    "print_int",           A1,           0,              PRINTS,     serve_print_int),
    SERVICE(4,    "print_string",        A1,           0,              PRINTS,     serve_print_string),
    SERVICE(5,    "atoi",                A1,           A0,             INSIDE,     parse_int),
    SERVICE(8,    "read_string",         A1 | A2,      A0,             INSIDE,     take_line),
    SERVICE(9,    "sbrk",                A1,           A0,             INSIDE,     grow_heap),
    SERVICE(10,   "exit",                0,            0,              INSIDE,     serve_exit),
    SERVICE(11,   "print_character",     A1,           0,              PRINTS,     serve_print_char),
    SERVICE(13,   "openFile",            A1 | A2,      A0,             OUTSIDE,    open_file),
    SERVICE(14,   "readFile",            A1 | A2 | A3, A0,             DESCRIPTOR, read_file),
    SERVICE(15,   "writeFile",           A1 | A2 | A3 | A4, A0,        DESCRIPTOR, write_items),
    SERVICE(16,   "closeFile",           A1,           A0,             DESCRIPTOR, serve_close_with_result),
    SERVICE(17,   "exit2",               A1,           0,              INSIDE,     serve_exit_with),
    SERVICE(18,   "fflush",              A1,           A0,             INSIDE,     flush_or_fill),
    SERVICE(19,   "feof",                A1,           A0,             INSIDE,     at_end),
    SERVICE(20,   "ferror",              A1,           A0,             INSIDE,     failed),
    SERVICE(34,   "printHex",            A1,           0,              PRINTS,     print_hex),
    SERVICE(972,  "vlib",                A1 | A6,      A0,             INSIDE,     serve_venus_heap),
};
// clang-format on

const ServiceTable venus_services = {
    .slots = slots,
    .slot_count = SLOTS,
    .number_register = REG_A0,
    .first_argument = REG_A1,
    .arguments = ARGUMENTS_AS_VENUS,
    .unknown = unknown,
};
