#include "apps/session/process/scheduler.h"

#include "apps/session/options.h"
#include "apps/session/process/terminal.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/lib/bytes.h"

enum { COUNTED_TURN = 100000 };

Foreground foreground;

void scheduler_job_ended(const Process *process) {
    if (process->job == foreground.job || process->job == process_of_prompt()->job) {
        foreground.wait_status = process->wait_status;
    } else if ((process->wait_status & 0xff) == 0) {
        console_fresh_line();
        printf("[%d] %s exited with %d\n", process->pid, process->name, process->wait_status >> 8);
    }
}

static void report_fault(const Guest *guest, const Program *source) {
    char message[BY_RAM(200, 320, 320)];
    const char *help = guest_explain_fault(guest, message, sizeof message);
    shell_diagnose_in(source, guest_fault_pc(guest),
                      (Diagnostic){.message = message, .help = help});
}

void scheduler_report_fault(const Guest *guest) {
    report_fault(guest, guest->program);
}

bool scheduler_call(Process *process, void (*function)(void *), void *argument) {
    const Sandbox *sandbox = &process->sandbox;
    if (sandbox_call(&process->sandbox, function, argument))
        return true;
    shell_fail("the sandbox stopped an engine (cause %u at 0x%08x, value 0x%08x); this is a bug in "
               "rvbox, not in the program",
               sandbox->cause, sandbox->pc, sandbox->value);
    return false;
}

static bool wants_input(const Process *process) {
    const Guest *guest = process->guest;
    return process->job == foreground.job &&
           (guest->stop == STOP_INPUT || (guest->stop == STOP_SLEEP && guest->wake_on_input));
}

// When the process can next run: 0 for now, CONSOLE_FOREVER if time alone will not do it.
static uint64_t ready_at(Process *process) {
    if (process->guest->stop == STOP_PROCESS && !process_serve_call(process))
        return CONSOLE_FOREVER;
    if (wants_input(process) && terminal_has_input())
        return 0;
    if (process->guest->stop == STOP_INPUT)
        return CONSOLE_FOREVER;
    if (process->guest->stop == STOP_SLEEP)
        return process->guest->wake_at_us;
    return process == process_of_prompt() ? foreground.not_before_us : 0;
}

// The prompt's guest outlives its process, for the debugger, and its command reports on it.
static void settle(Process *process, bool sound) {
    const Guest *guest = process->guest;
    bool is_prompts = process == process_of_prompt();
    foreground.broken |= !sound && is_prompts;
    if (sound && guest->stop == STOP_EXIT) {
        process_end(process, (guest->exit_code & 0xff) << 8);
    } else if (!sound || guest->stop == STOP_FAULT) {
        if (sound && !is_prompts) {
            report_fault(guest, process->source);
            printf("[%d] %s ended by that fault\n", process->pid, process->name);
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

// Input cuts a slice short, and an engine may overrun one. Carrying the difference over keeps the
// shares equal. A process that stops by itself gives up the rest of its turn.
static void charge(Process *process, uint64_t used) {
    int32_t left = process->turn_left - (int32_t)MIN_OF(used, COUNTED_TURN);
    bool goes_on = process->guest->stop == STOP_SLICE || stops_the_clock(process);
    process->turn_left = goes_on ? left : 0;
}

static void run_slice(Process *process) {
    Guest *guest = process->guest;
    bool shares_limit = process != process_of_prompt() && process->job == foreground.job;
    bool counted = turn_is_counted(process);
    uint64_t began_us = timer_now_us(), began_steps = guest->instructions;
    if (process != process_of_prompt())
        guest->stop_at =
            shares_limit && options.max_steps ? began_steps + options.max_steps : UINT64_MAX;
    if (counted)
        guest->stop_at = MIN_OF(guest->stop_at, began_steps + process->turn_left);
    guest->stop = STOP_NONE;
    guest->preempt = false;
    bool sound = scheduler_call(process, guest_run, guest);
    uint64_t used_us = timer_now_us() - began_us, steps = guest->instructions - began_steps;
    charge(process, counted ? steps : used_us);
    process->cpu_us += used_us;
    if (shares_limit)
        foreground.other_steps += steps;
    settle(process, sound);
}

void scheduler_turn(uint64_t deadline_us) {
    static uint8_t last;
    bool input_wakes = foreground.job == 0;
    size_t first = last + (processes[last].turn_left <= 0);
    for (size_t i = 0; i < LIMIT_PROCESSES; i++) {
        Process *process = &processes[(first + i) % LIMIT_PROCESSES];
        if (process->state != PROCESS_LIVE)
            continue;
        uint64_t when = ready_at(process);
        if (when == 0 || when <= timer_now_us()) {
            last = (uint8_t)(process - processes);
            if (process->turn_left <= 0)
                process->turn_left +=
                    process->guest->csr.clock.by_steps ? COUNTED_TURN : TIME_SLICE_US;
            if (process->turn_left > 0)
                run_slice(process);
            return;
        }
        deadline_us = MIN_OF(deadline_us, when);
        input_wakes |= wants_input(process);
        if (stops_the_clock(process))
            break;
    }
    if (input_wakes)
        console_wait(deadline_us);
    else
        console_sleep(deadline_us);
}

static bool any_live(void) {
    EACH_PROCESS(process) {
        if (process->state == PROCESS_LIVE)
            return true;
    }
    return false;
}

int scheduler_key(uint64_t deadline_us) {
    int key = shell_key(0);
    for (; key == CONSOLE_NONE && any_live() && timer_now_us() < deadline_us; key = shell_key(0)) {
        console_flush();
        scheduler_turn(deadline_us);
    }
    return key == CONSOLE_NONE ? shell_key(deadline_us) : key;
}
