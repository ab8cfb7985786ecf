// A machine's services as data: which registers an ecall uses, and a row for each number.
#pragma once

#include "apps/machines/services/services.h"

// `arg` is the registers from the first argument on. A handler returns false if it faulted, exited
// or must wait; it changes nothing until it is sure not to wait.
typedef bool Handler(Guest *guest, const uint32_t *arg);

// The registers that a service reads and writes, for the checks and the timing models.
enum { A0 = 1, A1 = 2, A2 = 4, A3 = 8, A4 = 16, A6 = 64, FA0 = 256, FA1 = 512, FT0 = 1024 };

// How far a service reaches. A run can be repeated, for `back`, only if it stayed inside.
typedef enum {
    INSIDE,     // all that it changes is in the guest, whose clocks note their own use
    PRINTS,     // the same, and it is one of RARS's print services
    OUTSIDE,    // it uses a file or the scheduler
    DESCRIPTOR, // the same, unless its first argument is a standard stream
    STREAM,     // the same, but the handler sees to that itself, so translated code may call it
} Reach;

typedef struct Service {
    uint16_t number;
    const char *name;
    uint16_t reads, writes;
    uint8_t reach; // Reach
    Handler *handler;
} Service;

// A row of an array of SLOTS pointers, in which a service lies at its number modulo SLOTS. The
// compiler refuses two in one slot; then try the next size.
// clang-format off
#define SERVICE(number, ...) [(number) % SLOTS] = &(const Service){number, __VA_ARGS__}
// clang-format on

typedef enum {
    ARGUMENTS_AS_RARS,  // a0 and a1, without the program's name
    ARGUMENTS_AS_VENUS, // the same with its name, and sp at argv
    ARGUMENTS_AS_LINUX, // sp at argc, then argv, an empty environment and an empty auxiliary vector
} ArgumentRule;

typedef struct ServiceTable {
    const Service *const *slots;
    uint16_t slot_count;
    uint8_t number_register, first_argument; // REG_ numbers
    uint8_t arguments;                       // ArgumentRule
    const struct ServiceTable *otherwise;    // for the numbers that this one lacks; or NULL
    Handler *unknown;                        // for any other number; or NULL, to fault
    int32_t (*error_number)(int32_t error);  // a FileError as the guest sees it; NULL gives -1
} ServiceTable;

extern const ServiceTable rars_services, venus_services, ripes_services, fpgrars_services,
    linux_services;

const ServiceTable *service_table(const Machine *machine, Convention convention);

// Lists the services in order. Start with *number = 0; gives the name of the first above it, and
// sets *number; or gives NULL after the last.
const char *service_after(const ServiceTable *table, uint32_t *number);

static inline const ServiceTable *services_of(const Guest *guest) {
    return service_table(guest->program->machine, guest->services->convention);
}

// NULL if there is none.
static inline const Service *service_find(const ServiceTable *table, uint32_t number) {
    for (; table; table = table->otherwise) {
        const Service *service = table->slots[number % table->slot_count];
        if (service && service->number == number)
            return service;
    }
    return NULL;
}
