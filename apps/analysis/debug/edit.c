// Changes made to a guest from outside. Each is a step of the history, so it can be undone.
#include "apps/analysis/check/check.h"
#include "apps/analysis/debug/debugger.h"
#include "apps/analysis/timing/timing.h"
#include "apps/vm/trap.h"
#include "kernel/console.h"

static void begin_edit(Debugger *debugger, Guest *guest) {
    timing_forget_code();
    debugger->hit.number = 0;
    history_settle(&debugger->history, guest);
    if (guest_has_ended(guest))
        guest->stop = STOP_STEPS;
    history_open_forced(&debugger->history, guest, CHANGE_EDIT);
}

static void end_edit(Debugger *debugger, Guest *guest) {
    history_settle(&debugger->history, guest);
    debugger->edited = true;
    guest->resync = true;
    check_forget_past(guest);
}

// Writes each byte back as it is, so that a write which would fail leaves no step behind.
static DebugError try_writing(Guest *guest, uint32_t address, size_t size) {
    for (uint8_t byte; size > 0; size--, address++) {
        if (!guest_peek(guest, address, &byte, 1))
            return peek_anywhere(guest, address, &byte, 1) ? DEBUG_READ_ONLY : DEBUG_UNMAPPED;
        if (!guest_poke(guest, address, &byte, 1))
            return DEBUG_NO_ROOM_TO_WRITE;
    }
    return DEBUG_OK;
}

DebugError debug_write(uint32_t address, const void *bytes, size_t size) {
    Guest *guest;
    Debugger *debugger;
    DebugError error = debugger_open(&guest, &debugger);
    if (error || (error = try_writing(guest, address, size)))
        return error;
    begin_edit(debugger, guest);
    history_save_memory(&debugger->history, guest, address, size);
    bool fits = guest_poke(guest, address, bytes, size);
    end_edit(debugger, guest);
    return fits ? DEBUG_OK : DEBUG_NO_ROOM_TO_WRITE;
}

static bool is_writable(Guest *guest, Place place) {
    uint32_t value;
    if (place.kind == PLACE_CSR)
        return csr_peek(guest, place.where, &value) && csr_poke(guest, place.where, value);
    return place.kind == PLACE_PC || (place.where != REG_ZERO && place.where < REG_COUNT);
}

static void set_register(History *history, Guest *guest, unsigned reg, uint64_t bits) {
    history_save_register(history, guest, reg);
    if (reg < REG_F0)
        guest->x[reg] = (uint32_t)terms_signed(terms_of(guest->program), (uint32_t)bits);
    else
        guest->f[reg - REG_F0] = bits;
}

DebugError debug_set(Place place, uint64_t bits) {
    if (place.kind == PLACE_MEMORY)
        return debug_write(place.where, &bits, place.size);
    Guest *guest;
    Debugger *debugger;
    DebugError error = debugger_open(&guest, &debugger);
    if (error || !is_writable(guest, place))
        return error ? error : DEBUG_READ_ONLY;
    begin_edit(debugger, guest);
    if (place.kind == PLACE_PC)
        guest->pc = (uint32_t)bits;
    else if (place.kind == PLACE_CSR)
        csr_poke(guest, place.where, (uint32_t)bits);
    else
        set_register(&debugger->history, guest, place.where, bits);
    end_edit(debugger, guest);
    return DEBUG_OK;
}

// In the sandbox.
static void execute_pending(void *argument) {
    Debugger *debugger = argument;
    guest_execute(debugger->pending.guest, debugger->pending.word);
}

// False if the engine broke. An instruction that waits for input is tried until it has some.
static bool execute(Debugger *debugger, Guest *guest, uint32_t word) {
    Insn insn = isa_decode(word);
    Step step = guest_step_at_pc(guest, &insn);
    history_save_effects(&debugger->history, guest, &step);
    debugger->pending.guest = guest;
    debugger->pending.word = word;
    while (session_call(execute_pending, debugger)) {
        if (guest->stop != STOP_INPUT || console_interrupted())
            return true;
        console_wait(CONSOLE_FOREVER);
    }
    return false;
}

DebugError debug_execute(const uint32_t *words, unsigned count, RunResult *run, bool *faulted) {
    Guest *guest;
    Debugger *debugger;
    DebugError error = debugger_open(&guest, &debugger);
    if (error)
        return error;
    begin_edit(debugger, guest);
    *run = RUN_BROKEN;
    for (unsigned i = 0; i < count && !guest_has_ended(guest); i++)
        if (!execute(debugger, guest, words[i]))
            return DEBUG_OK;
    *run = RUN_STOPPED;
    *faulted = guest->stop == STOP_FAULT;
    // A jump to pc is no endless loop here, so only an exit call ends the guest.
    if (guest->stop != STOP_EXIT || guest->ran_off_end)
        guest->stop = STOP_STEPS;
    end_edit(debugger, guest);
    return DEBUG_OK;
}
