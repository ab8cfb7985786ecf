// Says how a run ended, to the user and to the host's report.
#include "apps/session/options.h"
#include "apps/session/process/scheduler.h"
#include "apps/session/run.h"
#include "apps/session/source.h"
#include "apps/ui/commands.h"
#include "kernel/console.h"
#include "kernel/link.h"

#include <inttypes.h>

static void print_totals(const Guest *guest) {
    uint64_t us = session_elapsed_us();
    printf("%" PRIu64 " instruction%s in %" PRIu64 ".%03u ms\n", guest->instructions,
           guest->instructions == 1 ? "" : "s", us / 1000, (unsigned)(us % 1000));
}

static void report_limit(const Guest *guest, const char *what, uint64_t limit, const char *unit) {
    char message[72];
    snprintf(message, sizeof message, "stopped at the %s limit of %" PRIu64 " %s", what, limit,
             unit);
    shell_diagnose_at(guest->pc, SEVERITY_ERROR, message,
                      guest->stop == STOP_INPUT ? "the program was waiting for input" : NULL);
}

typedef struct Verdict {
    const char *status; // as the JSON report names it
    int exit_status;
} Verdict;

static Verdict explain_stop(const Guest *guest) {
    if (guest->stop == STOP_FAULT) {
        scheduler_report_fault(guest);
        return (Verdict){"fault", STATUS_FAULT};
    }
    if (guest->stop == STOP_EBREAK && !options.quiet)
        shell_diagnose_at(guest->pc, SEVERITY_NOTE, "stopped here, after an ebreak", NULL);
    return (Verdict){guest->stop == STOP_EXIT ? "exit" : "stopped", 0};
}

static Verdict explain(const Guest *guest, RunResult result) {
    switch (result) {
    case RUN_INTERRUPTED:
        shell_diagnose_at(guest->pc, SEVERITY_NOTE, "interrupted here", NULL);
        return (Verdict){"interrupted", 0};
    case RUN_STEP_LIMIT:
        report_limit(guest, "step", options.max_steps, "instructions");
        return (Verdict){"step_limit", STATUS_LIMIT};
    case RUN_TIME_LIMIT:
        report_limit(guest, "time", options.timeout_ms, "ms");
        return (Verdict){"time_limit", STATUS_LIMIT};
    case RUN_OUTPUT_LIMIT:
        report_limit(guest, "output", options.max_output, "bytes");
        return (Verdict){"output_limit", STATUS_LIMIT};
    default: return explain_stop(guest);
    }
}

static void print_summary(const Guest *guest, RunResult result) {
    bool exited = result == RUN_STOPPED && guest->stop == STOP_EXIT;
    if (options.quiet || (result == RUN_STOPPED && !exited && guest->stop != STOP_FAULT))
        return;
    console_fresh_line();
    if (exited)
        printf("exited with %d after ", guest->exit_code);
    else
        fputs("stopped after ", stdout);
    print_totals(guest);
}

static void send_values(const Guest *guest, Verdict verdict) {
    shell_value("status", "%s", verdict.status);
    shell_value("exit_code", "%d", verdict.exit_status ? verdict.exit_status : guest->exit_code);
    shell_value("instructions", "%" PRIu64, guest->instructions);
    shell_value("elapsed_us", "%" PRIu64, session_elapsed_us());
    if (options.count)
        shell_value("firmware_instructions", "%" PRIu64, run_firmware_instructions());
    for (size_t i = 0; i < REG_F0; i++) {
        char name[16];
        snprintf(name, sizeof name, "registers.%.4s", isa_register_names[i]);
        shell_value(name, "%u", guest->x[i]);
    }
}

int session_report(Guest *guest, RunResult result) {
    if (result == RUN_BROKEN)
        source_discard();
    if (result == RUN_BROKEN || result == RUN_CANCELLED)
        return STATUS_FAILED;
    Verdict verdict = explain(guest, result);
    print_summary(guest, result);
    EACH_TOOL(tool) {
        int status = tool->stopped ? tool->stopped(guest) : 0;
        if (status != 0 && verdict.exit_status == 0)
            verdict = (Verdict){status == STATUS_FAULT ? "fault" : verdict.status, status};
    }
    if (link_attached())
        send_values(guest, verdict);
    return verdict.exit_status;
}
