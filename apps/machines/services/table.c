// Every service, once, and how an ecall finds its row.
#include "apps/machines/services/handlers.h"

// Who offers a row. Ripes offers RARS's rows too, after its own.
enum { RARS = 1, VENUS = 2, RIPES = 4 };

// The registers that a row reads and writes. Venus's arguments start at a1.
enum { A0 = 1, A1 = 2, A2 = 4, A3 = 8, A4 = 16, A6 = 64, FA0 = 256, FA1 = 512, FT0 = 1024 };

typedef enum {
    INSIDE,     // all that it changes is in the guest
    PRINTS,     // the same, and it is one of RARS's print services
    OUTSIDE,    // it uses a file, the time or the scheduler
    DESCRIPTOR, // the same, unless its first argument is a standard stream
} Reach;

typedef struct Service {
    uint32_t number;
    unsigned offered_by;
    const char *name;
    uint16_t reads, writes;
    Reach reach;
    Handler *handler;
} Service;

// clang-format off
static const Service services[] = {
    {2,    RIPES, "PrintFloat",          A0,           0,              INSIDE,     serve_ripes_print_float},
    {31,   RIPES, "Cycles",              0,            A0 | A1,        INSIDE,     serve_cycles},
    {35,   RIPES, "PrintIntBinary",      A0,           0,              INSIDE,     serve_ripes_print_binary},
    {214,  RIPES, "brk",                 A0,           A0,             INSIDE,     serve_ripes_brk},

    {1,    RARS,  "PrintInt",            A0,           0,              PRINTS,     serve_print_int},
    {2,    RARS,  "PrintFloat",          FA0,          0,              PRINTS,     serve_print_float},
    {3,    RARS,  "PrintDouble",         FA0,          0,              PRINTS,     serve_print_double},
    {4,    RARS,  "PrintString",         A0,           0,              PRINTS,     serve_print_string},
    {5,    RARS,  "ReadInt",             0,            A0,             INSIDE,     serve_read_int},
    {6,    RARS,  "ReadFloat",           0,            FA0,            INSIDE,     serve_read_float},
    {7,    RARS,  "ReadDouble",          0,            FA0,            INSIDE,     serve_read_double},
    {8,    RARS,  "ReadString",          A0 | A1,      0,              INSIDE,     serve_read_string},
    {9,    RARS,  "Sbrk",                A0,           A0,             INSIDE,     serve_sbrk},
    {10,   RARS,  "Exit",                0,            0,              INSIDE,     serve_exit},
    {11,   RARS,  "PrintChar",           A0,           0,              PRINTS,     serve_print_char},
    {12,   RARS,  "ReadChar",            0,            A0,             INSIDE,     serve_read_char},
    {17,   RARS,  "GetCWD",              A0 | A1,      A0,             INSIDE,     serve_cwd},
    {30,   RARS,  "Time",                0,            A0 | A1,        OUTSIDE,    serve_time},
    {31,   RARS,  "MidiOut",             0,            0,              INSIDE,     serve_note},
    {32,   RARS,  "Sleep",               A0,           0,              INSIDE,     serve_sleep},
    {33,   RARS,  "MidiOutSync",         A1,           0,              INSIDE,     serve_note_and_wait},
    {34,   RARS,  "PrintIntHex",         A0,           0,              PRINTS,     serve_print_hex},
    {35,   RARS,  "PrintIntBinary",      A0,           0,              PRINTS,     serve_print_binary},
    {36,   RARS,  "PrintIntUnsigned",    A0,           0,              PRINTS,     serve_print_unsigned},
    {40,   RARS,  "RandSeed",            A0 | A1,      0,              INSIDE,     serve_seed},
    {41,   RARS,  "RandInt",             A0,           A0,             INSIDE,     serve_random_int},
    {42,   RARS,  "RandIntRange",        A0 | A1,      A0,             INSIDE,     serve_random_below},
    {43,   RARS,  "RandFloat",           A0,           FA0,            INSIDE,     serve_random_float},
    {44,   RARS,  "RandDouble",          A0,           FA0,            INSIDE,     serve_random_double},
    {50,   RARS,  "ConfirmDialog",       A0,           A0,             INSIDE,     serve_confirm},
    {51,   RARS,  "InputDialogInt",      A0,           A0 | A1,        INSIDE,     serve_ask_int},
    {52,   RARS,  "InputDialogFloat",    A0,           FT0 | A1,       INSIDE,     serve_ask_float},
    {53,   RARS,  "InputDialogDouble",   A0,           FT0 | FA0 | A1, INSIDE,     serve_ask_double},
    {54,   RARS,  "InputDialogString",   A0 | A1 | A2, A1,             INSIDE,     serve_ask_string},
    {55,   RARS,  "MessageDialog",       A0,           0,              INSIDE,     serve_tell},
    {56,   RARS,  "MessageDialogInt",    A0 | A1,      0,              INSIDE,     serve_tell_int},
    {57,   RARS,  "Close",               A0,           0,              DESCRIPTOR, serve_close},
    {58,   RARS,  "MessageDialogDouble", A0 | FA0,     0,              INSIDE,     serve_tell_double},
    {59,   RARS,  "MessageDialogString", A0 | A1,      0,              INSIDE,     serve_tell_string},
    {60,   RARS,  "MessageDialogFloat",  A0 | FA1,     0,              INSIDE,     serve_tell_float},
    {62,   RARS,  "LSeek",               A0 | A1 | A2, A0,             DESCRIPTOR, serve_seek},
    {63,   RARS,  "Read",                A0 | A1 | A2, A0,             DESCRIPTOR, serve_read},
    {64,   RARS,  "Write",               A0 | A1 | A2, A0,             DESCRIPTOR, serve_write},
    {80,   RARS,  "fstat",               A0 | A1,      A0,             DESCRIPTOR, serve_stat},
    {93,   RARS,  "Exit2",               A0,           0,              INSIDE,     serve_exit_with},
    {94,   RARS,  "exit_group",          A0,           0,              INSIDE,     serve_exit_with},
    {124,  RARS,  "sched_yield",         0,            A0,             OUTSIDE,    serve_process},
    {172,  RARS,  "getpid",              0,            A0,             OUTSIDE,    serve_process},
    {214,  RARS,  "brk",                 A0,           A0,             INSIDE,     serve_brk},
    {220,  RARS,  "fork",                0,            A0,             OUTSIDE,    serve_process},
    {221,  RARS,  "execve",              A0 | A1,      A0,             OUTSIDE,    serve_process},
    {260,  RARS,  "wait4",               A0 | A1,      A0,             OUTSIDE,    serve_process},
    {1024, RARS,  "Open",                A0 | A1,      A0,             OUTSIDE,    serve_open},

    {1,    VENUS, "print_int",           A1,           0,              PRINTS,     serve_print_int},
    {4,    VENUS, "print_string",        A1,           0,              PRINTS,     serve_print_string},
    {5,    VENUS, "atoi",                A1,           A0,             INSIDE,     serve_venus_atoi},
    {9,    VENUS, "sbrk",                A1,           A0,             INSIDE,     serve_sbrk},
    {10,   VENUS, "exit",                0,            0,              INSIDE,     serve_exit},
    {11,   VENUS, "print_character",     A1,           0,              PRINTS,     serve_print_char},
    {13,   VENUS, "openFile",            A1 | A2,      A0,             OUTSIDE,    serve_venus_open},
    {14,   VENUS, "readFile",            A1 | A2 | A3, A0,             DESCRIPTOR, serve_venus_read},
    {15,   VENUS, "writeFile",           A1 | A2 | A3 | A4, A0,        DESCRIPTOR, serve_venus_write},
    {16,   VENUS, "closeFile",           A1,           A0,             DESCRIPTOR, serve_venus_close},
    {17,   VENUS, "exit2",               A1,           0,              INSIDE,     serve_exit_with},
    {18,   VENUS, "fflush",              A1,           A0,             INSIDE,     serve_venus_flush},
    {19,   VENUS, "feof",                A1,           A0,             INSIDE,     serve_venus_at_end},
    {20,   VENUS, "ferror",              A1,           A0,             INSIDE,     serve_venus_failed},
    {34,   VENUS, "printHex",            A1,           0,              PRINTS,     serve_venus_print_hex},
    {972,  VENUS, "vlib",                A1 | A6,      A0,             INSIDE,     serve_venus_heap},
};
// clang-format on

