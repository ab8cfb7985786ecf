// The prompt's program and guest.
#pragma once

#include "apps/asm/asm.h"
#include "apps/machines/services/services.h"

// The program, after finishing its assembly if need be. NULL, after saying why, if there is none.
const Program *session_program(void);

// The guest, created at the program's entry if need be. NULL, after saying why, if there is none.
Guest *session_guest(void);

// The program for its source text alone, even if it has errors; NULL if there is none.
const Program *session_source(void);

// Either of them if it exists already; silent.
const Program *session_current_program(void);
Guest *session_current_guest(void);

// The status for a command that got NULL: STATUS_ASSEMBLY_ERROR or STATUS_FAILED.
int session_failure(void);

// Discards the guest; the next session_guest starts the program afresh.
void session_reset(void);

// Replaces a line of a one-file program and assembles it again. Returns 0 or an ExitStatus.
int session_edit(uint32_t line, const char *text);

// Why session_run came back.
typedef enum {
    RUN_STOPPED,     // see guest->stop: steps, an observer, ebreak, exit or a fault
    RUN_INTERRUPTED, // Ctrl-C
    RUN_STEP_LIMIT,
    RUN_TIME_LIMIT,
    RUN_OUTPUT_LIMIT,
    RUN_CANCELLED, // by a tool, which has said why
    RUN_BROKEN,    // a wall stopped the engine; the program is to be thrown away
} RunResult;

// Runs the guest in its sandbox for at most that many instructions, serving its input, sleeps and
// other processes, at the pace of `speed`. Prints nothing of its own.
#define RUN_UNBOUNDED UINT64_MAX
RunResult session_run(Guest *guest, uint64_t instructions);

// Ends a command that ran the guest: says how it exited, faulted or was stopped (nothing for
// STOP_STEPS and STOP_OBSERVER), calls every tool's `stopped`, and fills the host's report.
// Returns 0 or an ExitStatus.
int session_report(Guest *guest, RunResult result);

// Whether the guest's last run ended at a step, time or output limit.
bool session_at_limit(void);

// The machine time that the guest has run for, over all its runs.
uint64_t session_elapsed_us(void);

// Calls a function on the guest inside its sandbox, where it may use the port. False if a wall
// stopped it. The argument must lie in the arena.
bool session_call(void (*function)(void *), void *argument);

// While set, the guest's output and the echo of its input go here instead of to the console.
void session_capture_output(void (*capture)(const uint8_t *bytes, size_t size));
