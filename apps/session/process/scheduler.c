// Shares the CPU among the live processes, and deals with each stop that a slice ends in.
#include "apps/session/process/scheduler.h"

#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"
#include "kernel/lib/bytes.h"

enum { COUNTED_TURN = 100000 }; // instructions

void scheduler_announce(const Process *process, JobNews news) {
    JobEvent job = {news, process->pid, process->name, process->wait_status >> 8};
    event_emit(&(Event){EVENT_JOB, process->guest, .job = job});
}

void scheduler_job_ended(const Process *process) {
    if (process->job == session.foreground.job || process->job == process_of_prompt()->job)
        session.foreground.wait_status = process->wait_status;
    else if ((process->wait_status & 0xff) == 0)
        scheduler_announce(process, JOB_EXITED);
}

void scheduler_report_fault(const Guest *guest, const Program *source) {
    char message[LIMIT_MESSAGE_BYTES];
    const char *help = guest_explain_fault(guest, message, sizeof message);
    event_diagnose_at(source, guest_fault_pc(guest),
                      (Diagnostic){.message = message, .help = help});
}

bool scheduler_call(Process *process, void (*function)(void *), void *argument) {
    const Sandbox *sandbox = &process->sandbox;
    if (sandbox_call(&process->sandbox, function, argument))
        return true;
    event_fail("the sandbox stopped an engine (cause %u at 0x%08x, value 0x%08x); this is a bug in "
               "rvbox, not in the program",
               sandbox->cause, sandbox->pc, sandbox->value);
    return false;
}

static bool wants_input(const Process *process) {
    const Guest *guest = process->guest;
    return process->job == session.foreground.job &&
           (guest->stop == STOP_INPUT || (guest->stop == STOP_SLEEP && guest->wake_on_input));
}

// Input that another process holds counts, unless that one is itself waiting for more.
static bool has_input(const Process *process) {
    const Process *holder = session.input_holder;
    if (BOARD_HAS_PROCESSES && holder && holder != process && process_holds_input(holder) &&
        !(holder->state == PROCESS_LIVE && wants_input(holder)))
        return true;
    return session.front->has_input();
}

// When the process can next run: 0 for now, CONSOLE_FOREVER if time alone will not do it.
static uint64_t ready_at(Process *process) {
    if (process->guest->stop == STOP_PROCESS && !process_serve_call(process))
        return CONSOLE_FOREVER;
    if (wants_input(process) && has_input(process))
        return 0;
    if (process->guest->stop == STOP_INPUT)
        return CONSOLE_FOREVER;
    if (process->guest->stop == STOP_SLEEP)
        return process->guest->wake_at_us;
    return process == process_of_prompt() ? session.foreground.not_before_us : 0;
}

// Acts on how a slice ended. `sound` is false if the sandbox stopped the engine. A fault of the
// prompt's own guest is not reported here: the command that ran it does that.
static void settle(Process *process, bool sound) {
    const Guest *guest = process->guest;
    bool is_prompts = process == process_of_prompt();
    session.foreground.broken |= !sound && is_prompts;
    if (sound && guest->stop == STOP_EXIT) {
        process_end(process, (guest->exit_code & 0xff) << 8);
    } else if (!sound || guest->stop == STOP_FAULT) {
        if (sound && !is_prompts) {
            scheduler_report_fault(guest, process->source);
            scheduler_announce(process, JOB_FAULTED);
        }
        process_end(process, SIGNAL_FAULTED);
    } else if (guest->stop == STOP_PROCESS) {
        process_serve_call(process);
    }
}

// Under `clock steps` piped input takes no time, however long the host needs to send it.
static bool stops_the_clock(const Process *process) {
    return process->guest->csr.clock.by_steps && process->guest->stop == STOP_INPUT &&
           wants_input(process) && !console_is_terminal();
}

