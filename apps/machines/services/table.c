// How an ecall finds its service.
#include "apps/machines/services/handlers.h"

#include "apps/machines/devices/device.h"

const ServiceTable *service_table(const Machine *machine, Convention convention) {
    static const ServiceTable *const tables[] = {
        [CONVENTION_AUTO] = &rars_services,       [CONVENTION_RARS] = &rars_services,
        [CONVENTION_VENUS] = &venus_services,     [CONVENTION_RIPES] = &ripes_services,
        [CONVENTION_FPGRARS] = &fpgrars_services, [CONVENTION_LINUX] = &linux_services,
    };
    return convention == CONVENTION_AUTO && machine->services ? machine->services
                                                              : tables[convention];
}

static uint32_t requested_number(const Guest *guest) {
    return guest->x[services_of(guest)->number_register];
}

// Yet another simulator takes the number from t0.
static bool number_is_in_t0(const Guest *guest) {
    return service_find(&rars_services, guest->x[REG_T0]);
}

static bool follows_li_t0(const Guest *guest) {
    uint32_t previous = 0;
    guest_peek(guest, guest->pc - 4, &previous, sizeof previous);
    return previous == isa_encode(OP_ADDI, REG_T0, REG_ZERO, 0, (int32_t)guest->x[REG_T0]);
}

// As in RARS, the guest's own trap handler may serve it.
static bool refuse_unknown(Guest *guest) {
    uint32_t number = requested_number(guest);
    bool suits_venus = service_find(&venus_services, guest->x[REG_A0]);
    const char *why = "a7 holds no service number";
    if (number == 0 && number_is_in_t0(guest) && (!suits_venus || follows_li_t0(guest))) {
        number = guest->x[REG_T0];
        why = "the service number is in t0, as for another simulator: put it in a7";
    } else if (number == 0) {
        why = suits_venus ? "a7 is 0: put the service number in a7 before the ecall, or use "
                            "--machine venus if it is meant to be in a0"
                          : "a7 is 0: put the service number in a7 before the ecall";
    } else if (suits_venus) {
        why = "a7 holds no service number; a program that has it in a0 needs --machine venus";
    }
    return guest_raise(guest, CAUSE_ECALL_U, number, why);
}

bool service_call(Guest *guest) {
    const ServiceTable *table = services_of(guest);
    const Service *service = service_find(table, guest->x[table->number_register]);
    const uint32_t *arg = &guest->x[table->first_argument];
    if (!service)
        return table->unknown ? table->unknown(guest, arg) : refuse_unknown(guest);
    if (service->reach == PRINTS)
        guest->services->printed = true;
    else if (service->reach == OUTSIDE || (service->reach == DESCRIPTOR && arg[0] > 2))
        return service_call_outside(guest, service->handler, arg);
    return service->handler(guest, arg);
}

bool service_bind(Guest *guest, BoundService *bound) {
    const ServiceTable *table = services_of(guest);
    const Service *service = service_find(table, guest->x[table->number_register]);
    if (!service || service->reach == OUTSIDE || service->reach == DESCRIPTOR)
        return false;
    guest->services->printed |= service->reach == PRINTS;
    *bound = (BoundService){service->handler, table->number_register, table->first_argument};
    return true;
}

bool service_refuse(Guest *guest, const char *why) {
    return guest_raise(guest, CAUSE_SERVICE, requested_number(guest), why);
}

bool service_out_of_memory(Guest *guest) {
    return guest_raise(guest, CAUSE_NO_MEMORY, 0, NULL);
}

void service_note(Guest *guest, const char *text) {
    devices_add_note(
        guest,
        (DeviceNote){.address = requested_number(guest), .subject = NOTE_OF_SERVICE, .text = text});
}

bool service_count_or_error(Guest *guest, int32_t result) {
    const ServiceTable *table = services_of(guest);
    if (result < 0)
        result = table->error_number ? table->error_number(result) : -1;
    return service_result(guest, (uint32_t)result);
}

// From the bits of table.h to those of isa.h's register numbers.
static uint64_t register_set(unsigned set) {
    return (uint64_t)(set & (FA0 - 1)) << REG_A0 | (uint64_t)(set / FA0 & 3) << REG_FA0 |
           (uint64_t)(set / FT0) << REG_F0;
}

void service_registers(const Guest *guest, uint64_t *reads, uint64_t *writes) {
    const ServiceTable *table = services_of(guest);
    const Service *service = service_find(table, requested_number(guest));
    *reads = 1u << table->number_register | register_set(service ? service->reads : 0);
    *writes = register_set(service ? service->writes : A0);
}

static Handler *requested_handler(const Guest *guest) {
    const Service *service = service_find(services_of(guest), requested_number(guest));
    return service ? service->handler : NULL;
}

bool service_reads_double(const Guest *guest) {
    Handler *handler = requested_handler(guest);
    return handler == serve_print_double || handler == serve_tell_double;
}

// Venus numbers them in a6 as HeapCall does.
HeapCall service_heap_call(const Guest *guest, uint32_t arguments[2]) {
    if (requested_handler(guest) != serve_venus_heap || guest->x[REG_A6] > HEAP_FREE)
        return HEAP_NONE;
    arguments[0] = guest->x[REG_A1];
    arguments[1] = guest->x[REG_A2];
    return (HeapCall)guest->x[REG_A6];
}

enum { LARGEST_NUMBER = 1024 };

const char *service_after(const ServiceTable *table, uint32_t *number) {
    while (++*number <= LARGEST_NUMBER) {
        const Service *service = service_find(table, *number);
        if (service)
            return service->name;
    }
    return NULL;
}
