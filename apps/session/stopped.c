// Works out why a command stopped running the guest, and says so in events.
#include "apps/session/process/scheduler.h"
#include "apps/session/source.h"

#include <inttypes.h>
#include <stdio.h>

static void note(const Guest *guest, const char *message, const char *help) {
    event_diagnose_at(guest->program, guest->pc,
                      (Diagnostic){SEVERITY_NOTE, .message = message, .help = help});
}

static StoppedEvent explain_limit(const Guest *guest, StopReason reason, const char *what,
                                  uint64_t limit, const char *unit) {
    char message[72];
    snprintf(message, sizeof message, "stopped at the %s limit of %" PRIu64 " %s", what, limit,
             unit);
    const char *help = guest->stop == STOP_INPUT ? "the program was waiting for input"
                                                 : guest_advise_on_loop(guest);
    event_diagnose_at(guest->program, guest->pc, (Diagnostic){.message = message, .help = help});
    return (StoppedEvent){reason, .status = STATUS_LIMIT};
}

static StoppedEvent explain_guest(const Guest *guest) {
    switch (guest->stop) {
    case STOP_EXIT: return (StoppedEvent){.reason = REASON_EXIT};
    case STOP_FAULT:
        scheduler_report_fault(guest, guest->program);
        if (guest_is_stuck(guest))
            return (StoppedEvent){REASON_STEP_LIMIT, .status = STATUS_LIMIT};
        return (StoppedEvent){REASON_FAULT, .status = STATUS_FAULT};
    case STOP_EBREAK:
        if (!session.options.quiet)
            note(guest, "stopped here, after an ebreak", NULL);
        return (StoppedEvent){.reason = REASON_EBREAK};
    default: return (StoppedEvent){.reason = REASON_DONE};
    }
}

static StoppedEvent explain(const Guest *guest, RunResult result) {
    const Options *options = &session.options;
    switch (result) {
    case RUN_INTERRUPTED:
        note(guest, "interrupted here", guest_advise_on_loop(guest));
        return (StoppedEvent){.reason = REASON_INTERRUPTED};
    case RUN_STEP_LIMIT:
        return explain_limit(guest, REASON_STEP_LIMIT, "step", options->max_steps, "instructions");
    case RUN_TIME_LIMIT:
        return explain_limit(guest, REASON_TIME_LIMIT, "time", options->timeout_ms, "ms");
    case RUN_OUTPUT_LIMIT:
        return explain_limit(guest, REASON_OUTPUT_LIMIT, "output", options->max_output, "bytes");
    default: return explain_guest(guest);
    }
}

StoppedEvent session_stopped(Guest *guest, RunResult result) {
    if (result == RUN_BROKEN)
        source_forget_all();
    text_notice_losses();
    if (result == RUN_BROKEN || result == RUN_CANCELLED)
        return (StoppedEvent){.status = STATUS_FAILED};
    StoppedEvent stopped = explain(guest, result);
    EACH_TOOL(tool) {
        if (tool->explain)
            tool->explain(guest, &stopped);
    }
    event_emit(&(Event){EVENT_STOPPED, guest, .stopped = stopped});
    EACH_TOOL(tool) {
        int status = tool->stopped ? tool->stopped(guest) : 0;
        if (stopped.status == 0)
            stopped.status = status;
    }
    return stopped;
}
