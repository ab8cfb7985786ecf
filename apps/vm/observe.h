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

#include "apps/vm/calls.h"
#include "apps/vm/engine.h"
#include "apps/vm/fpu.h"
#include "apps/vm/windows.h"

// How the loop runs an instruction. Hooks see WAY_ADD as WAY_COMPUTE.
typedef enum {
    WAY_ADD,     // add, addi, lui, auipc or fence: no operation to choose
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
    WAY_UNDECODED,
} Way;

// The commonest instructions, in the order that the loop tests for them. Each lane has its own copy
// of the hooks. Any other instruction is run by its way.
typedef enum { LANE_ADD, LANE_LW, LANE_SW, LANE_BRANCH, LANE_JAL, LANE_JALR, LANE_BY_WAY } Lane;

// An entry of the cache, which is direct-mapped by pc.
typedef struct Decoded {
    Insn insn;
    uint32_t pc;
    uint32_t note[2]; // for the observer's plan
    uint8_t way;
    // The rest is the loop's own.
    uint8_t lane;
    bool followed; // see is_followed
    uint32_t key;  // cache_key of pc
    uint32_t
        constant; // an immediate; an access's alignment mask; the key of a branch's or jal's target
    uint32_t link;         // the pc that follows in memory
    const uint32_t *a, *b; // the operands: registers, or `constant`
    uint32_t *rd;          // never x0
    // The entry of the instruction that follows in memory. It always has the right key, though it
    // may be undecoded: whatever takes its place undecodes this entry too.
    struct Decoded *next;
    union {
        struct Decoded *target; // where a branch's or jal's target would be
        const Window *window;   // the one that served an access last
    };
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
} DecodeCache;

// False if there is no RAM to spare. It has then run the guest, slowly.
bool observe_open(Guest *guest, DecodeCache *cache, uint32_t fuel);

// Gives the entry the key, and leaves it undecoded.
void observe_claim(const DecodeCache *cache, Decoded *entry, uint32_t key);
void observe_decode(Guest *guest, const DecodeCache *cache, Decoded *entry);

// For an access that its last window does not hold: NULL if no other does.
uint8_t *observe_locate(Guest *guest, Decoded *entry, uint32_t address);

// Steps the entry's instruction. False if the loop must end.
bool observe_step(Guest *guest, const DecodeCache *cache, const Decoded *entry);

// The loop's state, which the compiler keeps in registers.
typedef struct Observed {
    Guest *guest;
    Observer *self;
    QuickHook *before, *after;
    DecodeCache *cache;
    Decoded *entry;
    uint32_t fuel;
} Observed;

INLINE Decoded *observe_entry(const DecodeCache *cache, Decoded *entry, uint32_t key) {
    if (UNLIKELY(entry->key != key))
        observe_claim(cache, entry, key);
    return entry;
}

INLINE Decoded *observe_look_up(const DecodeCache *cache, uint32_t key) {
    return observe_entry(cache, &cache->entries[key >> cache->shift & cache->mask], key);
}

// While the loop runs, guest->instructions is what it will be once the fuel is spent. So a pause
// gives back all the fuel but this instruction's, and the loop needs no other test.
INLINE void quick_pause(Observed *run) {
    run->guest->instructions -= run->fuel - 1;
    run->guest->pausing = true;
    run->fuel = 1;
}

INLINE bool quick_begin(Observed *run, Quick quick) {
    return !run->before || LIKELY(run->before(run->self, run->guest, quick));
}

INLINE void quick_end(Observed *run, Quick quick) {
    if (run->after && UNLIKELY(!run->after(run->self, run->guest, quick)))
        quick_pause(run);
}

INLINE Quick quick_straight(const Decoded *entry, Way way) {
    return (Quick){.entry = entry, .way = way, .next_pc = entry->link};
}

// Each of the next five runs run->entry and moves on. It is false, with nothing done, if the
// instruction must be stepped.

