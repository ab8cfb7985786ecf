// The engine for a guest that has observers. It is one inline loop over a cache of decoded
// instructions. An observer that must be quick makes its own copy of the loop, with its hooks
// compiled in, and names that in Observer.run:
//
//     static void run(Observer *self, Guest *guest, uint32_t fuel) {
//         observe_run(guest, fuel, self, plan, quick_before, NULL);
//     }
//
// The quick hooks see only ordinary instructions that are certain to complete. Any other goes to
// step.c, and so through the Observer's own hooks.
#pragma once

#include "apps/vm/engine.h"
#include "apps/vm/fpu.h"
#include "apps/vm/windows.h"

// How the loop runs an instruction. Hooks see WAY_ADD as WAY_COMPUTE.
typedef enum {
    WAY_ADD,     // add, addi, lui, auipc or fence: the commonest, so the first to be tested for
    WAY_COMPUTE, // any other that only sets an integer register
    WAY_LOAD,
    WAY_BRANCH,
    WAY_STORE,
    WAY_JUMP,
    WAY_FLOAT_LOAD,
    WAY_FLOAT_STORE,
    WAY_FLOAT,
    WAY_STEP, // by step.c
    WAY_NO_CODE,
} Way;

// An entry of the cache, which is direct-mapped by pc.
typedef struct Decoded {
    Insn insn;
    uint32_t pc;
    uint32_t note[2]; // for the observer's plan
    uint8_t way;
    // The rest is the loop's own.
    uint32_t key; // cache_key of pc
    uint32_t constant;
    const uint32_t *a, *b; // the operands: registers, or `constant`
    uint32_t *rd;          // never x0
    struct Decoded *next;  // the entry for the instruction that follows in memory
} Decoded;

// One run of an instruction. guest->pc and guest->instructions are not up to date.
typedef struct Quick {
    const Decoded *entry;
    Way way;          // a constant wherever a hook is inlined
    uint32_t address; // of a load or store
    uint8_t *bytes;   // where that is in RAM
    uint32_t next_pc;
} Quick;

// Called when an instruction is decoded. It may fill in the note, or make the way WAY_STEP. After
// a change to what it would answer, call guest_forget_code.
typedef void Plan(Observer *self, Guest *guest, Decoded *entry);

// It must not allocate. False from `before` has the instruction stepped instead, and false from
// `after` stops with STOP_OBSERVER.
typedef bool QuickHook(Observer *self, Guest *guest, Quick quick);

typedef struct DecodeCache {
    Decoded *entries;
    uint32_t mask, shift, stamp;
    Decoded own; // the only entry, when there is no RAM to spare
} DecodeCache;

void observe_open(Guest *guest, DecodeCache *cache);
void observe_decode(Guest *guest, DecodeCache *cache, Decoded *entry, uint32_t key);

// Steps the entry's instruction. False if the loop must end.
bool observe_step(Guest *guest, const DecodeCache *cache, const Decoded *entry);

// The loop's state, which the compiler keeps in registers.
typedef struct Observed {
    Guest *guest;
    Observer *self;
    QuickHook *before, *after;
    Windows windows;
    uint32_t key; // of the next instruction
    bool stopping;
} Observed;

INLINE bool quick_begin(Observed *run, Quick quick) {
    return !run->before || run->before(run->self, run->guest, quick);
}

INLINE bool quick_end(Observed *run, Quick quick) {
    if (run->after && UNLIKELY(!run->after(run->self, run->guest, quick)))
        run->stopping = true;
    return true;
}

INLINE Quick quick_straight(const Decoded *entry, Way way) {
    return (Quick){.entry = entry, .way = way, .next_pc = entry->pc + entry->insn.size};
}

INLINE bool quick_compute(Observed *run, const Decoded *entry, bool adds) {
    Quick quick = quick_straight(entry, WAY_COMPUTE);
    if (!quick_begin(run, quick))
        return false;
    *entry->rd = adds ? *entry->a + *entry->b : compute(entry->insn.op, *entry->a, *entry->b);
    run->key += entry->insn.size;
    return quick_end(run, quick);
}

INLINE bool quick_access(Observed *run, const Decoded *entry, Way way) {
    Guest *guest = run->guest;
    Quick quick = quick_straight(entry, way);
    unsigned size = entry->insn.access;
    quick.address = *entry->a + (uint32_t)entry->insn.imm;
    bool store = way == WAY_STORE || way == WAY_FLOAT_STORE;
    bool found =
        way == WAY_LOAD || way == WAY_STORE
            ? !(quick.address & entry->constant) &&
                  windows_find(guest, &run->windows, quick.address, false, store, &quick.bytes)
            : windows_locate(guest, &run->windows, quick.address, size, store, &quick.bytes);
    if (UNLIKELY(!found) || !quick_begin(run, quick))
        return false;
    if (way == WAY_LOAD)
        *entry->rd = load_from(entry->insn.op, quick.bytes);
    else if (way == WAY_STORE)
        store_to(size, quick.bytes, *entry->b);
    else if (way == WAY_FLOAT_LOAD)
        guest->f[entry->insn.rd - REG_F0] = load_float_from(size, quick.bytes);
    else
        store_float_to(size, quick.bytes, guest->f[entry->insn.rs2 - REG_F0]);
    run->key += entry->insn.size;
    return quick_end(run, quick);
}

