// Runs the program again, silently, to where it stands.
#include "apps/analysis/debug/replay.h"

#include "apps/analysis/debug/debugger.h"
#include "apps/machines/devices/devices.h"
#include "kernel/lib/bytes.h"

#include <stdio.h>

enum { NOTICEABLE_INSTRUCTIONS = 10000000 };

static DebugError find_obstacle(const Guest *guest) {
    if (debugger_current() && debugger_current()->edited)
        return DEBUG_PAST_EDITED;
    if (guest->csr.outside_calls != 0)
        return DEBUG_PAST_OUTSIDE;
    if (!devices_repeatable(guest))
        return DEBUG_PAST_DEVICES;
    return guest->services->keep_input ? DEBUG_OK : DEBUG_PAST_INPUT;
}

static uint32_t digest(const Guest *guest) {
    uint32_t crc = crc32_update(guest->pc, guest->x, sizeof guest->x);
    crc = crc32_update(crc, guest->f, sizeof guest->f);
    return crc32_update(crc, &guest->instructions, sizeof guest->instructions);
}

static bool copy_buffer(Arena *arena, Buffer *to, const Buffer *from) {
    if (!buffer_reserve(arena, to, from->size))
        return false;
    to->size = 0;
    return buffer_append(arena, to, from->bytes, from->size); // there is room: nothing moves
}

// A new guest that has the old one's input still to read; the old one if there is no room for that.
static Guest *restart(Guest *old) {
    Arena *arena = old->arena;
    Buffer input = {0};
    bool input_ended = old->services->input_ended;
    if (!copy_buffer(arena, &input, &old->services->input))
        return old;
    session_reset();
    Guest *guest = session_guest();
    if (guest && !copy_buffer(arena, &guest->services->input, &input))
        guest = NULL;
    if (guest)
        guest->services->input_ended = input_ended;
    buffer_free(arena, &input);
    return guest;
}

// An ebreak on the way is no reason to stop.
static RunResult run_to(Guest *guest, uint64_t instructions) {
    RunResult result = RUN_STOPPED;
    while (result == RUN_STOPPED && guest->instructions < instructions && !guest_has_ended(guest))
        result = session_run(guest, instructions - guest->instructions);
    return result;
}

static DebugError run_again(Guest *guest, uint64_t end, bool ended, uint64_t recorded) {
    RunResult result = run_to(guest, end - MIN_OF(recorded, end));
    Debugger *debugger = NULL;
    if (recorded != 0 && debugger_open(&guest, &debugger))
        return DEBUG_REPLAY_NO_ROOM;
    if (result == RUN_STOPPED)
        result = run_to(guest, ended ? end + 1 : end); // an exit or a fault is not counted
    if (debugger && result != RUN_BROKEN) {
        debugger->replayed = true;
        history_settle(&debugger->history, guest);
    }
    return result == RUN_STOPPED ? DEBUG_OK : DEBUG_REPLAY_STOPPED;
}

static void announce(uint64_t instructions) {
    char message[64];
    snprintf(message, sizeof message, "replaying %llu instructions; Ctrl-C gives up",
             (unsigned long long)instructions);
    if (instructions >= NOTICEABLE_INSTRUCTIONS)
        event_diagnose(&(Diagnostic){SEVERITY_NOTE, .message = message});
}

DebugError replay(uint64_t recorded) {
    Guest *old = session_current_guest();
    DebugError error = find_obstacle(old);
    if (error)
        return error;
    uint64_t end = old->instructions;
    uint32_t expected = digest(old);
    bool ended = guest_has_ended(old);
    announce(end);
    Guest *guest = restart(old);
    if (!guest || guest->instructions != 0)
        return DEBUG_REPLAY_NO_ROOM;
    guest->muted = true;
    error = run_again(guest, end, ended, recorded);
    guest->muted = false;
    if (error || digest(guest) == expected)
        return error;
    session_reset();
    return DEBUG_REPLAY_DIFFERED;
}
