// The debugger's hooks, which run in the sandbox: they write the undo log, and stop the guest at
// its goal or at a point.
#include "apps/analysis/debug/debugger.h"
#include "apps/vm/observe.h"

// A leap costs a checkpoint and makes `back` slower, so short runs are recorded whole.
enum { RECORDED_BEFORE_LEAP = 4096, RECORDED_BETWEEN_LEAPS = 512 };

static bool at_line_start(Debugger *debugger, const Guest *guest) {
    uint32_t *entry = &debugger->line_cache[guest->pc / 4 % LIMIT_LINE_CACHE];
    if ((*entry & ~1u) != guest->pc || guest->pc == 0)
        *entry = guest->pc | starts_line(guest->program, guest->pc);
    return *entry & 1;
}

bool debugger_between_instructions(Debugger *debugger, const Guest *guest) {
    return !debugger->by_lines || at_line_start(debugger, guest);
}

bool debugger_is_counting(const Debugger *debugger, const Guest *guest) {
    const Goal *goal = &debugger->goal;
    if (goal->kind == GOAL_NONE || goal->kind == GOAL_ADDRESS)
        return false;
    return !goal->over_calls || calls_depth(&guest->calls) <= goal->depth;
}

bool debugger_reaches_goal(Debugger *debugger, const Guest *guest) {
    Goal *goal = &debugger->goal;
    if (goal->kind == GOAL_ADDRESS)
        return guest->pc == goal->address;
    if (!debugger_is_counting(debugger, guest) ||
        (goal->kind == GOAL_LINES && !at_line_start(debugger, guest)))
        return false;
    goal->depth = calls_depth(&guest->calls);
    return --goal->count == 0;
}

static bool has_passed(const Debugger *debugger, const Guest *guest) {
    return debugger->passed_count == (uint32_t)guest->instructions &&
           debugger->passed_pc == guest->pc;
}

// The full hooks

static bool wants_stop(Debugger *debugger, const Guest *guest) {
    if (has_passed(debugger, guest) || !debugger_between_instructions(debugger, guest))
        return false;
    debugger_pass(debugger, guest);
    debugger->arrived = debugger_reaches_goal(debugger, guest);
    return probes_watch_hit(&debugger->probes, guest, debugger->accessed, &debugger->hit) ||
           probes_break_hit(&debugger->probes, guest, &debugger->hit) || debugger->arrived ||
           debugger->showing;
}

static bool touches_watched(const Probes *probes, const Insn *insn, uint32_t address) {
    return probes->registers >> insn->rd % 32 & 1 ||
           (insn->access && address - probes->low < probes->span);
}

static bool before(Observer *self, Guest *guest, const Step *step) {
    Debugger *debugger = (Debugger *)self;
    History *history = &debugger->history;
    history_catch_up(history, guest);
    if (!history_is_whole(history, guest))
        history_settle(history, guest);
    if (wants_stop(debugger, guest)) {
        debugger->refused = true;
        return false;
    }
    history_open(history, guest, step);
    bool is_watched = touches_watched(&debugger->probes, &step->insn, step->address);
    debugger->accessed = is_watched ? accessed_by(step) : (Accessed){0};
    bool may_return = debugger->goal.over_calls && is_indirect_jump(&step->insn);
    debugger->careful = is_watched || may_return || history->open != OPEN_PLAIN ||
                        debugger->showing || debugger_is_counting(debugger, guest) ||
                        (debugger->by_lines && debugger->probes.watching);
    return true;
}

static void before_write(Observer *self, Guest *guest, uint32_t address, uint32_t size) {
    history_save_memory(&((Debugger *)self)->history, guest, address, size);
}

static void before_trap(Observer *self, Guest *guest) {
    Debugger *debugger = (Debugger *)self;
    history_catch_up(&debugger->history, guest);
    history_note_trap(&debugger->history, guest);
    debugger->careful = true;
}

// The quick hooks, for ordinary instructions at which there is nothing to stop for

static void plan(Observer *self, Guest *guest, Decoded *entry) {
    (void)guest;
    const Probes *probes = &((Debugger *)self)->probes;
    if (probes_break_at(probes, entry->pc) || probes->registers >> entry->insn.rd % 32 & 1)
        entry->way = WAY_STEP;
}

INLINE Change *record_jump(const Debugger *debugger, const Guest *guest, Quick quick,
                           Change *change) {
    const Insn *insn = &quick.entry->insn;
    const Calls *calls = &guest->calls;
    const Call *innermost = calls_at(calls, 0);
    if (is_indirect_jump(insn)) {
        bool ends_goal =
            debugger->goal.over_calls && calls_depth(calls) - 1 <= debugger->goal.depth;
        if (innermost->link != quick.next_pc || ends_goal)
            return NULL;
        *change++ = return_state_change(innermost);
        *change++ = return_change(innermost);
    } else if (is_call(insn) && !calls_repeats(calls, call_made_by(guest, insn, quick.entry->pc))) {
        *change++ = (Change){.target = TARGET(CHANGE_CALL, 0)};
    }
    return change;
}

INLINE Change *record_store(Quick quick, Change *change) {
    const Word *word = (const Word *)(quick.bytes - quick.address % 4);
    *change++ = (Change){(quick.address & ~3u) | TARGET_FIRST, word[0], quick.entry->pc};
    if (quick.way == WAY_FLOAT_STORE && quick.entry->insn.access == sizeof(double))
        *change++ = (Change){quick.address + 4, word[1], 0};
    return change;
}

