// Processes: guests that take turns, each in its own arena behind its own PMP range.
#pragma once

#include "apps/machines/services/services.h"
#include "kernel/limits.h"
#include "kernel/sandbox.h"

typedef enum {
    PROCESS_FREE,
    PROCESS_LIVE,   // what it waits for, if anything, is in guest->stop
    PROCESS_PAUSED, // the prompt's guest, between commands
    PROCESS_ZOMBIE, // ended; its parent has not asked yet
} ProcessState;

enum { SIGNAL_KILLED = 9, SIGNAL_FAULTED = 11 };

typedef struct Process {
    Sandbox sandbox; // first, so that a request leads back to its process
    Guest *guest;
    const Program *source; // for messages: a fork's own copy has no lines or symbols
    uint32_t pin_outputs, pin_levels;
    uint64_t cpu_us;
    int32_t turn_left; // microseconds or, under `clock steps`, instructions
    uint16_t pid, parent;
    uint16_t job;         // the pid of the process that `run` or `start` began with
    uint16_t wait_status; // of a zombie, as Linux encodes it
    uint8_t state;
    bool hit_limit;                  // a fork was refused
    int16_t files[LIMIT_OPEN_FILES]; // a file system's handle plus 1, or 0
    char name[LIMIT_PROCESS_NAME_BYTES];
} Process;

// Shares out the board's RAM.
void processes_init(void);

// A free process other than the prompt's, with an empty arena in *arena; or NULL.
Process *process_reserve(Arena **arena);

// Brings it to life with a new pid, as a child or, with no parent, as a job of its own.
void process_begin(Process *process, Guest *guest, const Process *parent, const char *name);

// Brings it to life in the place of another, which is released: exec.
void process_succeed(Process *process, Guest *guest, Process *old, const char *name);

// Closes its files and leaves it for its parent to collect.
void process_end(Process *process, uint16_t wait_status);

// Frees it with no trace: it was collected, or another process has taken its place.
void process_release(Process *process);

// Ends every process of a job, except the prompt's. Returns how many there were.
unsigned process_kill_job(uint16_t job);

// The same for every job, or for each that has run into the limit on processes.
void processes_kill_all(void);
unsigned processes_kill_runaways(void);

// How many processes of a job, the prompt's aside, are still running.
unsigned process_count_job(uint16_t job);

// Loads a file into a reserved process's arena. NULL, with a FileError or 0 in *error, on failure.
Guest *process_load(Arena *arena, const char *path, int32_t *error);

// Serves a guest that stopped with STOP_PROCESS. False if it has to wait on.
bool process_serve_call(Process *process);

// The `serve` function of every sandbox: the kernel's side of apps/vm/port.h.
intptr_t process_serve_port(Sandbox *sandbox, uintptr_t request, uintptr_t a, uintptr_t b,
                            uintptr_t c);
void process_close_files(Process *process);
void process_release_pins(Process *process);

// Moves the standard input that another process has read ahead into this one's guest.
void process_take_input(Process *process);
bool process_holds_input(const Process *process);
