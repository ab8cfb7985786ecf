// Switches the debugger between recording and leaping: see leap.h.
#include "apps/analysis/debug/debugger.h"
#include "apps/machines/devices/devices.h"

// A long leap is cut into several, each so many times longer than what going back records of it.
enum { LEAP_TO_RECORDED = 32 };

// A leap this short hardly pays for its checkpoint. Each in a row doubles the wait for the next.
enum { SHORT_LEAP = 16384, MOST_SHORT_LEAPS = 10 };

Leap *leap_at(Debugger *debugger, uint32_t index) {
    Leap *leap = &debugger->leaps[index % LIMIT_LEAPS];
    bool is_kept = leap->index == index && (leap->from_start || leap->checkpoint.size != 0);
    return is_kept ? leap : NULL;
}

static Leap *open_leap(Debugger *debugger) {
    return &debugger->leaps[debugger->leap_count % LIMIT_LEAPS];
}

static bool is_repeatable_now(const Guest *guest, bool with_journal) {
    return guest->services->keep_input &&
           (BOARD_HAS_CHECKPOINTS && with_journal ? !devices_use_hardware(guest)
                                                  : devices_repeatable(guest));
}

void leap_resume(Debugger *debugger, Guest *guest) {
    Leap *leap = open_leap(debugger);
    leap->repeats_to = guest->instructions;
    leap->outside_calls = guest->csr.outside_calls;
    debugger->mode = MODE_LEAPING;
    guest_unobserve(guest, &debugger->observer);
    guest->calls.stop_depth = debugger->goal.over_calls ? debugger->goal.depth : CALLS_NO_STOP;
}

bool leap_begin(Debugger *debugger, Guest *guest) {
    bool wants_journal = guest->csr.journal_uses != 0 || !devices_repeatable(guest);
    if (!is_repeatable_now(guest, wants_journal))
        return false;
    Leap *leap = open_leap(debugger);
    history_rewinding(&debugger->history, guest);
    leap->from_start =
        !checkpoint_save(&leap->checkpoint, guest, wants_journal ? LIMIT_JOURNAL_BYTES : 0);
    if (leap->from_start && replay_obstacle(guest) != DEBUG_OK) {
        leap->from_start = false;
        return false;
    }
    if (leap->from_start)
        history_release(&debugger->history, guest); // the engines can use its RAM
    debugger->replayed = false;
    leap->index = debugger->leap_count;
    leap->began_at = guest->instructions;
    leap->journal_start = wants_journal ? leap->checkpoint.size : 0;
    debugger->journal = (Journal){.entries = wants_journal ? &leap->checkpoint : NULL};
    guest->journal = &debugger->journal;
    leap_resume(debugger, guest);
    return true;
}

static bool has_filled_journal(const Leap *leap) {
    return BOARD_HAS_CHECKPOINTS && leap->journal_start != 0 &&
           leap->checkpoint.size > leap->journal_start + LIMIT_JOURNAL_BYTES / 2;
}

// The engines pause straight after an instruction that used the outside world.
void leap_end(Debugger *debugger, Guest *guest) {
    Leap *leap = open_leap(debugger);
    bool went_outside = leap->outside_calls != guest->csr.outside_calls;
    leap->is_cut = went_outside || !is_repeatable_now(guest, leap->journal_start != 0);
    if (went_outside && guest->instructions > leap->repeats_to)
        leap->repeats_to = guest->instructions - 1;
    debugger->mode = MODE_RECORDING;
    guest->pausing = false;
    if (!debugger->journal.replaying)
        guest->journal = NULL;
    guest->calls.stop_depth = CALLS_NO_STOP;
    guest_observe(guest, &debugger->observer);
    bool was_short = went_outside && guest->instructions - leap->began_at < SHORT_LEAP &&
                     !has_filled_journal(leap);
    debugger->short_leaps = was_short ? MIN_OF(debugger->short_leaps + 1, MOST_SHORT_LEAPS) : 0;
    history_add_leap(&debugger->history, guest, debugger->leap_count++);
    debugger_postpone_leap(debugger, guest);
}

void leap_tick(Debugger *debugger, Guest *guest) {
    Leap *leap = open_leap(debugger);
    if (leap->outside_calls != guest->csr.outside_calls ||
        !is_repeatable_now(guest, leap->journal_start != 0)) {
        leap_end(debugger, guest);
        return;
    }
    leap->repeats_to = guest->instructions;
    uint64_t longest =
        (uint64_t)LEAP_TO_RECORDED * LIMIT_RECORDED_OF_LEAP + 8 * leap->checkpoint.size;
    if (guest->instructions - leap->began_at > longest && !leap->from_start &&
        guest->stop == STOP_SLICE && !debugger->journal.replaying) {
        leap_end(debugger, guest);
        leap_begin(debugger, guest);
    }
}
