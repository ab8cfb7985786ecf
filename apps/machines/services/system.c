// A guest's start and its arguments; and the services for exit, time, sleep and notes.
#include "apps/machines/devices/device.h"
#include "apps/machines/services/handlers.h"
#include "apps/vm/clock.h"
#include "kernel/limits.h"

#include <string.h>

enum { DEFAULT_NOTE_MS = 1000, MIDI_LARGEST = 127, MIDDLE_C = 60, USUAL_VOLUME = 100 };
enum { ARGUMENT_AREA_BYTES = 4096 };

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

// Where the strings end: at the top of the page above sp, as in RARS; or at sp, as in Venus.
static uint32_t arguments_top(const Guest *guest) {
    uint32_t sp = guest->x[REG_SP];
    const Region *stack = memory_region(guest, sp);
    if (services_of(guest)->arguments == ARGUMENTS_AS_VENUS)
        return sp;
    return sp + 1 + (stack ? MIN_OF(stack->base + stack->size - 4 - sp, ARGUMENT_AREA_BYTES) : 0);
}

// What a program finds in argv[0], or NULL if its first argument is there. An ELF file's start-up
// code adds a name by itself.
static const char *own_name(const Guest *guest) {
    const Program *program = guest->program;
    const char *file = program_file_name(program, 0);
    if (file && program_is_compiled(program, program->entry))
        return "program";
    if (services_of(guest)->arguments == ARGUMENTS_AS_RARS)
        return NULL;
    return file && guest->services->convention == CONVENTION_AUTO ? file : "program";
}

// Copies a string to just below *top, and points to it from *slot. Both move on.
static bool place_argument(Guest *guest, const char *argument, uint32_t *top, uint32_t *slot) {
    size_t size = strlen(argument) + 1;
    *top -= size;
    *slot += 4;
    return guest_poke(guest, *top, argument, size) && poke_word(guest, *slot - 4, *top);
}

// Where argv goes, for so many pointers and bytes of text. The words after it are still 0.
static uint32_t argv_address(const Guest *guest, uint32_t count, uint32_t text_size) {
    enum { EMPTY_LISTS_BYTES = 16 }; // Linux's: the ends of argv, envp and the auxiliary vector
    uint32_t below_text = arguments_top(guest) - 1 - text_size, end = guest->x[REG_SP];
    if (services_of(guest)->arguments == ARGUMENTS_AS_LINUX)
        return ((below_text - EMPTY_LISTS_BYTES - 4 * count - 4) & ~15u) + 4;
    return (below_text < end ? (below_text & ~3u) - 4 : end) - 4 * count;
}

// The strings lie at the top of the stack, the first highest. Below are argc and argv, at sp.
bool services_set_arguments(Guest *guest, int given, const char *const *arguments) {
    const char *name = own_name(guest);
    uint32_t count = (uint32_t)given + (name ? 1 : 0), text_size = name ? strlen(name) + 1 : 0;
    if (!given && services_of(guest)->arguments == ARGUMENTS_AS_VENUS &&
        !guest->services->convention)
        return true;                 // Venus gives the name only with other arguments
    if (!count || !guest->x[REG_SP]) // bare metal has no stack yet
        return true;
    for (int i = 0; i < given; i++)
        text_size += strlen(arguments[i]) + 1;
    uint32_t top = arguments_top(guest), argv = argv_address(guest, count, text_size), slot = argv;
    if (name && !place_argument(guest, name, &top, &slot))
        return false;
    for (int i = 0; i < given; i++)
        if (!place_argument(guest, arguments[i], &top, &slot))
            return false;
    ArgumentRule rule = services_of(guest)->arguments;
    guest->x[REG_SP] =
        program_align_sp(guest->program, rule == ARGUMENTS_AS_VENUS ? argv : argv - 4);
    if (rule != ARGUMENTS_AS_LINUX || guest->program->entry_is_function) {
        guest->x[REG_A0] = count;
        guest->x[REG_A1] = argv;
    }
    return poke_word(guest, slot, 0) &&
           (rule == ARGUMENTS_AS_VENUS || poke_word(guest, argv - 4, count));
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

// As in RARS, a value that is out of range is replaced.
static uint32_t midi_value(uint32_t value, uint32_t otherwise) {
    return value <= MIDI_LARGEST ? value : otherwise;
}

static uint32_t note_ms(const uint32_t *arg) {
    return (int32_t)arg[1] < 0 ? DEFAULT_NOTE_MS : arg[1];
}

// No board has a synthesiser, but a front end that takes events may play the note.
bool serve_note(Guest *guest, const uint32_t *arg) {
    uint32_t pitch = midi_value(arg[0], MIDDLE_C), volume = midi_value(arg[3], USUAL_VOLUME);
    if (guest->devices)
        log_output(guest, SIGNAL_NOTE, midi_value(arg[2], 0),
                   volume << 24 | pitch << 16 | MIN_OF(note_ms(arg), UINT16_MAX));
    return true;
}

bool serve_note_and_wait(Guest *guest, const uint32_t *arg) {
    return serve_note(guest, arg) && sleep_ms(guest, note_ms(arg));
}
