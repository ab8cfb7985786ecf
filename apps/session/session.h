// The Session: the program's source, its guest, the other processes and the options. There is one.
// It never prints. It returns values and emits events (apps/program/event.h); "after a diagnostic"
// below means that an event has said what went wrong.
#pragma once

#include "apps/load/build.h"
#include "apps/session/options.h"
#include "apps/session/process/process.h"
#include "apps/session/text/text.h"
#include "apps/session/tool.h"
#include "apps/vm/port.h"

// What the Session needs from the layers above it.
typedef struct FrontEnd {
    const Tool *const *tools; // NULL ends the list
    // The foreground's standard input and output, as port_read and port_write.
    int32_t (*read)(uint8_t *bytes, size_t size, InputMode mode);
    void (*write)(int descriptor, const uint8_t *bytes, size_t size);
    bool (*has_input)(void);
    uint32_t (*pins)(uint32_t outputs, uint32_t levels); // as port_pins
} FrontEnd;

typedef enum {
    SOURCE_EMPTY,
    SOURCE_OPEN,  // more may come
    SOURCE_STALE, // the text has changed since it was assembled
    SOURCE_READY,
    SOURCE_FAILED,
} SourceState;

// The program while it is being made; see source.h.
typedef struct Source {
    Build build;
    const Machine *machine; // that this text was last assembled for, or NULL
    uint8_t state, errors, hidden_errors;
    bool lost_input, feeding_console;
    bool by_hand;                          // the last change was typed, not pasted
    bool has_run;                          // since it was assembled
    char saved_as[LIMIT_SAVED_NAME_BYTES]; // where typed text was last saved, or ""
} Source;

// The job that a command is waiting for. It alone may read the console, and the limits are its.
typedef struct Foreground {
    uint64_t other_steps;   // by its processes other than the prompt's
    uint64_t not_before_us; // holds the prompt's guest back, for `speed`
    uint64_t began_us;      // as if it had run without a break
    uint64_t waited_us;     // while none of its processes could run, waits for input aside
    uint32_t output_bytes;
    uint16_t job; // 0 while the prompt has the console
    uint16_t wait_status;
    bool broken;     // a wall stopped the prompt's guest
    bool lost_input; // set by the front end: bytes that were meant for the job are missing
} Foreground;

typedef struct Session {
    const FrontEnd *front;
    const FileSystem *files; // the board's or the host's
    Options options;
    Text text;
    Source source;
    const Program *program; // NULL unless the source has assembled
    Guest *guest;           // NULL until a command needs one
    uint8_t *before_guest;  // the arena's mark
    Process processes[LIMIT_PROCESSES];
    Foreground foreground;
    uint64_t elapsed_us;            // that the guest has run for, over all its runs
    uint64_t firmware_instructions; // the same, under `option count`
    Process *input_holder; // whose guest has the input that was read ahead; see process/input.c
    uint16_t last_pid;
    uint8_t last_turn; // the process that the scheduler ran last
    bool at_limit;     // the guest's last run ended at a step, time or output limit
    bool at_prompt;    // commands come from the same input as the guest's
} Session;

extern Session session;

#define EACH_TOOL(name)                                                                            \
    for (const Tool *const *each_tool = session.front->tools, *(name); ((name) = *each_tool);      \
         each_tool++)

#define EACH_PROCESS(name)                                                                         \
    for (Process * (name) = session.processes; (name) < session.processes + LIMIT_PROCESSES;       \
         (name)++)

// The one that `run` and the debugger use. It has most of the RAM.
static inline Process *process_of_prompt(void) {
    return &session.processes[0];
}

// Once, at boot.
void session_init(const FrontEnd *front);

// Forgets the program, the processes and every setting.
void session_start_afresh(void);

// The program, after finishing its assembly if need be. NULL after a diagnostic.
const Program *session_program(void);

// The guest, created at the program's entry if need be. NULL after a diagnostic.
Guest *session_guest(void);

// The status for a command that got NULL: STATUS_ASSEMBLY_ERROR or STATUS_FAILED.
int session_failure(void);

// Either of them if it exists already; silent.
static inline const Program *session_current_program(void) {
    return session.program;
}

static inline Guest *session_current_guest(void) {
    return session.guest;
}

// Discards the guest; the next session_guest starts the program afresh.
void session_reset(void);

// Why session_run came back.
typedef enum {
    RUN_STOPPED,     // see guest->stop: steps, an observer, ebreak, exit or a fault
    RUN_INTERRUPTED, // Ctrl-C
    RUN_STEP_LIMIT,
    RUN_TIME_LIMIT,
    RUN_OUTPUT_LIMIT,
    RUN_CANCELLED, // by a tool, after a diagnostic
    RUN_BROKEN,    // a wall stopped the engine; the program is to be thrown away
} RunResult;

// Runs the guest in its sandbox for at most that many instructions, serving its input, sleeps and
// other processes, at the pace of `speed`.
#define RUN_UNBOUNDED UINT64_MAX
RunResult session_run(Guest *guest, uint64_t instructions);

// Ends a command that ran the guest, which may have taken several session_runs. Emits a diagnostic
// for a fault or a limit, then EVENT_STOPPED, and then lets the tools report, which may turn the
// result into a failure. It emits nothing for RUN_CANCELLED and RUN_BROKEN.
StoppedEvent session_stopped(Guest *guest, RunResult result);

// Gives a background job the console, and waits until it ends or has to be ended.
RunResult session_wait_for_job(uint16_t job, uint16_t *wait_status);

static inline bool session_at_limit(void) {
    return session.at_limit;
}

static inline uint64_t session_elapsed_us(void) {
    return session.elapsed_us;
}

// Calls a function on the guest inside its sandbox, where it may use the port. False if a wall
// stopped it. The argument must lie in the arena.
bool session_call(void (*function)(void *), void *argument);
