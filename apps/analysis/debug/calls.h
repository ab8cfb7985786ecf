// The calls that have not returned, as seen from the jumps that a guest executes.
#pragma once

#include "apps/vm/guest.h"
#include "kernel/limits.h"

typedef struct Call {
    uint32_t link;  // where it returns to
    uint32_t entry; // where it went
    uint32_t sp, argument;
} Call;

typedef struct Calls {
    int32_t depth;  // below zero after returning from calls that were made before we looked
    uint32_t known; // how many of the innermost are in `ring`
    bool partial;   // we did not see the program start
    Call ring[LIMIT_BACKTRACE_CALLS];
} Calls;

// How far out a return looks for its call, as after longjmp or a jal used as a plain jump.
enum { CALLS_SEARCHED = 64 };

static inline uint32_t jump_target(const Guest *guest, const Insn *insn, uint32_t pc) {
    return ((insn->op == OP_JAL ? pc : guest->x[insn->rs1]) + (uint32_t)insn->imm) & ~1u;
}

static inline bool is_call(const Insn *insn) {
    return insn->kind == CLASS_JUMP && insn->rd != REG_ZERO;
}

static inline bool is_indirect_jump(const Insn *insn) {
    return insn->op == OP_JALR && insn->rd == REG_ZERO;
}

// What a jump would be as a call.
static inline Call call_made_by(const Guest *guest, const Insn *insn, uint32_t pc) {
    return (Call){pc + insn->size, jump_target(guest, insn, pc), guest->x[REG_SP],
                  guest->x[REG_A0]};
}

// Level 0 is the innermost; it must be below `known`.
static inline const Call *calls_at(const Calls *calls, uint32_t level) {
    return &calls->ring[((uint32_t)calls->depth - 1 - level) % LIMIT_BACKTRACE_CALLS];
}

static inline void calls_push(Calls *calls, Call call) {
    calls->ring[(uint32_t)calls->depth++ % LIMIT_BACKTRACE_CALLS] = call;
    calls->known += calls->known < LIMIT_BACKTRACE_CALLS;
}

static inline void calls_pop(Calls *calls) {
    calls->depth--;
    calls->known -= calls->known > 0;
}

// Whether a call only repeats the innermost one: a loop closed by jal, which would pile up.
static inline bool calls_repeats(const Calls *calls, Call call) {
    return calls->known > 0 && calls_at(calls, 0)->link == call.link &&
           calls_at(calls, 0)->sp == call.sp;
}

static inline bool calls_can_return(const Calls *calls) {
    return calls->partial || calls->depth > 0;
}

// How many calls an indirect jump ends.
static inline uint32_t calls_ended_by(const Calls *calls, const Insn *insn, uint32_t target) {
    if (calls->known == 0)
        return insn->rs1 == REG_RA && calls_can_return(calls);
    uint32_t searched = insn->rs1 == REG_RA ? CALLS_SEARCHED : 1;
    for (uint32_t level = 0; level < calls->known && level < searched; level++)
        if (calls_at(calls, level)->link == target)
            return level + 1;
    return 0;
}
