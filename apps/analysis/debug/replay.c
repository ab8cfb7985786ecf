// Runs the program again, silently, from its start or from a checkpoint.
#include "apps/analysis/debug/replay.h"

#include "apps/analysis/debug/debugger.h"
#include "apps/analysis/profile/profile.h"
#include "apps/machines/devices/devices.h"
#include "kernel/lib/bytes.h"

#include <stdio.h>

enum { NOTICEABLE_INSTRUCTIONS = 10000000 };

DebugError replay_obstacle(const Guest *guest) {
    if (debugger_current() && debugger_current()->edited)
        return DEBUG_PAST_EDITED;
    if (outside_uses(guest) != 0)
        return DEBUG_PAST_OUTSIDE;
    if (!devices_repeatable(guest))
        return DEBUG_PAST_DEVICES;
    return guest->services->keep_input ? DEBUG_OK : DEBUG_PAST_INPUT;
}

OUT_OF_LINE static uint32_t digest_of(const Guest *guest) {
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
OUT_OF_LINE static Guest *restart(Guest *old) {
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

// Where a replay is to stop. A trap takes no instruction, so the count alone does not tell.
typedef struct Destination {
    uint64_t instructions;
    uint32_t pc, digest;
    bool ended;
    bool is_exact; // otherwise only the count is known
} Destination;

static Destination destination;

OUT_OF_LINE static void aim_where_it_stands(const Guest *guest) {
    destination = (Destination){guest->instructions, guest->pc, digest_of(guest),
                                guest_has_ended(guest), true};
}

// False if it was interrupted. An ebreak on the way is no reason to stop.
static bool run_to(Guest *guest, uint64_t instructions) {
    RunResult result = RUN_STOPPED;
    guest->muted = true;
    while (result == RUN_STOPPED && guest->instructions < instructions && !guest_has_ended(guest))
        result = session_run(guest, instructions - guest->instructions);
    guest->muted = false;
    return result == RUN_STOPPED;
}

// An exit, a fault and the entry into a handler each come after the last instruction is counted.
static bool take_last_step(Guest *guest) {
    Debugger *debugger = debugger_current();
    if (destination.ended)
        return run_to(guest, destination.instructions + 1);
    if (!destination.is_exact || guest->pc == destination.pc || !debugger)
        return true;
    debugger->goal = (Goal){GOAL_ADDRESS, .address = destination.pc};
    guest->muted = true;
    RunResult result = session_run(guest, 1);
    guest->muted = false;
    debugger->goal = (Goal){0};
    return result == RUN_STOPPED;
}

// The guest may be leaping. If it has a debugger, the last `recorded` instructions are recorded.
static DebugError run_again(Guest *guest, uint64_t recorded) {
    Debugger *debugger = debugger_current();
    bool arrived =
        run_to(guest, destination.instructions - MIN_OF(recorded, destination.instructions));
    if (debugger && debugger->mode == MODE_LEAPING)
        leap_end(debugger, guest);
    arrived = arrived && run_to(guest, destination.instructions) && take_last_step(guest);
    if (debugger) {
        history_settle(&debugger->history, guest);
        debugger_pass(debugger, guest);
    }
    if (!arrived)
        return DEBUG_REPLAY_STOPPED;
    if (!destination.is_exact || digest_of(guest) == destination.digest)
        return DEBUG_OK;
    session_reset();
    return DEBUG_REPLAY_DIFFERED;
}

OUT_OF_LINE static void announce(uint64_t instructions) {
    char message[64];
    snprintf(message, sizeof message, "replaying %llu instructions; Ctrl-C gives up",
             (unsigned long long)instructions);
    if (instructions >= NOTICEABLE_INSTRUCTIONS)
        event_diagnose(&(Diagnostic){SEVERITY_NOTE, .message = message});
}

static DebugError replay_from_start(bool debugged) {
    announce(destination.instructions);
    Guest *guest = restart(session_current_guest());
    Debugger *debugger;
    if (!guest || guest->instructions != 0 || (debugged && debugger_open(&guest, &debugger)))
        return DEBUG_REPLAY_NO_ROOM;
    if (!debugged)
        return run_again(guest, 0);
    bool leaps = destination.instructions > LIMIT_RECORDED_OF_LEAP && leap_begin(debugger, guest);
    debugger->replayed = !leaps || debugger->leaps[0].from_start;
    return run_again(guest, debugger->replayed ? LIMIT_HISTORY_CHANGES : LIMIT_RECORDED_OF_LEAP);
}

DebugError replay(bool debugged) {
    const Guest *guest = session_current_guest();
    aim_where_it_stands(guest);
    DebugError error = replay_obstacle(guest);
    return error ? error : replay_from_start(debugged);
}

static void return_to_checkpoint(Debugger *debugger, Guest *guest, Leap *leap) {
    profile_rewinding(guest);
    checkpoint_restore(&leap->checkpoint, guest);
    history_rewound(&debugger->history, guest);
    debugger->journal = (Journal){leap->journal_start ? &leap->checkpoint : NULL,
                                  leap->journal_start, .replaying = true};
    guest->journal = &debugger->journal;
}

// Runs through the leap at full speed, and gives the count just after its last breakpoint hit.
static bool scan(Debugger *debugger, Guest *guest, Leap *leap, uint64_t *end) {
    return_to_checkpoint(debugger, guest, leap);
    debugger->scan.end = *end;
    debugger->scan.after_last_hit = leap->began_at;
    leap_resume(debugger, guest);
    bool finished = run_to(guest, *end);
    *end = debugger->scan.after_last_hit;
    debugger->scan.end = 0;
    if (debugger->mode == MODE_LEAPING)
        leap_end(debugger, guest);
    return finished && history_take_leap(&debugger->history, &debugger->leap_count);
}

static DebugError replay_from_checkpoint(Debugger *debugger, Guest *guest, Leap *leap,
                                         bool to_last_hit) {
    debugger->leap_count = leap->index;
    if (to_last_hit && !guest->observers->next && !leap->is_cut) {
        destination.is_exact = destination.ended = false;
        if (!scan(debugger, guest, leap, &destination.instructions))
            return DEBUG_REPLAY_STOPPED;
    }
    return_to_checkpoint(debugger, guest, leap);
    if (destination.instructions - leap->began_at > LIMIT_RECORDED_OF_LEAP)
        leap_resume(debugger, guest);
    return run_again(guest, LIMIT_RECORDED_OF_LEAP);
}

DebugError replay_leap(Leap *leap, bool to_last_hit) {
    Guest *guest = session_current_guest();
    Debugger *debugger = debugger_current();
    aim_where_it_stands(guest);
    if (leap->is_cut)
        destination = (Destination){.instructions = leap->repeats_to};
    if (!BOARD_HAS_CHECKPOINTS || leap->from_start)
        return replay_from_start(true);
    leap->checkpoint.spare = false; // the replay reads its journal
    DebugError error = replay_from_checkpoint(debugger, guest, leap, to_last_hit);
    if (debugger_current()) { // a replay that differed has discarded the guest
        leap->checkpoint.spare = true;
        debugger->journal.replaying = false;
        guest->journal = NULL;
    }
    return error;
}