INLINE bool quick_compute(Observed *run, Way way) {
    const Decoded *entry = run->entry;
    Quick quick = quick_straight(entry, way == WAY_ADD ? WAY_COMPUTE : way);
    if (!quick_begin(run, quick))
        return false;
    if (way == WAY_FLOAT)
        fpu_execute(run->guest, entry->insn.word);
    else
        *entry->rd =
            way == WAY_ADD ? *entry->a + *entry->b : compute(entry->insn.op, *entry->a, *entry->b);
    quick_end(run, quick);
    run->entry = entry->next;
    return true;
}

INLINE bool quick_locate(Observed *run, Quick *quick, bool is_word) {
    Decoded *entry = run->entry;
    const Window *window = entry->window;
    bool is_float = quick->way >= WAY_FLOAT_LOAD;
    quick->address = *entry->a + (uint32_t)entry->insn.imm;
    if (UNLIKELY(quick->address & (is_word ? 3 : entry->constant)))
        return false;
    if (UNLIKELY(!window_covers(*window, quick->address, is_float && entry->insn.access == 8)))
        return (quick->bytes = observe_locate(run->guest, entry, quick->address)) != NULL;
    quick->bytes = window->bytes + (quick->address - window->low);
    return true;
}

INLINE bool quick_access(Observed *run, Way way, bool is_word) {
    Guest *guest = run->guest;
    const Decoded *entry = run->entry;
    const Insn *insn = &entry->insn;
    Quick quick = quick_straight(entry, way);
    if (!quick_locate(run, &quick, is_word) || !quick_begin(run, quick))
        return false;
    if (way == WAY_LOAD)
        *entry->rd = load_from(is_word ? OP_LW : insn->op, quick.bytes);
    else if (way == WAY_STORE)
        store_to(is_word ? 4 : insn->access, quick.bytes, *entry->b);
    else if (way == WAY_FLOAT_LOAD)
        guest->f[insn->rd - REG_F0] = load_float_from(insn->access, quick.bytes);
    else
        store_float_to(insn->access, quick.bytes, guest->f[insn->rs2 - REG_F0]);
    quick_end(run, quick);
    run->entry = entry->next;
    return true;
}

INLINE bool quick_branch(Observed *run) {
    const Decoded *entry = run->entry;
    const Insn *insn = &entry->insn;
    bool taken = is_taken(insn->op, *entry->a, *entry->b);
    Quick quick = {.entry = entry,
                   .way = WAY_BRANCH,
                   .next_pc = entry->pc + (taken ? (uint32_t)insn->imm : insn->size)};
    if (!quick_begin(run, quick))
        return false;
    if (taken && UNLIKELY(entry->followed))
        step_follow(run->guest, insn, entry->pc, quick.next_pc);
    quick_end(run, quick);
    run->entry = taken ? observe_entry(run->cache, entry->target, entry->constant) : entry->next;
    return true;
}

INLINE void quick_follow(Observed *run, const Decoded *entry, uint32_t target) {
    Guest *guest = run->guest;
    bool go_on = UNLIKELY(guest->tallies) ? step_follow(guest, &entry->insn, entry->pc, target)
                                          : calls_follow(guest, &entry->insn, entry->pc, target);
    if (UNLIKELY(!go_on))
        quick_pause(run);
}

INLINE bool quick_jump(Observed *run, bool indirect) {
    Guest *guest = run->guest;
    const Decoded *entry = run->entry;
    const Insn *insn = &entry->insn;
    if (insn->op != (indirect ? OP_JALR : OP_JAL))
        __builtin_unreachable();
    Quick quick = {.entry = entry,
                   .way = WAY_JUMP,
                   .next_pc = (indirect ? *entry->a + (uint32_t)insn->imm : entry->constant) & ~1u};
    if (indirect && UNLIKELY(quick.next_pc & entry->constant || quick.next_pc == entry->pc))
        return false;
    if (!quick_begin(run, quick))
        return false;
    if (entry->followed)
        quick_follow(run, entry, quick.next_pc);
    *entry->rd = entry->link;
    quick_end(run, quick);
    if (indirect) {
        guest->jump_from = entry->pc;
        guest->jump_to = quick.next_pc;
        run->entry = observe_look_up(run->cache, quick.next_pc | (entry->key & 1));
    } else {
        run->entry = observe_entry(run->cache, entry->target, entry->constant);
    }
    return true;
}

