// A guest's beginning and end, and its observers.
#include "apps/vm/guest.h"

#include "apps/vm/memory.h"
#include "apps/vm/trap.h"

#include <string.h>

static void set_registers(Guest *guest) {
    const Program *program = guest->program;
    guest->pc = program->entry;
    guest->x[REG_SP] = program_align_sp(program, program->map->sp);
    guest->x[REG_GP] = program->map->gp;
    guest->x[REG_RA] = program->entry_is_function ? GUEST_RETURN_ADDRESS : 0;
}

Guest *guest_create(const Program *program, bool smc) {
    uint8_t *mark = arena_mark(program->arena);
    Guest *guest = arena_alloc(program->arena, sizeof *guest);
    if (!guest)
        return NULL;
    guest->arena = program->arena;
    guest->program = program;
    guest->smc = smc;
    guest->stop_at = UINT64_MAX;
    if (!memory_create(guest) || !services_create(guest)) {
        arena_release(program->arena, mark);
        return NULL;
    }
    set_registers(guest);
    trap_reset(guest);
    return guest;
}

// What running needs of a program: no symbols, lines or initial data.
static Program *copy_program(const Program *from, Arena *arena) {
    MemoryMap *map = arena_alloc(arena, sizeof *map);
    Program *program =
        map ? program_create(arena, from->machine, memcpy(map, from->map, sizeof *map)) : NULL;
    if (!program || !buffer_append(arena, &program->text, from->text.bytes, from->text.size))
        return NULL;
    program->entry = from->entry;
    program->data_end = from->data_end;
    program->heap = from->heap;
    program->entry_is_function = from->entry_is_function;
    program->compressed = from->compressed;
    return program;
}

static bool copy_guest(Guest *guest, const Guest *parent, Arena *arena) {
    memcpy(guest, parent, offsetof(Guest, devices));
    guest->arena = arena;
    guest->program = copy_program(parent->program, arena);
    return guest->program && memory_copy(guest, parent) && services_fork(guest, parent) &&
           devices_fork(guest, parent);
}

Guest *guest_fork(const Guest *parent, Arena *arena) {
    uint8_t *mark = arena_mark(arena);
    Guest *guest = arena_alloc(arena, sizeof *guest);
    if (guest && copy_guest(guest, parent, arena))
        return guest;
    arena_release(arena, mark);
    return NULL;
}

// Each word is written back unchanged, because the arena may have put something else there by now.
void guest_discard(Guest *guest) {
    volatile uint32_t *words = guest->generated;
    for (uint32_t i = 0; i < guest->generated_words; i++)
        words[i] = words[i];
    guest->generated_words = 0;
}

static Observer **link_to(Guest *guest, const Observer *observer) {
    Observer **link = &guest->observers;
    while (*link && *link != observer)
        link = &(*link)->next;
    return link;
}

void guest_observe(Guest *guest, Observer *observer) {
    Observer **link = link_to(guest, observer);
    if (!*link) {
        observer->next = NULL;
        *link = observer;
        guest->steps.stamp--; // the decoded instructions hold another observer's notes
    }
}

void guest_unobserve(Guest *guest, Observer *observer) {
    Observer **link = link_to(guest, observer);
    if (*link) {
        *link = observer->next;
        guest->steps.stamp--;
    }
}

bool guest_raise(Guest *guest, Cause cause, uint32_t value, const char *detail) {
    guest->fault = (Fault){cause, value, detail};
    return false;
}
