// A guest's start and end, and time.
#include "apps/machines/services/handlers.h"
#include "apps/vm/clock.h"
#include "kernel/limits.h"

#include <string.h>

enum { DEFAULT_NOTE_MS = 1000, ARGUMENT_AREA_BYTES = 4096 };

bool services_create(Guest *guest) {
    guest->services = arena_alloc(guest->arena, sizeof *guest->services);
    if (guest->services)
        guest->services->state.heap_break = guest->program->heap;
    return guest->services;
}

bool services_fork(Guest *child, const Guest *parent) {
    if (!services_create(child))
        return false;
    const Services *from = parent->services;
    Services *to = child->services;
    *to = (Services){
        .state = from->state, .convention = from->convention, .terminal = from->terminal};
    to->state.input_position = to->state.input_searched = 0;
    to->state.unseeded = 0;
    return !from->parked.size ||
           buffer_append(child->arena, &to->parked, from->parked.bytes, from->parked.size);
}

bool service_can_keep(Guest *guest, const Buffer *log, size_t size) {
    if (log->size + size > LIMIT_KEPT_INPUT_BYTES ||
        (log->size + size > log->capacity && arena_room(guest->arena) < 2 * (log->size + size)))
        guest->services->keep_input = false;
    return guest->services->keep_input;
}

static bool poke_word(Guest *guest, uint32_t address, uint32_t word) {
    return guest_poke(guest, address, &word, sizeof word);
}

// Just above the first argument's NUL.
static uint32_t arguments_top(const Guest *guest) {
    uint32_t sp = guest->x[REG_SP];
    const Region *stack = memory_region(guest, sp);
    return sp + 1 + (stack ? MIN_OF(stack->base + stack->size - 4 - sp, ARGUMENT_AREA_BYTES) : 0);
}

// C and Venus programs expect their own name first, and RARS programs do not. An ELF file's
// start-up code adds it by itself.
static bool expects_name(const Guest *guest) {
    const Program *program = guest->program;
    return guest->services->convention == CONVENTION_VENUS ||
           (program->files && program_is_compiled(program, program->entry));
}

static const char *argument_at(const char *const *arguments, int index) {
    return index < 0 ? "program" : arguments[index];
}

// The strings lie at the top of the stack, the first highest. Below are argc and argv, at sp.
bool services_set_arguments(Guest *guest, int given, const char *const *arguments) {
    int named = expects_name(guest), count = given + named;
    if (!count)
        return true;
    uint32_t text = arguments_top(guest), below_text = text - 1, end = guest->x[REG_SP];
    for (int i = 0; i < count; i++)
        below_text -= strlen(argument_at(arguments, i - named)) + 1;
    if (below_text < end)
        end = (below_text & ~3u) - 4;
    uint32_t argv = end - 4 * (uint32_t)count;
    for (int i = 0; i < count; i++) {
        const char *argument = argument_at(arguments, i - named);
        size_t size = strlen(argument) + 1;
        text -= size;
        if (!guest_poke(guest, text, argument, size) || !poke_word(guest, argv + 4 * i, text))
            return false;
    }
    guest->x[REG_SP] = program_align_sp(guest->program, argv - 4);
    guest->x[REG_A0] = (uint32_t)count;
    guest->x[REG_A1] = argv;
    return poke_word(guest, end, 0) && poke_word(guest, argv - 4, (uint32_t)count);
}

bool serve_exit_with(Guest *guest, const uint32_t *arg) {
    guest->exit_code = (int32_t)arg[0];
    guest->stop = STOP_EXIT;
    return false;
}

bool serve_exit(Guest *guest, const uint32_t *arg UNUSED) {
    return serve_exit_with(guest, &guest->x[REG_ZERO]);
}

bool serve_process(Guest *guest, const uint32_t *arg UNUSED) {
    guest->stop = STOP_PROCESS;
    return true;
}

static bool wide_result(Guest *guest, uint64_t value) {
    guest->x[REG_A1] = (uint32_t)(value >> 32);
    return service_result(guest, (uint32_t)value);
}

bool serve_time(Guest *guest, const uint32_t *arg UNUSED) {
    return wide_result(guest, clock_calendar_ms(guest));
}

bool serve_cycles(Guest *guest, const uint32_t *arg UNUSED) {
    return wide_result(guest, guest->instructions + guest->stall_cycles);
}

static bool sleep_ms(Guest *guest, uint32_t milliseconds) {
    clock_sleep(guest, milliseconds * UINT64_C(1000));
    return true;
}

bool serve_sleep(Guest *guest, const uint32_t *arg) {
    if ((int32_t)arg[0] < 0)
        return service_refuse(guest, "the time to sleep, in a0, is negative");
    return sleep_ms(guest, arg[0]);
}

// No board has a synthesiser: a note keeps only its timing.
bool serve_note(Guest *guest UNUSED, const uint32_t *arg UNUSED) {
    return true;
}

bool serve_note_and_wait(Guest *guest, const uint32_t *arg) {
    return sleep_ms(guest, (int32_t)arg[1] < 0 ? DEFAULT_NOTE_MS : arg[1]);
}
