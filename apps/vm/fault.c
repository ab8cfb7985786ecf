// Faults in words: what happened, and where. advice.c guesses at why.
#include "apps/vm/advice.h"
#include "apps/vm/memory.h"
#include "kernel/lib/bytes.h"

#include <stdio.h>

enum { PLACE_SIZE = 96, LONGEST_LABEL = 40, NEARBY = 0x10000 };

static bool is_fetch(const Guest *guest) {
    Cause cause = guest->fault.cause;
    return cause == CAUSE_FETCH_ACCESS || cause == CAUSE_FETCH_MISALIGNED;
}

uint32_t guest_fault_pc(const Guest *guest) {
    bool jumped_here = guest->jump_to == guest->pc && guest->jump_from != guest->jump_to;
    if (!is_fetch(guest))
        return guest->pc;
    return jumped_here ? guest->jump_from : advice_find_jump_to(guest, guest->pc);
}

static const Region *stack_region(const Guest *guest) {
    return memory_region(guest, guest->program->map->sp - 1);
}

// Whether the address is near sp, and sp has come far down.
static bool stack_is_deep(const Guest *guest, uint32_t address, uint32_t depth) {
    uint32_t sp = guest->x[REG_SP], used = guest->program->map->sp - sp;
    const Region *stack = stack_region(guest);
    return stack && address - sp + 2048 < NEARBY && used >= depth && used < stack->size + NEARBY;
}

static bool overflowed_stack(const Guest *guest, uint32_t address) {
    const Region *stack = stack_region(guest);
    return stack && stack->base - address - 1 < NEARBY && stack_is_deep(guest, address, 1);
}

static void describe_outside(const Guest *guest, uint32_t address, char place[PLACE_SIZE]) {
    const MemoryMap *map = guest->program->map;
    snprintf(place, PLACE_SIZE, "%s",
             map->devices && address - map->devices < NEARBY ? "no device is there"
                                                             : "outside every segment");
    for (const Region *region = map->regions; region < map->regions + MAP_REGIONS; region++) {
        uint32_t below = region->base - address, offset = address - region->base;
        if (!region->size || is_small_number(address))
            continue;
        if (address < region->base && below < NEARBY)
            snprintf(place, PLACE_SIZE, "%u bytes below the %s segment", below, region->name);
        else if (address > region->base && offset - memory_region_size(guest, region) < NEARBY)
            snprintf(place, PLACE_SIZE, "past the end of the %s segment", region->name);
    }
}

// An address by its nearest label or segment.
static void describe(const Guest *guest, uint32_t address, char place[PLACE_SIZE]) {
    const Region *region = memory_region(guest, address);
    SymbolInfo label;
    if ((!region || region->access & REGION_UNDER_DEVICES) &&
        device_register_name(guest, address, place, PLACE_SIZE))
        return;
    if (!region) {
        describe_outside(guest, address, place);
    } else if (program_label_at(guest->program, address, &label) &&
               address - label.value < NEARBY) {
        int length = (int)MIN_OF(label.length, (size_t)LONGEST_LABEL);
        snprintf(place, PLACE_SIZE, address == label.value ? "%.*s" : "%.*s+%u", length, label.name,
                 address - label.value);
    } else {
        snprintf(place, PLACE_SIZE, "in the %s segment", region->name);
    }
}

static bool is_device_register(const Guest *guest, uint32_t address) {
    char name[1];
    return device_register_name(guest, address, name, sizeof name);
}

static const char *const ENDLESS_RECURSION =
    "check that the recursion reaches its base case, and that each function restores sp";

static const char *explain_access(const Guest *guest, const char *place, char *text, size_t size) {
    uint32_t address = guest->fault.value;
    bool store = guest->fault.cause == CAUSE_STORE_ACCESS;
    const char *verb = store ? "store to" : "load from";
    const Region *region = memory_region(guest, address);
    if (overflowed_stack(guest, address)) {
        snprintf(text, size, "stack overflow: %s 0x%08x, %s", verb, address, place);
        return ENDLESS_RECURSION;
    }
    if (protection_forbids(guest, address, 1, store ? REGION_WRITE : REGION_READ)) {
        snprintf(text, size, "%s 0x%08x (%s), which %s may not use", verb, address, place,
                 guest->csr.user_mode ? "U-mode" : "M-mode");
        return advice_on_protection(guest);
    }
    if (is_device_register(guest, address)) {
        snprintf(text, size, "%s 0x%08x (%s) was refused", verb, address, place);
        return NULL;
    }
    if (region) {
        snprintf(text, size, "%s 0x%08x (%s), which is %s", verb, address, place,
                 store ? "read-only" : "not readable");
        return region->access & REGION_EXECUTE
                   ? "put variables after .data; a program that changes its own code needs --smc"
                   : NULL;
    }
    snprintf(text, size, "%s unmapped address 0x%08x (%s)", verb, address, place);
    return advice_on_address(guest, address);
}

