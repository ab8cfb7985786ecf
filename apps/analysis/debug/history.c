// Writes the undo log as the guest runs, and undoes its steps.
#include "apps/analysis/debug/history.h"

#include "apps/analysis/debug/place.h"
#include "apps/machines/devices/devices.h"
#include "apps/vm/memory.h"
#include "apps/vm/semantics.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum { FEWEST_CHANGES = 8, LEFT_FREE = 1280 };

// Takes most of what is free on a small board, but leaves enough for `view` where it can. The guest
// gets the rest back as soon as it needs it.
static bool reserve_ring(History *history, Arena *arena) {
    size_t room = arena_room(arena), left = MAX_OF(room / 4, MIN_OF(room / 2, (size_t)LEFT_FREE));
    size_t changes = MIN_OF((room - left) / sizeof(Change), LIMIT_HISTORY_CHANGES);
    history->held = 0;
    if (changes < FEWEST_CHANGES ||
        !buffer_reserve(arena, &history->ring, changes * sizeof(Change)))
        return false;
    history->ring.size = changes * sizeof(Change);
    return true;
}

static void save(History *history, Guest *guest, Change change) {
    if (history->head >= history->ring.size) {
        history->head = history->counted = 0;
        history->held = MIN_OF(history->held, history->ring.size);
        if (history->ring.size == 0 && !reserve_ring(history, guest->arena))
            return;
    }
    *(Change *)(history->ring.bytes + history->head) = change;
    history->counted = history->head += sizeof change;
    history->held += sizeof change;
}

static void save_mark(History *history, Guest *guest, ChangeKind kind) {
    save(history, guest, (Change){.target = TARGET(kind, 0)});
}

static void save_guest_word(History *history, Guest *guest, size_t offset) {
    uint32_t old = *(const Word *)((uint8_t *)guest + offset);
    save(history, guest, (Change){.target = TARGET(CHANGE_GUEST, offset), .old = old});
}

void history_save_register(History *history, Guest *guest, unsigned reg) {
    save_guest_word(history, guest, register_offset(reg));
    if (reg >= REG_F0)
        save_guest_word(history, guest, register_offset(reg) + sizeof(Word));
}

void history_save_memory(History *history, Guest *guest, uint32_t address, uint32_t size) {
    for (uint32_t words = ((address & 3) + size + 3) / 4; words > 0; words--, address += 4) {
        const uint8_t *word = memory_at(guest, address & ~3u, false);
        uint32_t old = word ? *(const Word *)word : 0;
        if (word || guest_peek(guest, address & ~3u, &old, sizeof old))
            save(history, guest, (Change){.target = address & ~3u, .old = old});
    }
}

// Saves the words of `copy` that `live` no longer agrees with, and brings the copy up to date.
static void save_differences(History *history, Guest *guest, uint32_t target, void *copy,
                             const void *live, size_t size) {
    Word *old = copy;
    const Word *now = live;
    for (size_t i = 0; i < size / sizeof(Word); i++) {
        if (old[i] == now[i])
            continue;
        save(history, guest, (Change){.target = target + TARGET(0, 4 * i) - TARGET(0, 0), old[i]});
        old[i] = now[i];
    }
}

// Without room for the copy nothing can be undone faithfully, so nothing is held.
static void copy_devices(History *history, Guest *guest) {
    if (!history->devices)
        history->devices = arena_alloc(guest->arena, devices_state_size(guest));
    if (history->devices)
        memcpy(history->devices, devices_state(guest), devices_state_size(guest));
    else
        history->held = 0;
}

static void copy_hidden(History *history, Guest *guest) {
    memcpy(&history->hidden.csr, &guest->csr, sizeof guest->csr);
    memcpy(&history->hidden.services, &guest->services->state, sizeof guest->services->state);
    if (guest->devices)
        copy_devices(history, guest);
}

