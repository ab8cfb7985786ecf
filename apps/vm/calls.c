// Keeping the guest's call stack.
#include "apps/vm/calls.h"

#include <string.h>

void calls_begin(Calls *calls, Call storage[CALLS_STORAGE], bool partial) {
    storage[0] = (Call){.link = 1}; // no jump goes to an odd address
    *calls = (Calls){.top = storage + 1,
                     .first = storage + 1,
                     .end = storage + CALLS_STORAGE,
                     .stop_depth = CALLS_NO_STOP,
                     .partial = partial};
}

void calls_make_room(Calls *calls) {
    memmove(calls->first, calls->first + CALLS_DROPPED, LIMIT_BACKTRACE_CALLS * sizeof(Call));
    calls->top -= CALLS_DROPPED;
    calls->forgotten += CALLS_DROPPED;
}

void calls_pop(Calls *calls) {
    if (calls->top == calls->first)
        calls->forgotten--;
    else
        calls->top--;
}

uint32_t calls_ended_by(const Calls *calls, const Insn *insn, uint32_t target) {
    uint32_t known = calls_known(calls), searched = insn->rs1 == REG_RA ? CALLS_SEARCHED : 1;
    if (known == 0)
        return insn->rs1 == REG_RA && calls_can_return(calls);
    for (uint32_t level = 0; level < known && level < searched; level++)
        if (calls_at(calls, level)->link == target)
            return level + 1;
    return 0;
}

bool calls_return(Calls *calls, const Insn *insn, uint32_t target) {
    uint32_t ended = calls_ended_by(calls, insn, target);
    for (uint32_t i = 0; i < ended; i++)
        calls_pop(calls);
    return ended == 0 || calls_depth(calls) > calls->stop_depth;
}
