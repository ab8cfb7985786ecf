// Round-robin scheduling of the live processes, a time slice at a time.
#pragma once

#include "apps/session/process/process.h"

// The job that a command is waiting for. It alone may read the console, and the limits are its.
typedef struct Foreground {
    uint64_t other_steps;   // by its processes other than the prompt's
    uint64_t not_before_us; // holds the prompt's guest back, for `speed`
    uint32_t output_bytes;
    uint16_t job; // 0 while the prompt has the console
    uint16_t wait_status;
    bool broken; // a wall stopped the prompt's guest
} Foreground;

extern Foreground foreground;

// Gives the next ready process one slice; if none is ready, waits for one until the deadline.
void scheduler_turn(uint64_t deadline_us);

// As shell_key, with other processes running while it waits.
int scheduler_key(uint64_t deadline_us);

// The first process of a job has ended.
void scheduler_job_ended(const Process *process);

// Calls a function in the process's sandbox; says so and returns false if a wall stopped it.
bool scheduler_call(Process *process, void (*function)(void *), void *argument);

// Says what a guest's fault was and where.
void scheduler_report_fault(const Guest *guest);
