// Round-robin scheduling of the live processes, a time slice at a time.
#pragma once

#include "apps/session/session.h"

// Gives the next ready process one slice; if none is ready, waits for one until the deadline.
void scheduler_turn(uint64_t deadline_us);

// Whether any process could use a turn.
bool scheduler_is_busy(void);

// The first process of a job has ended.
void scheduler_job_ended(const Process *process);

// Calls a function in the process's sandbox; false, after a diagnostic, if a wall stopped it.
bool scheduler_call(Process *process, void (*function)(void *), void *argument);

// Emits the diagnostic for a guest's fault, with the lines and labels of `source`.
void scheduler_report_fault(const Guest *guest, const Program *source);

// Emits news of a process.
void scheduler_announce(const Process *process, JobNews news);
