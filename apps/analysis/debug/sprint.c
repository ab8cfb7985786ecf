// Executes and records ordinary instructions in one loop, several times as fast as the hooks can.
// It stops before anything that the debugger or the engine has to look at.
#include "apps/analysis/debug/debugger.h"
#include "apps/vm/engine.h"
#include "apps/vm/fpu.h"
#include "apps/vm/semantics.h"
#include "kernel/lib/bytes.h"

#define INLINE static inline __attribute__((always_inline))

enum { MOST_CHANGES = 3 }; // of one step here

// An entry of a cache that is direct-mapped by pc. Where the sprint must stop, it holds a system
// instruction.
typedef struct Decoded {
    Insn insn;
    uint32_t pc; // odd if there is none
} Decoded;

// The compiler keeps this in registers.
typedef struct Sprint {
    Debugger *debugger;
    Guest *guest;
    Change *change; // the next in the ring
    uint32_t pc, next_pc;
    uint32_t misaligned; // the bits that a jump's target must not have
    int32_t floor;       // a return to this depth ends the sprint
} Sprint;

INLINE void write_register(Sprint *sprint, unsigned rd, uint32_t value) {
    *sprint->change++ = first_change(sprint->guest, rd, sprint->pc);
    if (rd != REG_ZERO)
        sprint->guest->x[rd] = value;
}

INLINE bool branch(Sprint *sprint, const Insn *insn, uint32_t a, uint32_t b) {
    if (is_taken(insn->op, a, b)) {
        if (insn->imm == 0 || ((uint32_t)insn->imm & sprint->misaligned))
            return false;
        sprint->next_pc = sprint->pc + (uint32_t)insn->imm;
    }
    write_register(sprint, REG_ZERO, 0);
    return true;
}

INLINE bool load(Sprint *sprint, const Insn *insn, uint32_t address) {
    const uint8_t *bytes = memory_at(sprint->guest, address, false);
    if (!bytes || (address & (insn->access - 1)))
        return false;
#define LOAD_CASE(op, type, extended)                                                              \
    case OP_##op:                                                                                  \
        write_register(sprint, insn->rd, (uint32_t)(int32_t)(extended) * (const type *)bytes);     \
        break;
    switch (insn->op) { LOAD_OPS(LOAD_CASE) }
    return true;
}

INLINE bool store(Sprint *sprint, const Insn *insn, uint32_t address) {
    const Probes *probes = &sprint->debugger->probes;
    uint8_t *bytes = memory_at(sprint->guest, address, true);
    if (!bytes || (address & (insn->access - 1)) || address - probes->low < probes->span)
        return false;
    uint32_t old = *(const Word *)(bytes - address % 4), value = sprint->guest->x[insn->rs2];
    *sprint->change++ = (Change){(address & ~3u) | TARGET_FIRST, old, sprint->pc};
#define STORE_CASE(op, type)                                                                       \
    case OP_##op: *(type *)bytes = (type)value; break;
    switch (insn->op) { STORE_OPS(STORE_CASE) }
    return true;
}

INLINE bool jump(Sprint *sprint, const Insn *insn) {
    Guest *guest = sprint->guest;
    Calls *calls = &sprint->debugger->history.calls;
    Call call = call_made_by(guest, insn, sprint->pc);
    bool returns = is_indirect_jump(insn);
    if (call.entry == sprint->pc || (call.entry & sprint->misaligned) ||
        (returns && (calls->known == 0 || calls_at(calls, 0)->link != call.entry ||
                     calls->depth - 1 == sprint->floor)))
        return false;
    write_register(sprint, insn->rd, call.link);
    if (returns) {
        *sprint->change++ = return_state_change(calls_at(calls, 0));
        *sprint->change++ = return_change(calls_at(calls, 0));
        calls_pop(calls);
    } else if (is_call(insn) && !calls_repeats(calls, call)) {
        *sprint->change++ = (Change){.target = TARGET(CHANGE_CALL, 0)};
        calls_push(calls, call);
    }
    guest->jump_from = sprint->pc;
    guest->jump_to = sprint->next_pc = call.entry;
    return true;
}

// One that raises a new flag is taken back and left to the hooks, which save the flags.
INLINE bool calculate(Sprint *sprint, const Insn *insn) {
    Guest *guest = sprint->guest;
    bool to_float = insn->rd >= REG_F0;
    size_t offset = register_offset(insn->rd);
    Word *result = (Word *)((uint8_t *)guest + offset);
    uint8_t flags = guest->csr.fflags;
    Change low = {TARGET(CHANGE_GUEST, offset) | TARGET_FIRST, result[0], sprint->pc};
    Change high = {TARGET(CHANGE_GUEST, offset + 4 * to_float), result[to_float], 0};
    bool done = fpu_execute(guest, insn->word) && guest->csr.fflags == flags;
    guest->x[REG_ZERO] = 0;
    if (!done) {
        guest->csr.fflags = flags;
        result[0] = low.old;
        result[to_float] = high.old;
        return false;
    }
    *sprint->change++ = low;
    if (to_float)
        *sprint->change++ = high;
    return true;
}