static const char *explain_misaligned(const Guest *guest, const char *place, char *text,
                                      size_t size) {
    snprintf(text, size, "misaligned %s 0x%08x (%s)",
             guest->fault.cause == CAUSE_STORE_MISALIGNED ? "store to" : "load from",
             guest->fault.value, place);
    if (is_device_register(guest, guest->fault.value))
        return "a device's registers take only aligned accesses: a word's offset is a multiple of "
               "4";
    if (!memory_region(guest, guest->fault.value))
        return advice_on_address(guest, guest->fault.value); // the address is wrong altogether
    return "a word's address must be a multiple of 4 and a halfword's of 2: scale the index, or "
           "put .align 2 before the label";
}

static const char *explain_jump(const Guest *guest, const char *place, char *text, size_t size) {
    uint32_t address = guest->fault.value;
    if (guest->fault.cause == CAUSE_FETCH_MISALIGNED) {
        snprintf(text, size, "jump to misaligned address 0x%08x (%s)", address, place);
    } else if (protection_forbids(guest, address, 2, REGION_EXECUTE)) {
        snprintf(text, size, "jump to 0x%08x (%s), where %s may not run code", address, place,
                 guest->csr.user_mode ? "U-mode" : "M-mode");
        return advice_on_protection(guest);
    } else {
        snprintf(text, size, "jump to 0x%08x (%s), where there is no code", address, place);
    }
    return advice_on_jump(guest, guest_fault_pc(guest), address);
}

static const char *explain_endless(const Guest *guest, char *text, size_t size) {
    if (guest->fault.detail) {
        snprintf(text, size, "endless wait: %s", guest->fault.detail);
        return "check that the device's interrupt is enabled in the device, in the interrupt "
               "controller and in mie";
    }
    bool branches = guest_instruction_at(guest, guest->pc).kind == CLASS_BRANCH;
    snprintf(text, size, "endless loop: this %s goes to itself, and would do so for ever",
             branches ? "branch" : "jump");
    return branches ? "nothing in the loop changes the registers that it compares: put the label "
                      "on the loop's first line"
                    : guest_advise_on_loop(guest);
}

static const char *explain_no_memory(const Guest *guest, const char *place, char *text,
                                     size_t size) {
    uint32_t address = guest->fault.value;
    bool deep = stack_is_deep(guest, address, (uint32_t)(arena_size(guest->arena) / 8));
    snprintf(text, size, "%sout of memory at 0x%08x (%s): this board has %u bytes for a program",
             deep ? "stack overflow: " : "", address, place, (unsigned)arena_size(guest->arena));
    return deep ? ENDLESS_RECURSION : "use less data, or a board with more RAM";
}

static const char *explain_instruction(const Guest *guest, char *text, size_t size) {
    const Fault *fault = &guest->fault;
    const char *colon = fault->detail ? ": " : "", *detail = fault->detail ? fault->detail : "";
    if (fault->cause == CAUSE_SERVICE || (fault->cause != CAUSE_ILLEGAL && fault->detail))
        snprintf(text, size, "service %d%s%s", (int)fault->value, colon, detail);
    else if (fault->cause == CAUSE_ILLEGAL)
        snprintf(text, size, "illegal instruction 0x%08x%s%s", fault->value, colon, detail);
    else
        snprintf(text, size, "%s with no trap handler",
                 fault->cause == CAUSE_BREAKPOINT ? "ebreak" : "ecall");
    return fault->cause == CAUSE_ILLEGAL && !fault->detail ? advice_on_illegal(guest) : NULL;
}

const char *guest_explain_fault(const Guest *guest, char *text, size_t size) {
    char place[PLACE_SIZE];
    const char *advice;
    describe(guest, guest->fault.value, place);
    switch (guest->fault.cause) {
    case CAUSE_FETCH_MISALIGNED:
    case CAUSE_FETCH_ACCESS: advice = explain_jump(guest, place, text, size); break;
    case CAUSE_LOAD_MISALIGNED:
    case CAUSE_STORE_MISALIGNED: advice = explain_misaligned(guest, place, text, size); break;
    case CAUSE_LOAD_ACCESS:
    case CAUSE_STORE_ACCESS: advice = explain_access(guest, place, text, size); break;
    case CAUSE_NO_MEMORY: advice = explain_no_memory(guest, place, text, size); break;
    case CAUSE_ENDLESS: return explain_endless(guest, text, size);
    default: return explain_instruction(guest, text, size);
    }
    return guest->fault.detail ? guest->fault.detail : advice;
}
