// The process services, under Linux's numbers and with its results.
#include "apps/session/process/scheduler.h"
#include "kernel/facts.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum { CALL_YIELD = 124, CALL_GETPID = 172, CALL_CLONE = 220, CALL_EXECVE = 221, CALL_WAIT4 = 260 };
enum { NO_ENTRY = -2, TOO_BIG = -7, BAD_FORMAT = -8, NO_CHILD = -10, TRY_AGAIN = -11 };
enum { NO_MEMORY = -12, BAD_ADDRESS = -14, MUST_WAIT = INT32_MIN };
enum { WAIT_NO_HANG = 1 };

static int32_t refuse_at_limit(Process *process) {
    bool said = false;
    EACH_PROCESS(other) {
        said |= other->state != PROCESS_FREE && other->job == process->job && other->hit_limit;
    }
    process->hit_limit = true;
    if (!said)
        scheduler_announce(process, JOB_AT_LIMIT);
    return TRY_AGAIN;
}

static int32_t call_fork(Process *parent) {
    Arena *arena;
    Process *child = process_reserve(&arena);
    if (!child)
        return refuse_at_limit(parent);
    Guest *guest = guest_fork(parent->guest, arena);
    if (!guest)
        return NO_MEMORY;
    guest->x[REG_A0] = 0;
    guest->stop = STOP_SLICE;
    process_begin(child, guest, parent, parent->name);
    child->hit_limit = parent->hit_limit;
    return child->pid;
}

static int32_t collect(Guest *guest, Process *child) {
    uint32_t status = child->wait_status, address = guest->x[REG_A1];
    if (address != 0 && !guest_write(guest, address, &status, sizeof status))
        return BAD_ADDRESS;
    process_release(child);
    return child->pid;
}

static int32_t call_wait(const Process *parent) {
    Guest *guest = parent->guest;
    int32_t wanted = (int32_t)guest->x[REG_A0];
    bool has_child = false;
    EACH_PROCESS(child) {
        if (child->state == PROCESS_FREE || child->parent != parent->pid ||
            (wanted > 0 && child->pid != wanted))
            continue;
        if (child->state == PROCESS_ZOMBIE)
            return collect(guest, child);
        has_child = true;
    }
    return !has_child ? NO_CHILD : guest->x[REG_A2] & WAIT_NO_HANG ? 0 : MUST_WAIT;
}

Guest *process_load(Arena *arena, const char *path, int32_t *error) {
    AsmOptions assembler = session.options.assembler;
    assembler.entry = NULL;
    assembler.files = session.files;
    assembler.kept_text = NULL;
    assembler.report = event_diagnose;
    Build build = {.arena = arena, .options = &assembler};
    *error = build_add_file(&build, path);
    const Program *program = build_finish(&build);
    Guest *guest = program ? guest_create(program, session.options.smc) : NULL;
    if (program && !guest)
        event_fail("out of memory: %s does not fit a process's %zu bytes", path, arena_size(arena));
    if (guest) {
        options_apply(guest);
        EACH_TOOL(tool) {
            if (tool->adopt)
                tool->adopt(guest);
        }
    }
    return guest;
}

// As copied out of the guest: the path, the program's name that begins Linux's argv, and then the
// arguments. A guest, as in RARS, is given only the last.
enum { NAMES = 2 };
typedef struct Strings {
    const char *each[NAMES + LIMIT_ARGUMENTS];
    int count;
    size_t size;
    char bytes[LIMIT_ARGUMENT_BYTES];
} Strings;

static int32_t copy_string(const Guest *guest, uint32_t address, Strings *strings) {
    if (strings->count == NAMES + LIMIT_ARGUMENTS)
        return TOO_BIG;
    strings->each[strings->count++] = &strings->bytes[strings->size];
    do {
        if (strings->size == sizeof strings->bytes)
            return TOO_BIG;
        if (!guest_peek(guest, address++, &strings->bytes[strings->size], 1))
            return BAD_ADDRESS;
    } while (strings->bytes[strings->size++] != '\0');
    return 0;
}

static int32_t copy_arguments(const Guest *guest, Strings *strings) {
    int32_t result = copy_string(guest, guest->x[REG_A0], strings);
    for (uint32_t list = guest->x[REG_A1], address; result == 0 && list != 0; list += 4) {
        if (!guest_peek(guest, list, &address, sizeof address))
            return BAD_ADDRESS;
        if (address == 0)
            break;
        result = copy_string(guest, address, strings);
    }
    return result;
}

// A missing file is the guest's to report, but it could not guess any other cause.
static int32_t explain_failure(const char *path, int32_t error) {
    if (error != 0 && error != FILE_MISSING)
        event_fail("cannot exec %s: %s", path, file_error_text(error));
    return error != 0 ? NO_ENTRY : BAD_FORMAT;
}

// The assembler may include source from anywhere, but a guest may run only what it could read.
static bool is_out_of_bounds(const char *path) {
    int32_t handle = session.files->open(path, FILE_READ);
    if (handle >= 0)
        session.files->close(handle);
    return handle == FILE_REFUSED;
}

// The new program is built in another arena, so that a failure leaves the caller whole.
static int32_t call_exec(Process *caller) {
    Strings strings = {.count = 0};
    int32_t error = copy_arguments(caller->guest, &strings);
    if (error != 0)
        return error;
    if (is_out_of_bounds(strings.each[0]))
        return explain_failure(strings.each[0], FILE_REFUSED);
    Arena *arena;
    Process *successor = process_reserve(&arena);
    if (!successor)
        return refuse_at_limit(caller);
    Guest *guest = process_load(arena, strings.each[0], &error);
    if (!guest)
        return explain_failure(strings.each[0], error);
    if (!services_set_arguments(guest, MAX_OF(strings.count - NAMES, 0), strings.each + NAMES))
        return NO_MEMORY;
    process_succeed(successor, guest, caller, strings.each[0]);
    caller->guest->stop = STOP_EXIT;
    return 0;
}

static int32_t perform(Process *process) {
    switch (process->guest->x[REG_A7]) {
    case CALL_GETPID: return process->pid;
    case CALL_CLONE: return BOARD_HAS_PROCESSES ? call_fork(process) : refuse_at_limit(process);
    case CALL_EXECVE: return BOARD_HAS_PROCESSES ? call_exec(process) : refuse_at_limit(process);
    case CALL_WAIT4: return call_wait(process);
    default: return 0; // a yield has had its effect by ending the slice
    }
}

bool process_serve_call(Process *process) {
    int32_t result = perform(process);
    if (result == MUST_WAIT)
        return false;
    process->guest->x[REG_A0] = (uint32_t)result;
    if (process->state != PROCESS_FREE)
        process->guest->stop = STOP_SLICE;
    return true;
}