static unsigned offers(Convention convention) {
    return convention == CONVENTION_VENUS   ? VENUS
           : convention == CONVENTION_RIPES ? RIPES | RARS
                                            : RARS;
}

static const Service *find(Convention convention, uint32_t number) {
    unsigned wanted = offers(convention);
    for (const Service *row = services; row < services + COUNT_OF(services); row++)
        if (row->number == number && row->offered_by & wanted)
            return row;
    return NULL;
}

static bool uses_venus(const Guest *guest) {
    Convention convention = guest->services->convention;
    return convention == CONVENTION_VENUS || (convention == CONVENTION_AUTO && !guest->x[REG_A7]);
}

static uint32_t requested_number(const Guest *guest) {
    return guest->x[uses_venus(guest) ? REG_A0 : REG_A7];
}

static const uint32_t *arguments(const Guest *guest) {
    return &guest->x[uses_venus(guest) ? REG_A1 : REG_A0];
}

static const Service *requested(const Guest *guest) {
    return find(uses_venus(guest) ? CONVENTION_VENUS : guest->services->convention,
                requested_number(guest));
}

// Another simulator takes the number from t0. Its argument in a0 may look like a Venus number, so
// an `li t0` just before the ecall outweighs that.
static bool number_is_in_t0(const Guest *guest, bool found) {
    if (guest->x[REG_A7] || guest->services->convention != CONVENTION_AUTO)
        return false;
    uint32_t previous = 0, number = guest->x[REG_T0];
    guest_peek(guest, guest->pc - 4, &previous, sizeof previous);
    return (!found || previous == isa_encode(OP_ADDI, REG_T0, REG_ZERO, 0, (int32_t)number)) &&
           find(CONVENTION_RARS, number);
}

