// Events: how the layers that never print say what happened. The prompt, `view`, the editor and the
// link each listen and present them in their own way, so none has to parse another's text.
//
// Events are emitted by the kernel's side only, never from inside the sandbox. Pointers in one are
// valid only until event_emit returns, and a listener must not allocate in the program's arena.
#pragma once

#include "apps/program/diagnostic.h"
#include "kernel/protocol.h"

#include <stdbool.h>

typedef enum {
    EVENT_DIAGNOSTIC,
    EVENT_STOPPED, // a command has finished running the guest
    EVENT_STEPPED, // one instruction was executed or undone, with what it changed
    EVENT_DEVICE,  // a device has a new state
    EVENT_PROGRAM, // the program or its text was replaced, finished or lost
    EVENT_JOB,     // news of a process other than the prompt's
    EVENT_FINDING, // of `check`
} EventKind;

typedef struct StoppedEvent {
    StopReason reason;
    int status;       // of the command: 0 or an ExitStatus
    uint32_t number;  // of the breakpoint or watchpoint
    uint32_t address; // that was watched
} StoppedEvent;

typedef struct SteppedEvent {
    uint32_t pc, word;
    bool backwards;
    const void *detail; // the debugger's own record of the step
} SteppedEvent;

// A device's state is a block of bytes, laid out as that device documents. This is a part of it.
typedef struct DeviceEvent {
    const char *name;
    uint32_t offset, size;
    const void *bytes;
} DeviceEvent;

typedef struct ProgramEvent {
    ProgramNews news;
    uint32_t count; // of errors
} ProgramEvent;

typedef enum { JOB_EXITED, JOB_FAULTED, JOB_AT_LIMIT } JobNews;

typedef struct JobEvent {
    JobNews news;
    unsigned pid;
    const char *name;
    int exit_code;
} JobEvent;

typedef struct Event {
    EventKind kind;
    const struct Guest *guest; // that it is about, or NULL
    union {
        const Diagnostic *diagnostic;
        StoppedEvent stopped;
        SteppedEvent stepped;
        DeviceEvent device;
        ProgramEvent program;
        JobEvent job;
        const struct Finding *finding;
    };
} Event;

// The newest listener hears an event first. It returns true to keep it from the older ones, as a
// full-screen view does with whatever the prompt would print. Embed it to carry more state.
typedef struct Listener {
    bool (*hear)(struct Listener *self, const Event *event);
    struct Listener *next;
} Listener;

void event_forget_listeners(void);
void event_listen(Listener *listener);
void event_unlisten(Listener *listener);

void event_emit(const Event *event);

// Emits a diagnostic. It suits AsmOptions.report.
void event_diagnose(const Diagnostic *diagnostic);

// The same, placed at the source line of the instruction at `pc`, or else at its address.
struct Program;
void event_diagnose_at(const struct Program *program, uint32_t pc, Diagnostic diagnostic);

// Emits an error that has no place in the source, and returns STATUS_FAILED.
int event_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
