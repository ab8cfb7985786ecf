// The process table.
#include "apps/session/process/process.h"

#include "apps/session/process/scheduler.h"
#include "kernel/board.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum { LAST_PID = 32767 };

// The prompt's process gets what the others leave, which is at least half.
void processes_init(void) {
    uint8_t *start, *end;
    board_free_memory(&start, &end);
    start += LIMIT_PROCESSES > 1 ? -(uintptr_t)start % (16 << 10) : 0; // so that NAPOT fits well
    size_t share =
        MIN_OF(LIMIT_PROCESS_BYTES, (size_t)(end - start) / 2 / MAX_OF(LIMIT_PROCESSES - 1, 1));
    for (Process *process = &session.processes[LIMIT_PROCESSES - 1]; process >= session.processes;
         process--) {
        uint8_t *limit = process == process_of_prompt() ? end : start + share;
        sandbox_fit(&process->sandbox, start, limit);
        process->sandbox.serve = process_serve_port;
        start = limit;
    }
}

// An ended process keeps its guest until its place is needed, since a fork of it uses its program
// for source lines and labels.
static void discard_guest(Process *process) {
    EACH_PROCESS(heir) {
        if (heir->state != PROCESS_FREE && heir->source == process->guest->program)
            heir->source = heir->guest->program;
    }
    if (session.input_holder == process && session.guest)
        process_take_input(process_of_prompt());
    else if (session.input_holder == process)
        session.input_holder = NULL;
    guest_discard(process->guest);
    process->guest = NULL;
}

Process *process_reserve(Arena **arena) {
    EACH_PROCESS(process) {
        if (process != process_of_prompt() && process->state == PROCESS_FREE) {
            if (process->guest)
                discard_guest(process);
            *arena = arena_create(process->sandbox.base, process->sandbox.size);
            return process;
        }
    }
    return NULL;
}

static bool pid_in_use(uint16_t pid) {
    EACH_PROCESS(process) {
        if (process->state != PROCESS_FREE && (process->pid == pid || process->job == pid))
            return true;
    }
    return false;
}

// The prompt's guest is always 1, and with no other process about the rest count from 2 again, so
// that a program which prints pids prints the same each time.
static uint16_t next_pid(const Process *newcomer) {
    if (newcomer == process_of_prompt()) {
        session.last_pid = 1;
        return 1;
    }
    do
        session.last_pid = session.last_pid % LAST_PID + 1;
    while (session.last_pid == 1 || pid_in_use(session.last_pid));
    return session.last_pid;
}

static void occupy(Process *process, Guest *guest, const char *name, uint16_t pid, uint16_t parent,
                   uint16_t job) {
    *process = (Process){process->sandbox, guest,      guest->program,       .pid = pid,
                         .parent = parent, .job = job, .state = PROCESS_LIVE};
    process->sandbox.preempt = &guest->preempt;
    memcpy(process->name, name, strnlen(name, sizeof process->name - 1));
}

void process_begin(Process *process, Guest *guest, const Process *parent, const char *name) {
    uint16_t pid = next_pid(process);
    occupy(process, guest, name, pid, parent ? parent->pid : 0, parent ? parent->job : pid);
    if (parent)
        process->source = parent->source;
}

void process_succeed(Process *process, Guest *guest, Process *old, const char *name) {
    occupy(process, guest, name, old->pid, old->parent, old->job);
    process->cpu_us = old->cpu_us;
    process_release(old);
}

void process_release(Process *process) {
    process_close_files(process);
    process_release_pins(process);
    process->state = PROCESS_FREE;
}

static void orphan_children(uint16_t pid) {
    EACH_PROCESS(child) {
        if (child->parent != pid)
            continue;
        child->parent = 0;
        if (child->state == PROCESS_ZOMBIE)
            process_release(child);
    }
}

void process_end(Process *process, uint16_t wait_status) {
    process_close_files(process);
    if (process != process_of_prompt()) // whose last outputs stay to be looked at
        process_release_pins(process);
    orphan_children(process->pid);
    process->wait_status = wait_status;
    process->state = process->parent ? PROCESS_ZOMBIE : PROCESS_FREE;
    if (process->pid == process->job)
        scheduler_job_ended(process);
}

unsigned process_count_job(uint16_t job) {
    unsigned count = 0;
    EACH_PROCESS(process) {
        count +=
            process != process_of_prompt() && process->job == job && process->state == PROCESS_LIVE;
    }
    return count;
}

unsigned process_kill_job(uint16_t job) {
    unsigned count = process_count_job(job);
    EACH_PROCESS(process) {
        if (process != process_of_prompt() && process->job == job && process->state == PROCESS_LIVE)
            process_end(process, SIGNAL_KILLED);
    }
    return count;
}

void processes_kill_all(void) {
    EACH_PROCESS(process) {
        process_kill_job(process->job);
    }
}

unsigned processes_kill_runaways(void) {
    unsigned count = 0;
    EACH_PROCESS(process) {
        if (process->state == PROCESS_LIVE && process->hit_limit)
            count += process_kill_job(process->job);
    }
    return count;
}