// Under `clock steps` a turn is counted in instructions, so that every run interleaves alike.
static bool turn_is_counted(const Process *process) {
    EACH_PROCESS(other) {
        if (process->guest->csr.clock.by_steps && other != process &&
            other->state == PROCESS_LIVE && ready_at(other) != CONSOLE_FOREVER)
            return true;
    }
    return false;
}

// Takes what a slice used from the process's turn. A key press can end a slice early and an engine
// can overrun one, so the difference is carried over, and each process gets an equal share. One
// that stops to sleep or wait loses the rest of its turn.
static void charge(Process *process, uint64_t used) {
    int32_t left = process->turn_left - (int32_t)MIN_OF(used, COUNTED_TURN);
    bool goes_on = process->guest->stop == STOP_SLICE || stops_the_clock(process);
    process->turn_left = goes_on ? left : 0;
}

static void run_slice(Process *process) {
    Guest *guest = process->guest;
    bool shares_limit = process != process_of_prompt() && process->job == session.foreground.job;
    bool counted = turn_is_counted(process);
    uint64_t began_us = timer_now_us(), began_steps = guest->instructions;
    if (process != process_of_prompt())
        guest->stop_at = shares_limit && session.options.max_steps
                             ? began_steps + session.options.max_steps
                             : UINT64_MAX;
    if (counted)
        guest->stop_at = MIN_OF(guest->stop_at, began_steps + process->turn_left);
    if (BOARD_HAS_PROCESSES && process->job == session.foreground.job)
        process_take_input(process);
    guest->stop = STOP_NONE;
    guest->preempt = false;
    bool sound = scheduler_call(process, guest_run, guest);
    uint64_t used_us = timer_now_us() - began_us, steps = guest->instructions - began_steps;
    charge(process, counted ? steps : used_us);
    process->cpu_us += used_us;
    if (shares_limit)
        session.foreground.other_steps += steps;
    settle(process, sound);
}

static bool awaits_input(void) {
    EACH_PROCESS(process) {
        if (process->state == PROCESS_LIVE && process->guest->stop == STOP_INPUT &&
            wants_input(process))
            return true;
    }
    return false;
}

// Only the wait that was asked for is counted, so that a busy host does not add to it.
static void wait_until(uint64_t deadline_us, bool input_wakes) {
    uint64_t began_us = timer_now_us();
    if (input_wakes)
        console_wait(deadline_us);
    else
        console_sleep(deadline_us);
    if (session.foreground.job != 0 && deadline_us > began_us && !awaits_input())
        session.foreground.waited_us += MIN_OF(timer_now_us(), deadline_us) - began_us;
}

void scheduler_turn(uint64_t deadline_us) {
    bool input_wakes = session.foreground.job == 0, can_wake = false;
    size_t first = session.last_turn + (session.processes[session.last_turn].turn_left <= 0);
    for (size_t i = 0; i < LIMIT_PROCESSES; i++) {
        Process *process = &session.processes[(first + i) % LIMIT_PROCESSES];
        if (process->state != PROCESS_LIVE)
            continue;
        uint64_t when = ready_at(process);
        if (when == 0 || when <= timer_now_us()) {
            session.last_turn = (uint8_t)(process - session.processes);
            if (process->turn_left <= 0)
                process->turn_left +=
                    process->guest->csr.clock.by_steps ? COUNTED_TURN : TIME_SLICE_US;
            if (process->turn_left > 0)
                run_slice(process);
            return;
        }
        can_wake |= when < deadline_us;
        deadline_us = MIN_OF(deadline_us, when);
        input_wakes |= wants_input(process);
        if (stops_the_clock(process))
            break;
    }
    if (session.options.times_waiting_only && session.options.timeout_ms != 0 && !can_wake &&
        !input_wakes && scheduler_is_busy())
        session.foreground.waited_us =
            session.options.timeout_ms * 1000ull; // no need to sit it out
    else
        wait_until(deadline_us, input_wakes);
}

bool scheduler_is_busy(void) {
    EACH_PROCESS(process) {
        if (process->state == PROCESS_LIVE)
            return true;
    }
    return false;
}
