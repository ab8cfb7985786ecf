// Runs a guest for `rvbox test`, and ends early one that only sleeps or waits for input.
#include "apps/ui/host/attempt.h"

#include "apps/ui/shell.h"
#include "apps/vm/clock.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"

// The guest runs in stretches, and is checked for idling after each. A stretch is a count of
// instructions, not a time, so the verdict is the same on every run.
enum { FIRST_STRETCH = 1 << 12, LONGEST_STRETCH = 1 << 20 };

// Under `clock steps` a sleep takes no time, but it counts towards the time limit.
static bool overslept(const Guest *guest) {
    uint64_t limit = session.options.timeout_ms * 1000ull * clock_ticks_per_us(guest);
    return limit != 0 && guest->csr.clock.by_steps && guest->csr.clock.skipped > limit;
}

static bool is_starved(const Guest *guest) {
    return guest->stop == STOP_STEPS && guest->services->reads_past_end > LIMIT_READS_PAST_END;
}

RunResult attempt_run(Guest *guest) {
    for (uint32_t stretch = FIRST_STRETCH;; stretch = MIN_OF(2 * stretch, LONGEST_STRETCH)) {
        RunResult result = session_run(guest, stretch);
        if (result != RUN_STOPPED || guest->stop != STOP_STEPS || overslept(guest) ||
            is_starved(guest))
            return result;
    }
}

int attempt_report(Guest *guest, RunResult result) {
    if (result == RUN_BROKEN || !(overslept(guest) || is_starved(guest)))
        return shell_report(guest, result);
    const char *why = overslept(guest) ? "the program sleeps for longer than the time limit"
                                       : "the program keeps waiting for input, which has ended";
    event_diagnose_at(guest->program, guest->pc, (Diagnostic){SEVERITY_ERROR, .message = why});
    shell_report(guest, result);
    shell_value("status", "time_limit");
    return STATUS_LIMIT;
}

static int command_attempt(char *arguments) {
    (void)arguments;
    Guest *guest = session_guest();
    return guest ? attempt_report(guest, attempt_run(guest)) : session_failure();
}

SHELL_COMMAND(attempt) = {"attempt",       "",         "run the program for the host to grade",
                          command_attempt, GROUP_HOST, false};
