// The services whose meaning in Ripes is not RARS's.
#include "apps/machines/services/handlers.h"

static bool print_hex(Guest *guest, const uint32_t *arg) {
    return output_in_base(guest, "0x", arg[0], "0123456789abcdef", 4);
}

static bool print_binary(Guest *guest, const uint32_t *arg) {
    return output_in_base(guest, "0b", arg[0], "01", 32);
}

// Memory is flat, so there is no break to move.
static bool check_break(Guest *guest, const uint32_t *arg) {
    return service_result(guest, arg[0] < guest->x[REG_SP] ? 0 : UINT32_MAX);
}

// Standard input gives at most one line.
static bool read_bytes(Guest *guest, const uint32_t *arg) {
    uint32_t count = arg[2];
    if (arg[0] != 0 || (int32_t)count < 0)
        return serve_read(guest, arg);
    return input_bytes(guest, arg[1], &count, true) && service_result(guest, count);
}

// A file that is opened to write keeps what it had, unless TRUNCATE is given.
static bool open_file(Guest *guest, const uint32_t *arg) {
    enum { ACCESS = 3, EXCLUSIVE = 0x200, TRUNCATE = 0x1000, APPEND = 0x2000 };
    uint32_t given = arg[1];
    if ((given & ACCESS) == ACCESS)
        return service_count_or_error(guest, FILE_BAD_ARGUMENT);
    return files_open(guest, arg[0],
                      (given & ACCESS) | (given & EXCLUSIVE ? OPEN_NEW : 0) |
                          (given & TRUNCATE ? OPEN_EMPTY : 0) | (given & APPEND ? OPEN_APPEND : 0));
}

enum { SLOTS = 13 };

// clang-format off
static const Service *const slots[SLOTS] = {
    SERVICE(2,    "PrintFloat",          A0,           0,              INSIDE,     serve_ripes_print_float),
    SERVICE(31,   "Cycles",              0,            A0 | A1,        INSIDE,     serve_cycles),
    SERVICE(34,   "PrintIntHex",         A0,           0,              INSIDE,     print_hex),
    SERVICE(35,   "PrintIntBinary",      A0,           0,              INSIDE,     print_binary),
    SERVICE(63,   "Read",                A0 | A1 | A2, A0,             STREAM,     read_bytes),
    SERVICE(214,  "brk",                 A0,           A0,             INSIDE,     check_break),
    SERVICE(1024, "Open",                A0 | A1,      A0,             OUTSIDE,    open_file),
};
// clang-format on

const ServiceTable ripes_services = {
    .slots = slots,
    .slot_count = SLOTS,
    .number_register = REG_A7,
    .first_argument = REG_A0,
    .otherwise = &rars_services,
};