INLINE bool quick_branch(Observed *run, const Decoded *entry) {
    const Insn *insn = &entry->insn;
    bool taken = is_taken(insn->op, *entry->a, *entry->b);
    uint32_t distance = taken ? (uint32_t)insn->imm : insn->size;
    Quick quick = {.entry = entry, .way = WAY_BRANCH, .next_pc = entry->pc + distance};
    if (!quick_begin(run, quick))
        return false;
    if (taken && UNLIKELY(run->guest->tallies))
        step_follow(run->guest, insn, entry->pc, quick.next_pc);
    run->key += distance;
    return quick_end(run, quick);
}

// A jump that may be wild is stepped, so that a fault can be blamed on it.
INLINE bool quick_jump(Observed *run, const Decoded *entry) {
    Guest *guest = run->guest;
    const Insn *insn = &entry->insn;
    Quick quick = {.entry = entry, .way = WAY_JUMP, .next_pc = (*entry->a + *entry->b) & ~1u};
    if (UNLIKELY(quick.next_pc & pc_alignment_mask(guest) || quick.next_pc == entry->pc) ||
        !quick_begin(run, quick))
        return false;
    if (is_followed(guest, insn) && !step_follow(guest, insn, entry->pc, quick.next_pc))
        run->stopping = true;
    guest->jump_from = entry->pc;
    guest->jump_to = quick.next_pc;
    *entry->rd = entry->pc + insn->size;
    run->key += quick.next_pc - entry->pc;
    return quick_end(run, quick);
}

INLINE bool quick_float(Observed *run, const Decoded *entry) {
    Quick quick = quick_straight(entry, WAY_FLOAT);
    if (!quick_begin(run, quick))
        return false;
    fpu_execute(run->guest, entry->insn.word);
    run->key += entry->insn.size;
    return quick_end(run, quick);
}

// False if the instruction has not run, and must be stepped. Tests in order of likelihood take QEMU
// less time than a jump through a table.
INLINE bool quick_execute(Observed *run, const Decoded *entry) {
    unsigned way = entry->way;
    if (way == WAY_ADD)
        return quick_compute(run, entry, true);
    if (way <= WAY_LOAD)
        return way == WAY_LOAD ? quick_access(run, entry, WAY_LOAD)
                               : quick_compute(run, entry, false);
    if (way <= WAY_STORE)
        return way == WAY_STORE ? quick_access(run, entry, WAY_STORE) : quick_branch(run, entry);
    if (way == WAY_JUMP)
        return quick_jump(run, entry);
    if (way >= WAY_FLOAT)
        return way == WAY_FLOAT && quick_float(run, entry);
    return way == WAY_FLOAT_LOAD ? quick_access(run, entry, WAY_FLOAT_LOAD)
                                 : quick_access(run, entry, WAY_FLOAT_STORE);
}

INLINE Decoded *observed_entry(Observed *run, DecodeCache *cache, Plan *plan) {
    Decoded *entry = &cache->entries[run->key >> cache->shift & cache->mask];
    if (UNLIKELY(entry->key != run->key)) {
        observe_decode(run->guest, cache, entry, run->key);
        if (plan && entry->way < WAY_STEP)
            plan(run->self, run->guest, entry);
        run->windows = (Windows){0};
    }
    return entry;
}

// Any of the three hooks may be NULL. `fuel` is not 0.
INLINE void observe_run(Guest *guest, uint32_t fuel, Observer *self, Plan *plan, QuickHook *before,
                        QuickHook *after) {
    DecodeCache cache;
    observe_open(guest, &cache);
    Observed run = {guest, self, before, after, .key = cache_key(guest, guest->pc)};
    const uint64_t end = guest->instructions + fuel;
    for (const Decoded *entry = cache.entries;;) {
        if (entry->key != run.key)
            entry = observed_entry(&run, &cache, plan);
        if (LIKELY(quick_execute(&run, entry))) {
            entry = entry->next;
            if (--fuel && !run.stopping)
                continue;
            break;
        }
        guest->pc = entry->pc;
        guest->instructions = end - fuel;
        if (!observe_step(guest, &cache, entry) || !--fuel)
            return;
        run.key = cache_key(guest, guest->pc);
    }
    guest->pc = run.key & ~1u;
    guest->instructions = end - fuel;
    guest->pausing |= run.stopping;
}