static inline Lane lane_for(const Decoded *entry) {
    unsigned op = entry->insn.op;
    switch (entry->way) {
    case WAY_ADD: return LANE_ADD;
    case WAY_LOAD: return op == OP_LW && !BOARD_FAVOURS_SIZE ? LANE_LW : LANE_BY_WAY;
    case WAY_STORE: return op == OP_SW && !BOARD_FAVOURS_SIZE ? LANE_SW : LANE_BY_WAY;
    case WAY_BRANCH: return LANE_BRANCH;
    case WAY_JUMP: return op == OP_JAL ? LANE_JAL : LANE_JALR;
    default: return LANE_BY_WAY;
    }
}

INLINE bool quick_by_way(Observed *run) {
    unsigned way = run->entry->way;
    if (way == WAY_COMPUTE)
        return quick_compute(run, WAY_COMPUTE);
    if (way <= WAY_STORE)
        return way == WAY_LOAD ? quick_access(run, WAY_LOAD, false)
                               : quick_access(run, WAY_STORE, false);
    if (way >= WAY_FLOAT)
        return way == WAY_FLOAT && quick_compute(run, WAY_FLOAT);
    return way == WAY_FLOAT_LOAD ? quick_access(run, WAY_FLOAT_LOAD, false)
                                 : quick_access(run, WAY_FLOAT_STORE, false);
}

// A few tests take QEMU less time than a jump through a table.
INLINE bool quick_execute(Observed *run) {
    unsigned lane = run->entry->lane;
    if (lane == LANE_ADD)
        return quick_compute(run, WAY_ADD);
    if (!BOARD_FAVOURS_SIZE && lane <= LANE_SW)
        return lane == LANE_LW ? quick_access(run, WAY_LOAD, true)
                               : quick_access(run, WAY_STORE, true);
    if (lane <= LANE_JAL) {
        if (lane == LANE_BRANCH)
            return quick_branch(run);
        if (!BOARD_FAVOURS_SIZE)
            return quick_jump(run, false);
    }
    return lane == LANE_BY_WAY ? quick_by_way(run)
                               : quick_jump(run, !BOARD_FAVOURS_SIZE || lane == LANE_JALR);
}

// Any of the three hooks may be NULL. `fuel` is not 0.
INLINE void observe_run(Guest *guest, uint32_t fuel, Observer *self, Plan *plan, QuickHook *before,
                        QuickHook *after) {
    DecodeCache cache;
    if (!observe_open(guest, &cache, fuel))
        return;
    Observed run = {guest, self,   before,
                    after, &cache, observe_look_up(&cache, cache_key(guest, guest->pc)),
                    fuel};
    guest->instructions += fuel;
    for (;;) {
        while (LIKELY(quick_execute(&run)))
            if (UNLIKELY(--run.fuel == 0)) {
                guest->pc = run.entry->pc;
                return;
            }
        if (run.entry->way == WAY_UNDECODED) {
            observe_decode(guest, &cache, run.entry);
            if (plan && run.entry->way < WAY_STEP)
                plan(self, guest, run.entry);
            run.entry->lane = lane_for(run.entry);
            continue;
        }
        guest->pc = run.entry->pc;
        guest->instructions -= run.fuel;
        if (!observe_step(guest, &cache, run.entry) || --run.fuel == 0)
            return;
        guest->instructions += run.fuel;
        run.entry = observe_look_up(&cache, cache_key(guest, guest->pc));
    }
}