static void save_hidden(History *history, Guest *guest) {
    // Nothing can be added to a leap. Its checkpoint has all that it overwrote.
    if (history->held != 0 && history->ring.size != 0 &&
        change_kind(history_change(history, 0)) == CHANGE_LEAP) {
        copy_hidden(history, guest);
        return;
    }
    HiddenState *hidden = &history->hidden;
    save_differences(history, guest, TARGET(CHANGE_GUEST, offsetof(Guest, csr)), &hidden->csr,
                     &guest->csr, sizeof guest->csr);
    save_differences(history, guest, TARGET(CHANGE_SERVICES, 0), &hidden->services,
                     &guest->services->state, sizeof hidden->services);
    if (history->devices) {
        save_differences(history, guest, TARGET(CHANGE_DEVICES, 0), history->devices,
                         devices_state(guest), devices_state_size(guest));
    } else if (guest->devices) {
        save_mark(history, guest, CHANGE_DEVICES_MADE);
        copy_devices(history, guest);
    }
}

void history_begin(History *history, Guest *guest) {
    history->ring.spare = true;
    history->began_at = guest->instructions;
    copy_hidden(history, guest);
}

void history_release(History *history, Guest *guest) {
    buffer_free(guest->arena, &history->ring);
    history->began_at = guest->instructions;
    history->open = OPEN_NONE;
    history->held = 0;
}

static void begin_step(History *history, Guest *guest, OpenStep open) {
    history->opened_at = (uint32_t)guest->instructions;
    history->open = open;
    save(history, guest, first_change(guest, REG_ZERO, guest->pc));
    if ((uint32_t)guest->stall_cycles != 0)
        save_guest_word(history, guest, offsetof(Guest, stall_cycles));
}

void history_open_forced(History *history, Guest *guest, ChangeKind why) {
    history_settle(history, guest);
    save_hidden(history, guest);
    begin_step(history, guest, OPEN_FORCED);
    save_mark(history, guest, why);
}

void history_note_trap(History *history, Guest *guest) {
    if (history->open == OPEN_NONE || (uint32_t)guest->instructions == history->opened_at) {
        history_open_forced(history, guest, CHANGE_TRAP);
        return;
    }
    history->open = OPEN_HIDDEN;
    save_mark(history, guest, CHANGE_INTERRUPT);
}

void history_add_leap(History *history, Guest *guest, uint32_t index) {
    copy_hidden(history, guest);
    save(history, guest, (Change){TARGET(CHANGE_LEAP, 0) | TARGET_FIRST, index, guest->pc});
}

// Notes what the engine is about to do to the call stack.
static void save_jump(History *history, Guest *guest, const Step *step) {
    const Calls *calls = &guest->calls;
    Call call = call_made_by(guest, &step->insn, step->pc);
    if (is_call(&step->insn) && !calls_repeats(calls, call))
        save_mark(history, guest, CHANGE_CALL);
    uint32_t ended =
        is_indirect_jump(&step->insn) ? calls_ended_by(calls, &step->insn, call.entry) : 0;
    for (uint32_t level = 0; level < ended; level++) {
        if (level >= calls_known(calls)) {
            save_mark(history, guest, CHANGE_RETURN_UNKNOWN);
        } else {
            save(history, guest, return_state_change(calls_at(calls, level)));
            save(history, guest, return_change(calls_at(calls, level)));
        }
    }
}

static OpenStep reach_of(const Guest *guest, const Step *step) {
    switch (step->insn.kind) {
    case CLASS_ATOMIC:
    case CLASS_FENCE:
    case CLASS_CSR:
    case CLASS_SYSTEM: return OPEN_HIDDEN;
    default: break;
    }
    if (step->insn.access)
        return memory_at(guest, step->address, insn_stores(&step->insn)) ? OPEN_PLAIN : OPEN_HIDDEN;
    return step->insn.kind >= CLASS_FADD ? OPEN_FLOAT : OPEN_PLAIN;
}

static void save_service_results(History *history, Guest *guest) {
    uint64_t reads = 0, writes = 0;
    service_registers(guest, &reads, &writes);
    for (writes |= 1 << REG_A0; writes; writes &= writes - 1)
        history_save_register(history, guest, (unsigned)__builtin_ctzll(writes));
}

