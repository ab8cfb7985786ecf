// Turns the Session's events into the prompt's text, and fills the host's report after a run.
#include "apps/ui/commands.h"
#include "kernel/console.h"
#include "kernel/facts.h"
#include "kernel/link.h"

#include <inttypes.h>

static void print_stop(const Guest *guest, StopReason reason) {
    bool is_cut_short =
        guest->stop == STOP_FAULT || reason == REASON_INTERRUPTED || session.at_limit;
    if (session.options.quiet || (reason != REASON_EXIT && !is_cut_short))
        return;
    console_fresh_line();
    if (reason == REASON_EXIT)
        printf("exited with %d after ", guest->exit_code);
    else
        fputs("stopped after ", stdout);
    printf("%" PRIu64 " instruction%s in %" PRIu64 ".%03u ms\n", guest->instructions,
           guest->instructions == 1 ? "" : "s", session.elapsed_us / 1000,
           (unsigned)(session.elapsed_us % 1000));
}

static void print_program_news(const ProgramEvent *program) {
    unsigned count = program->count;
    if (program->news == PROGRAM_ASSEMBLED || program->news == PROGRAM_FAILED)
        return;
    console_fresh_line();
    switch (program->news) {
    case PROGRAM_REFUSED:
        printf("%u error%s; nothing was run\n", count, count == 1 ? "" : "s");
        if (session.at_prompt && console_is_terminal() && !session.text.lost)
            puts("   help: the text is kept; list shows it, and edit changes it");
        break;
    case PROGRAM_REPLACED: puts("(a new program begins; undo brings back the old one)"); break;
    case PROGRAM_REPLACED_FOR_GOOD:
        puts("(a new program begins; this board had no RAM to keep the old one for undo)");
        break;
    case PROGRAM_TEXT_LOST:
        puts("(the text no longer fits in this board's RAM: it can run, but not be edited or "
             "saved)");
        break;
    case PROGRAM_UNDO_LOST:
        puts("(this board needed the RAM that undo had: earlier changes are final)");
        break;
    case PROGRAM_ERRORS_HIDDEN: printf("(%u more errors came too fast to show)\n", count); break;
    default: break;
    }
}

static void print_job_news(const JobEvent *job) {
    console_fresh_line();
    printf("[%u] ", job->pid);
    switch (BOARD_HAS_PROCESSES ? job->news : JOB_AT_LIMIT) {
    case JOB_EXITED: printf("%s exited with %d\n", job->name, job->exit_code); break;
    case JOB_FAULTED: printf("%s ended by that fault\n", job->name); break;
    case JOB_AT_LIMIT:
        printf("reached this board's limit of %d process%s\n", LIMIT_PROCESSES,
               LIMIT_PROCESSES == 1 ? "" : "es");
        break;
    }
}

static bool print_event(Listener *self, const Event *event) {
    (void)self;
    switch (event->kind) {
    case EVENT_DIAGNOSTIC: shell_diagnose(event->diagnostic); break;
    case EVENT_STOPPED: print_stop(event->guest, event->stopped.reason); break;
    case EVENT_PROGRAM: print_program_news(&event->program); break;
    case EVENT_JOB: print_job_news(&event->job); break;
    default: break;
    }
    EACH_TOOL(tool) {
        if (tool->show)
            tool->show(event);
    }
    return false;
}

Listener shell_listener = {.hear = print_event};

// As the JSON report names it.
static const char *status_name(StoppedEvent stopped) {
    if (stopped.status == STATUS_FAULT)
        return "fault";
    switch (stopped.reason) {
    case REASON_EXIT: return "exit";
    case REASON_INTERRUPTED: return "interrupted";
    case REASON_STEP_LIMIT: return "step_limit";
    case REASON_TIME_LIMIT: return "time_limit";
    case REASON_OUTPUT_LIMIT: return "output_limit";
    default: return "stopped";
    }
}

static void send_values(const Guest *guest, StoppedEvent stopped) {
    shell_value("status", "%s", status_name(stopped));
    shell_value("exit_code", "%d", stopped.status ? stopped.status : guest->exit_code);
    shell_value("machine", "%s", guest->program->machine->name);
    shell_value("instructions", "%" PRIu64, guest->instructions);
    shell_value("elapsed_us", "%" PRIu64, session.elapsed_us);
    if (session.options.count)
        shell_value("firmware_instructions", "%" PRIu64, session.firmware_instructions);
    for (size_t i = 0; i < REG_F0; i++) {
        char name[16];
        snprintf(name, sizeof name, "registers.%.4s", isa_register_names[i]);
        shell_value(name, "%u", guest->x[i]);
    }
}

int shell_report(Guest *guest, RunResult result) {
    StoppedEvent stopped = session_stopped(guest, result);
    if (link_attached() && result != RUN_BROKEN && result != RUN_CANCELLED)
        send_values(guest, stopped);
    return stopped.status;
}
