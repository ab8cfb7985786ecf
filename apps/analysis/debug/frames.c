// The call stack, frame by frame.
#include "apps/analysis/debug/debugger.h"
#include "apps/analysis/debug/replay.h"
#include "kernel/lib/bytes.h"

// NULL while the guest is not being followed.
static const Calls *open_calls(void) {
    const Debugger *debugger = debugger_current();
    return debugger && debugger->attached ? &debugger->history.calls : NULL;
}

DebugError debug_calls(bool may_replay, uint32_t *depth, uint32_t *known) {
    DebugError error = may_replay ? debug_attach(0) : DEBUG_OK;
    if (may_replay && !error && open_calls()->partial)
        error = replay(REPLAY_ALL);
    const Calls *calls = open_calls();
    *known = calls ? calls->known : 0;
    *depth = calls ? (uint32_t)MAX_OF(calls->depth, (int32_t)calls->known) : 0;
    return error;
}

bool debug_frame(uint32_t level, CallFrame *frame) {
    const Guest *guest = session_current_guest();
    const Calls *calls = open_calls();
    uint32_t depth, known;
    debug_calls(false, &depth, &known);
    bool is_outermost = level == known && level == depth;
    if (!guest || (level >= known && !is_outermost))
        return false;
    *frame = (CallFrame){.entry = guest->program->entry,
                         .pc = level == 0 ? guest->pc : calls_at(calls, level - 1)->link};
    if (!is_outermost) {
        const Call *call = calls_at(calls, level);
        *frame = (CallFrame){call->entry, frame->pc, true, call->sp, call->argument};
    }
    return true;
}
