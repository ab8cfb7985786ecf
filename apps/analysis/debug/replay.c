#include "apps/analysis/debug/replay.h"

#include "apps/analysis/debug/debugger.h"
#include "apps/machines/devices/devices.h"
#include "apps/ui/shell.h"
#include "kernel/lib/bytes.h"

enum { NOTICEABLE_INSTRUCTIONS = 10000000 };

static const char no_room[] = "replaying the run needs more RAM";

const char *replay_obstacle(const Guest *guest) {
    if (debugger_current() && debugger_current()->edited)
        return "it was changed from the prompt";
    if (guest->csr.outside_calls != 0)
        return "it used the time, files, processes or unseeded random numbers";
    if (!devices_repeatable(guest))
        return "it used a timer, or a device that you operated";

    return guest->services->keep_input ? NULL : "its input was too long to keep";
}

static uint32_t digest(const Guest *guest) {
    uint32_t crc = crc32_update(guest->pc, guest->x, sizeof guest->x);
    crc = crc32_update(crc, guest->f, sizeof guest->f);
    return crc32_update(crc, &guest->instructions, sizeof guest->instructions);
}

static bool copy_buffer(Arena *arena, Buffer *to, const Buffer *from) {
    if (!buffer_reserve(arena, to, from->size))
        return false;
    to->size = 0;
    return buffer_append(arena, to, from->bytes, from->size); // there is room: nothing moves
}

// A new guest that has the old one's input still to read; the old one if there is no room for that.
static Guest *restart(Guest *old) {
    Arena *arena = old->arena;
    Buffer input = {0};
    bool input_ended = old->services->input_ended;
    if (!copy_buffer(arena, &input, &old->services->input))
        return old;
    session_reset();
    Guest *guest = session_guest();
    if (guest && !copy_buffer(arena, &guest->services->input, &input))
        guest = NULL;
    if (guest)
        guest->services->input_ended = input_ended;
    buffer_free(arena, &input);
    return guest;
}

// An ebreak on the way is no reason to stop.
static RunResult run_to(Guest *guest, uint64_t instructions) {
    RunResult result = RUN_STOPPED;
    while (result == RUN_STOPPED && guest->instructions < instructions && !guest_has_ended(guest))
        result = session_run(guest, instructions - guest->instructions);
    return result;
}

static const char *run_again(Guest *guest, uint64_t end, bool ended, uint64_t recorded) {
    RunResult result = run_to(guest, end - MIN_OF(recorded, end));
    Debugger *debugger = recorded != 0 ? debugger_attach(guest) : NULL;
    if (recorded != 0 && !debugger)
        return no_room;
    if (result == RUN_STOPPED)
        result = run_to(guest, end + ended); // an exit or a fault is not counted
    if (debugger && result != RUN_BROKEN) {
        debugger->replayed = true;
        history_settle(&debugger->history, guest);
    }
    return result == RUN_STOPPED ? NULL
                                 : "the replay was stopped; the program is at an earlier point";
}

const char *replay(uint64_t recorded) {
    Guest *old = session_current_guest();
    uint64_t end = old->instructions;
    uint32_t expected = digest(old);
    bool ended = guest_has_ended(old);
    Guest *guest = restart(old);
    if (!guest || guest->instructions != 0)
        return no_room;
    guest->muted = true;
    const char *problem = run_again(guest, end, ended, recorded);
    guest->muted = false;
    if (problem || digest(guest) == expected)
        return problem;
    session_reset();
    return "the run did not repeat itself, so the program has been reset";
}

int replay_aloud(const Guest *guest, uint64_t recorded, const char *remedy) {
    const char *obstacle = replay_obstacle(guest);
    if (obstacle)
        return shell_fail("the run was not recorded, and cannot be repeated: %s\n"
                          "   help: type `%s`, then `reset` and `run`",
                          obstacle, remedy);
    if (guest->instructions >= NOTICEABLE_INSTRUCTIONS) {
        printf("replaying %llu instructions; Ctrl-C gives up\n",
               (unsigned long long)guest->instructions);
        fflush(stdout);
    }
    const char *problem = replay(recorded);
    return problem ? shell_fail("%s", problem) : 0;
}
