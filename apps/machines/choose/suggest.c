// After a run that went wrong: which other machine has something where the program expected it.
#include "apps/machines/choose/choose.h"

#include "apps/machines/choose/scan.h"
#include "apps/machines/devices/device.h"
#include "apps/machines/fpgrars/fpgrars.h"
#include "apps/machines/services/services.h"
#include "apps/program/event.h"
#include "apps/vm/memory.h"

#include <stdio.h>

enum { SMALLEST_ADDRESS = 0x10000 }; // anything below is likelier a number, used by mistake

// The name of what a machine has at an address: a device that works, or its display. Or NULL.
static const char *thing_at(const Machine *machine, uint32_t address) {
    const Display *display = machine->display;
    const Region *region = map_region_at(machine->maps[0], address);
    if (display && region && region->base == display->base)
        return "its display";
    Access access = {.address = address};
    bool found = address >= SMALLEST_ADDRESS && device_find(machine, machine->maps[0], &access);
    return found && access.device->model != &device_unmodelled ? access.device->name : NULL;
}

// Machines that go by a dialect of their own cannot run this program.
static bool is_alternative(const Guest *guest, const Machine *machine) {
    return machine != guest->program->machine && (machine->evidence || machine == machines[0]);
}

static void note(const char *format, const Machine *machine, const char *thing, uint32_t address) {
    char message[160];
    snprintf(message, sizeof message, format, machine->name, thing, (unsigned)address,
             machine->name);
    event_diagnose(&(Diagnostic){.severity = SEVERITY_NOTE, .message = message});
}

static bool name_owners(const Guest *guest, uint32_t address) {
    bool found = false;
    for (const Machine *const *machine = machines; *machine; machine++) {
        const char *thing = is_alternative(guest, *machine) ? thing_at(*machine, address) : NULL;
        if (thing)
            note("the %s machine has %s at 0x%08x; for that, use --machine %s", *machine, thing,
                 address);
        found |= thing != NULL;
    }
    return found;
}

typedef struct Calls {
    bool any;
    bool only_rars_has; // it asks for input, memory, a random number or a dialog
} Calls;

static void note_call(void *user, EvidenceKind kind, uint32_t number, uint32_t pc UNUSED) {
    Calls *calls = user;
    bool reads_console = (number >= 5 && number <= 9) || number == 12;
    calls->any |= kind == EVIDENCE_SERVICE || kind == EVIDENCE_A0_SERVICE;
    calls->only_rars_has |=
        kind == EVIDENCE_SERVICE && (reads_console || (number >= 40 && number <= 56));
}

// For an access that only a machine with flat memory allows. NULL if the program is surely RARS's.
static const char *flat_machines(const Program *program, uint32_t address) {
    static const char start[] = "_start";
    if (!BOARD_HAS_FRAME_BUFFERS && address >= FRAME_0 && address <= FRAME_SELECT)
        return "the fpgrars machine has its devices there, and needs a board with more RAM";
    Calls calls = {0};
    SymbolInfo symbol;
    scan_program(program, note_call, &calls);
    if (calls.only_rars_has)
        return NULL;
    if (!calls.any && program_find_symbol(program, start, sizeof start - 1, &symbol))
        return "RARS forbids this too; a program for bare metal needs --machine de1soc or "
               "--machine virt";
    return "RARS forbids this too; a program for Ripes or Venus needs --machine ripes or --machine "
           "venus";
}

// An index that runs off an array ends up here, and says nothing about the machine.
static bool is_near_memory(const Guest *guest, uint32_t address) {
    return memory_region(guest, address) || memory_region(guest, address + SMALLEST_ADDRESS);
}

static void suggest_for_fault(const Guest *guest) {
    const Program *program = guest->program;
    Cause cause = guest->fault.cause;
    uint32_t address = guest->fault.value;
    if (cause < CAUSE_LOAD_MISALIGNED || cause > CAUSE_STORE_ACCESS ||
        (!is_near_memory(guest, address) && name_owners(guest, address)))
        return;
    bool overflowed_stack =
        address - guest->x[REG_SP] < SMALLEST_ADDRESS && program->map->sp - address < 16 << 20;
    const char *message = program->machine == machines[0] && program->files && !overflowed_stack
                              ? flat_machines(program, address)
                              : NULL;
    if (message)
        event_diagnose(&(Diagnostic){.severity = SEVERITY_NOTE, .message = message});
}

static bool holds_anything(const Guest *guest, uint32_t address) {
    uint32_t words[16] = {0}, any = 0;
    guest_peek(guest, address, words, sizeof words);
    for (unsigned i = 0; i < COUNT_OF(words); i++)
        any |= words[i];
    return any;
}

// Whether the program stored to a device's first registers, outside its own data and heap. If the
// memory further on is in use too, it is likelier an array or a bitmap.
static bool wrote_to(const Guest *guest, const Device *row) {
    enum { REGISTER_BYTES = 64, FURTHER = 0x200 };
    const Program *program = guest->program;
    uint32_t base = row->base, end = base + REGISTER_BYTES;
    bool is_data = end > program->map->data && base < program->data_end;
    bool is_heap = end > program->heap && base < guest->services->state.heap_break;
    bool is_text = base - program->map->text < program->text.size;
    if (row->in_segment || row->model == &device_unmodelled || base < SMALLEST_ADDRESS || is_data ||
        is_heap || is_text || base == program->map->gp)
        return false;
    return holds_anything(guest, base) && !holds_anything(guest, end) &&
           !holds_anything(guest, base + FURTHER);
}

static void suggest_for_silence(const Guest *guest) {
    for (const Machine *const *machine = machines; *machine; machine++) {
        if (!is_alternative(guest, *machine) || !(*machine)->devices)
            continue;
        for (const Device *row = (*machine)->devices->rows; row->model; row++) {
            if (wrote_to(guest, row)) {
                note("the program printed nothing, and the %s machine has %s where it wrote, at "
                     "0x%08x; for that, use --machine %s",
                     *machine, row->name, row->base);
                return;
            }
        }
    }
}

void machine_suggest(const Guest *guest) {
    if (guest->stop == STOP_FAULT)
        suggest_for_fault(guest);
    else if (guest->program->machine == machines[0] && !guest->services->wrote &&
             !(guest->devices && bench_of(guest)->touched))
        suggest_for_silence(guest);
}