INLINE Change *record_float(const Guest *guest, const Decoded *entry, Change *change) {
    uint32_t target = TARGET(CHANGE_GUEST, register_offset(entry->insn.rd));
    uint64_t old = guest->f[entry->insn.rd - REG_F0];
    *change++ = (Change){target | TARGET_FIRST, (uint32_t)old, entry->pc};
    *change++ = (Change){target + (TARGET(0, 4) - TARGET(0, 0)), (uint32_t)(old >> 32), 0};
    return change;
}

INLINE bool quick_before(Observer *self, Guest *guest, Quick quick) {
    enum { MOST_CHANGES = 3 }; // of a quick step
    Debugger *debugger = (Debugger *)self;
    History *history = &debugger->history;
    const Decoded *entry = quick.entry;
    bool stores = quick.way == WAY_STORE || quick.way == WAY_FLOAT_STORE;
    bool accesses = stores || quick.way == WAY_LOAD || quick.way == WAY_FLOAT_LOAD;
    if (debugger->careful || history->head + MOST_CHANGES * sizeof(Change) > history->ring.size ||
        (accesses && quick.address - debugger->probes.low < debugger->probes.span))
        return false;
    Change *change = (Change *)(history->ring.bytes + history->head);
    if (stores)
        change = record_store(quick, change);
    else if (quick.way == WAY_FLOAT_LOAD || (quick.way == WAY_FLOAT && entry->insn.rd >= REG_F0))
        change = record_float(guest, entry, change);
    else
        *change++ = first_change(guest, entry->insn.rd, entry->pc);
    if (quick.way == WAY_JUMP && !(change = record_jump(debugger, guest, quick, change)))
        return false;
    history->head = (uint32_t)((uint8_t *)change - history->ring.bytes);
    return true;
}

// Arithmetic may have raised a flag, which is part of the hidden state.
INLINE bool quick_after(Observer *self, Guest *guest, Quick quick) {
    History *history = &((Debugger *)self)->history;
    if (quick.way != WAY_FLOAT || guest->csr.fflags == history->hidden.csr.fflags)
        return true;
    size_t offset = offsetof(Csrs, fflags) & ~(size_t)3;
    Word *copy = (Word *)((uint8_t *)&history->hidden.csr + offset);
    *(Change *)(history->ring.bytes + history->head) =
        (Change){TARGET(CHANGE_GUEST, offsetof(Guest, csr) + offset), *copy, 0};
    history->head += sizeof(Change);
    *copy = *(const Word *)((uint8_t *)&guest->csr + offset);
    return true;
}

void debugger_postpone_leap(Debugger *debugger, const Guest *guest) {
    debugger->outside_calls = guest->csr.outside_calls;
    uint32_t wait = debugger->leap_count ? RECORDED_BETWEEN_LEAPS : RECORDED_BEFORE_LEAP;
    debugger->leap_due =
        guest->instructions + (wait << debugger->short_leaps) + checkpoint_size(guest) / 256;
}

static bool is_ready_to_leap(Debugger *debugger, const Guest *guest) {
    if (debugger->outside_calls != guest->csr.outside_calls)
        debugger_postpone_leap(debugger, guest);
    return guest->instructions >= debugger->leap_due && !guest->stop && !guest->muted &&
           !debugger->probes.watching && !debugger->showing &&
           !debugger_is_counting(debugger, guest);
}

__attribute__((aligned(BOARD_CODE_PAGE_BYTES))) static void run(Observer *self, Guest *guest,
                                                                uint32_t fuel) {
    Debugger *debugger = (Debugger *)self;
    observe_run(guest, MIN_OF(fuel, (uint32_t)RECORDED_BETWEEN_LEAPS), self, plan, quick_before,
                quick_after);
    history_catch_up(&debugger->history, guest);
    guest->pausing |= BOARD_HAS_CHECKPOINTS && is_ready_to_leap(debugger, guest);
}

// While leaping

static __attribute__((noinline)) bool passes_leaping(Debugger *debugger, const Guest *guest) {
    bool is_goal = debugger->goal.kind == GOAL_ADDRESS && debugger->goal.address == guest->pc;
    if (!probes_break_hit(&debugger->probes, guest, &debugger->hit) && !is_goal)
        return true;
    if (debugger->scan.end) {
        if (guest->instructions < debugger->scan.end)
            debugger->scan.after_last_hit = guest->instructions + 1;
        return true;
    }
    debugger_pass(debugger, guest);
    debugger->arrived = debugger_reaches_goal(debugger, guest);
    debugger->refused = true;
    return false;
}

static bool reached(Breaks *self, Guest *guest) {
    Debugger *debugger = (Debugger *)((uint8_t *)self - offsetof(Debugger, breaks));
    return (debugger->goal.kind != GOAL_ADDRESS && probes_rule_out(&debugger->probes, guest)) ||
           passes_leaping(debugger, guest);
}

void debugger_init_observer(Debugger *debugger) {
    debugger->breaks = (Breaks){reached, debugger->probes.breaks, 0};
    debugger->observer =
        (Observer){.before = before, .write = before_write, .trap = before_trap, .run = run};
}
