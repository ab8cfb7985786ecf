// The call stack, frame by frame.
#include "apps/analysis/debug/debugger.h"
#include "apps/analysis/debug/replay.h"
#include "kernel/lib/bytes.h"

// Empty while the guest is not being followed.
static const Calls *open_calls(void) {
    return &session_current_guest()->calls;
}

DebugError debug_calls(bool may_replay, uint32_t *depth, uint32_t *known) {
    DebugError error = may_replay ? debug_attach(0) : DEBUG_OK;
    if (may_replay && !error && open_calls()->partial)
        error = replay(true);
    bool has_guest = session_current_guest() != NULL;
    *known = has_guest ? MIN_OF(calls_known(open_calls()), LIMIT_BACKTRACE_CALLS) : 0;
    *depth = has_guest ? (uint32_t)MAX_OF(calls_depth(open_calls()), (int32_t)*known) : 0;
    return error;
}

bool debug_frame(uint32_t level, CallFrame *frame) {
    const Guest *guest = session_current_guest();
    uint32_t depth, known;
    debug_calls(false, &depth, &known);
    bool is_outermost = level == known && level == depth;
    if (!guest || (level >= known && !is_outermost))
        return false;
    *frame = (CallFrame){.entry = guest->program->entry,
                         .pc = level == 0 ? guest->pc : calls_at(open_calls(), level - 1)->link};
    if (!is_outermost) {
        const Call *call = calls_at(open_calls(), level);
        *frame = (CallFrame){call->entry, frame->pc, true, call->sp, call->argument};
    }
    return true;
}
