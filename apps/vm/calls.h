// The guest's call stack: the calls that have not returned, as seen from the jumps that it
// executes. Between calls_begin and calls_end every engine keeps guest->calls up to date.
#pragma once

#include "apps/vm/guest.h"

typedef struct Call {
    uint32_t link;         // where it returns to
    uint32_t entry;        // where it went
    uint32_t sp, argument; // sp and a0 when it was made
} Call;

typedef struct CallStack Calls;

enum {
    // When the storage is full, this many of the outermost calls are forgotten.
    CALLS_DROPPED = LIMIT_BACKTRACE_CALLS / 4,
    // The first place holds a call that no return matches, so that engines need no test for empty.
    CALLS_STORAGE = 1 + LIMIT_BACKTRACE_CALLS + CALLS_DROPPED,
    // How far out a return looks for its call, as after longjmp or a jal used as a plain jump.
    CALLS_SEARCHED = 64,
    CALLS_NO_STOP = INT32_MIN, // for stop_depth
};

// `storage` is a block of the guest's arena. Call guest_forget_code after either.
void calls_begin(Calls *calls, Call storage[CALLS_STORAGE], bool partial);
static inline void calls_end(Calls *calls) {
    *calls = (Calls){0};
}

// How many of the innermost calls can be looked at.
static inline uint32_t calls_known(const Calls *calls) {
    return (uint32_t)(calls->top - calls->first);
}

// Below zero after returning from calls that were made before calls_begin.
static inline int32_t calls_depth(const Calls *calls) {
    return calls->forgotten + (int32_t)calls_known(calls);
}

// Level 0 is the innermost; it must be below calls_known.
static inline const Call *calls_at(const Calls *calls, uint32_t level) {
    return calls->top - 1 - level;
}

static inline bool calls_can_return(const Calls *calls) {
    return calls->partial || calls_depth(calls) > 0;
}

void calls_make_room(Calls *calls);

static inline void calls_push(Calls *calls, Call call) {
    if (calls->top == calls->end)
        calls_make_room(calls);
    *calls->top++ = call;
}

void calls_pop(Calls *calls);

static inline bool is_call(const Insn *insn) {
    return insn->kind == CLASS_JUMP && insn->rd != REG_ZERO;
}

static inline bool is_indirect_jump(const Insn *insn) {
    return insn->op == OP_JALR && insn->rd == REG_ZERO;
}

// These three look at the registers as they are before the jump.
static inline uint32_t jump_target(const Guest *guest, const Insn *insn, uint32_t pc) {
    return ((insn->op == OP_JAL ? pc : guest->x[insn->rs1]) + (uint32_t)insn->imm) & ~1u;
}

static inline Call call_made_by(const Guest *guest, const Insn *insn, uint32_t pc) {
    return (Call){pc + insn->size, jump_target(guest, insn, pc), guest->x[REG_SP],
                  guest->x[REG_A0]};
}

// Whether a call only repeats the innermost one: a loop closed by jal, which would pile up.
static inline bool calls_repeats(const Calls *calls, Call call) {
    return calls->top[-1].link == call.link && calls->top[-1].sp == call.sp;
}

// How many calls an indirect jump ends.
uint32_t calls_ended_by(const Calls *calls, const Insn *insn, uint32_t target);

// Ends the calls that an indirect jump does. False if that reached stop_depth.
bool calls_return(Calls *calls, const Insn *insn, uint32_t target);

// Pushes or pops for a jal or jalr, before it sets its link. False if it returned to stop_depth.
static inline bool calls_follow(Guest *guest, const Insn *insn, uint32_t pc, uint32_t target) {
    Calls *calls = &guest->calls;
    if (insn->rd != REG_ZERO) {
        Call call = {pc + insn->size, target, guest->x[REG_SP], guest->x[REG_A0]};
        if (!calls_repeats(calls, call))
            calls_push(calls, call);
    } else if (insn->op == OP_JALR) {
        if (calls->top[-1].link != target || calls->stop_depth != CALLS_NO_STOP)
            return calls_return(calls, insn, target);
        calls->top--;
    }
    return true;
}