void history_save_effects(History *history, Guest *guest, const Step *step) {
    const Insn *insn = &step->insn;
    if (insn->rd != REG_ZERO)
        history_save_register(history, guest, insn->rd);
    if (insn_stores(insn))
        history_save_memory(history, guest, step->address, insn->access);
    if (insn->kind == CLASS_JUMP)
        save_jump(history, guest, step);
    if (insn->op == OP_ECALL)
        save_service_results(history, guest);
}

void history_open(History *history, Guest *guest, const Step *step) {
    OpenStep reach = reach_of(guest, step);
    if (reach == OPEN_HIDDEN)
        save_hidden(history, guest); // what changed between instructions is the last step's
    begin_step(history, guest, reach);
    history_save_effects(history, guest, step);
}

const Change *history_change(const History *history, uint32_t age) {
    uint32_t back = (age + 1) * sizeof(Change);
    uint32_t offset = history->head - back + (back > history->head ? history->ring.size : 0);
    return (const Change *)(history->ring.bytes + offset);
}

uint32_t history_reach(const History *history, uint32_t age) {
    uint32_t held = MIN_OF(history->held, history->ring.size) / sizeof(Change);
    for (; age < held; age++)
        if (history_change(history, age)->target & TARGET_FIRST)
            return age + 1;
    return 0;
}

static Change take(History *history) {
    const Change *change = history_change(history, 0);
    history->held = MIN_OF(history->held, history->ring.size) - sizeof(Change);
    history->counted = history->head = (uint32_t)((const uint8_t *)change - history->ring.bytes);
    return *change;
}

// The instruction waited for input or faulted, so it changed nothing.
static void drop_step(History *history) {
    uint32_t size = history_last_size(history);
    if (size == 0)
        history->held = 0;
    for (; size > 0; size--)
        take(history);
}

void history_settle(History *history, Guest *guest) {
    OpenStep open = history->open;
    history->open = OPEN_NONE;
    if (open == OPEN_NONE)
        return;
    if ((uint32_t)guest->instructions == history->opened_at) {
        if (open != OPEN_FORCED && guest->stop != STOP_EXIT) {
            drop_step(history);
            return;
        }
        save_mark(history, guest, CHANGE_UNCOUNTED);
    }
    if (open >= OPEN_HIDDEN ||
        (open == OPEN_FLOAT && guest->csr.fflags != history->hidden.csr.fflags))
        save_hidden(history, guest);
}

static void undo_change(History *history, Guest *guest, const Change *change) {
    uint32_t location = change_location(change);
    switch (change_kind(change)) {
    case CHANGE_MEMORY: guest_poke(guest, location, &change->old, 4); break;
    case CHANGE_GUEST: memcpy((uint8_t *)guest + location, &change->old, 4); break;
    case CHANGE_SERVICES:
        memcpy((uint8_t *)&guest->services->state + location, &change->old, 4);
        break;
    case CHANGE_DEVICES: memcpy((uint8_t *)devices_state(guest) + location, &change->old, 4); break;
    case CHANGE_DEVICES_MADE: devices_reset(guest); break;
    case CHANGE_UNCOUNTED: guest->instructions++; break;
    case CHANGE_CALL: calls_pop(&guest->calls); break;
    case CHANGE_RETURN_UNKNOWN: guest->calls.forgotten++; break;
    case CHANGE_RETURN: {
        const Change *state = history_change(history, 0);
        calls_push(&guest->calls, (Call){change->old, change->pc, state->old, state->pc});
        break;
    }
    default: break;
    }
}

bool history_undo(History *history, Guest *guest) {
    uint32_t size = history_last_size(history);
    if (size == 0)
        return false;
    guest->instructions--;
    for (; size > 0 && history->ring.size != 0; size--) {
        Change change = take(history);
        undo_change(history, guest, &change);
        guest->pc = change.pc;
    }
    return true;
}

bool history_take_leap(History *history, uint32_t *index) {
    if (history_reach(history, 0) == 0 || change_kind(history_change(history, 0)) != CHANGE_LEAP)
        return false;
    *index = take(history).old;
    return true;
}

void history_rewinding(History *history, Guest *guest) {
    history_settle(history, guest);
    save_hidden(history, guest);
}

void history_rewound(History *history, Guest *guest) {
    guest->csr.clock.running = false;
    guest->resync = true;
    copy_hidden(history, guest);
}