INLINE bool execute(Sprint *sprint, const Insn *insn) {
    const uint32_t *x = sprint->guest->x;
    unsigned kind = insn->kind;
    if (kind > CLASS_STORE)
        return kind >= CLASS_FADD && calculate(sprint, insn);
    uint32_t a = x[insn->rs1], imm = (uint32_t)insn->imm;
    if (insn->op == OP_ADDI)
        write_register(sprint, insn->rd, a + imm);
    else if (kind == CLASS_LOAD)
        return load(sprint, insn, a + imm);
    else if (kind == CLASS_STORE)
        return store(sprint, insn, a + imm);
    else if (kind == CLASS_BRANCH)
        return branch(sprint, insn, a, x[insn->rs2]);
    else if (kind == CLASS_JUMP)
        return jump(sprint, insn);
    else if (kind == CLASS_UPPER)
        write_register(sprint, insn->rd, imm + (insn->op == OP_AUIPC ? sprint->pc : 0));
    else
        write_register(sprint, insn->rd, compute(insn->op, a, x[insn->rs2] + imm));
    return true;
}

// Whether the debugger would let the coming steps pass, unless they meet a mark or a watchpoint.
INLINE bool is_clear(const Debugger *debugger, const Guest *guest) {
    const Goal *goal = &debugger->goal;
    bool counts = goal->kind != GOAL_NONE && goal->kind != GOAL_ADDRESS &&
                  !(goal->over_calls && debugger->history.calls.depth > goal->depth);
    return !counts && !debugger->showing && history_is_whole(&debugger->history, guest) &&
           !guest->csr.user_mode && !needs_stepping(guest) && !debugger->probes.watching;
}

static void decode(const Debugger *debugger, Guest *guest, Decoded *entry, uint32_t pc) {
    entry->pc = pc;
    if (!memory_fetch(guest, pc, &entry->insn) || probes_may_break(&debugger->probes, pc) ||
        debugger->probes.registers >> entry->insn.rd % 32 & 1)
        entry->insn.kind = CLASS_SYSTEM;
}

// False if there is no RAM to spare for it. It may move the ring.
static bool refresh_cache(Debugger *debugger, Guest *guest) {
    Cache *cache = &debugger->sprint_cache;
    uint32_t wanted = MIN_OF(2 * cache_code_estimate(guest) + 8, (uint32_t)LIMIT_SPRINT_DECODED);
    if (cache_refresh(guest, cache, 8 * sizeof(Decoded),
                      power_of_two_below(wanted) * sizeof(Decoded)) == CACHE_NONE)
        return false;
    debugger->sprint_mask = power_of_two_below(cache->buffer.size / sizeof(Decoded)) - 1;
    for (uint32_t i = 0; i <= debugger->sprint_mask; i++)
        ((Decoded *)cache->buffer.bytes)[i].pc = 1;
    return true;
}

// Gives how many instructions it ran.
INLINE uint32_t run(Sprint *sprint, uint32_t fuel) {
    Decoded *cache = (Decoded *)sprint->debugger->sprint_cache.buffer.bytes;
    uint32_t done = 0, mask = sprint->debugger->sprint_mask,
             shift = sprint->misaligned == 1 ? 1 : 2;
    for (; done < fuel; done++, sprint->pc = sprint->next_pc) {
        Decoded *entry = &cache[sprint->pc >> shift & mask];
        if (entry->pc != sprint->pc)
            decode(sprint->debugger, sprint->guest, entry, sprint->pc);
        sprint->next_pc = sprint->pc + entry->insn.size;
        if (!execute(sprint, &entry->insn))
            break;
    }
    return done;
}

// Aligned, because QEMU is slow to jump from one page to another.
__attribute__((aligned(BOARD_CODE_PAGE_BYTES))) uint32_t
debugger_sprint(Observer *self, Guest *guest, uint32_t fuel) {
    Debugger *debugger = (Debugger *)self;
    History *history = &debugger->history;
    if (history->open == OPEN_FLOAT && guest->csr.fflags == history->hidden.csr.fflags)
        history->open = OPEN_PLAIN;
    if (!is_clear(debugger, guest) ||
        (!cache_is_valid(guest, &debugger->sprint_cache) && !refresh_cache(debugger, guest)) ||
        history->head >= history->ring.size)
        return 0;
    uint32_t room = (history->ring.size - history->head) / (MOST_CHANGES * sizeof(Change));
    Change *first = (Change *)(history->ring.bytes + history->head);
    bool inside_call = debugger->goal.kind != GOAL_NONE && debugger->goal.over_calls;
    Sprint sprint = {debugger,
                     guest,
                     first,
                     guest->pc,
                     0,
                     pc_alignment_mask(guest),
                     inside_call ? debugger->goal.depth : INT32_MIN};
    uint32_t done = run(&sprint, MIN_OF(fuel, room));
    uint32_t bytes = (uint32_t)((uint8_t *)sprint.change - (uint8_t *)first);
    history->head += bytes;
    history->held += bytes;
    history->opened_at += done;
    guest->instructions += done;
    guest->pc = sprint.pc;
    return done;
}