static const char *why_unknown(const Guest *guest) {
    if (guest->services->convention == CONVENTION_VENUS)
        return "a0 holds no number of a Venus service";
    if (!guest->x[REG_A7])
        return "a7 is 0: put the service number in a7 before the ecall";
    if (find(CONVENTION_VENUS, guest->x[REG_A0]))
        return "a7 holds no service number; a Venus program that uses a7 needs --services venus";
    return "a7 holds no service number";
}

bool service_call(Guest *guest) {
    const Service *service = requested(guest);
    if (number_is_in_t0(guest, service))
        return guest_raise(guest, CAUSE_ECALL_U, guest->x[REG_T0],
                           "the service number is in t0, as for another simulator: put it in a7");
    if (!service) // as in RARS, the guest's own trap handler may serve it
        return guest_raise(guest, CAUSE_ECALL_U, requested_number(guest), why_unknown(guest));
    const uint32_t *arg = arguments(guest);
    guest->csr.outside_calls +=
        service->reach == OUTSIDE || (service->reach == DESCRIPTOR && arg[0] > 2);
    guest->services->printed |= service->reach == PRINTS;
    return service->handler(guest, arg);
}

bool service_refuse(Guest *guest, const char *why) {
    return guest_raise(guest, CAUSE_SERVICE, requested_number(guest), why);
}

bool service_out_of_memory(Guest *guest) {
    return guest_raise(guest, CAUSE_NO_MEMORY, 0, NULL);
}

static uint64_t register_set(unsigned set) {
    return (uint64_t)(set & (FA0 - 1)) << REG_A0 | (uint64_t)(set / FA0 & 3) << REG_FA0 |
           (uint64_t)(set / FT0) << REG_F0;
}

void service_registers(const Guest *guest, uint64_t *reads, uint64_t *writes) {
    const Service *service = requested(guest);
    *reads =
        1u << (uses_venus(guest) ? REG_A0 : REG_A7) | register_set(service ? service->reads : 0);
    *writes = register_set(service ? service->writes : 0);
}

const char *service_next(Convention convention, size_t *cursor, uint32_t *number) {
    while (*cursor < COUNT_OF(services)) {
        const Service *row = &services[(*cursor)++];
        if (find(convention, row->number) == row) {
            *number = row->number;
            return row->name;
        }
    }
    return NULL;
}
