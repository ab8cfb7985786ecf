// The observer that times a guest: asks the predictor and the caches for each instruction's
// outcome, and counts a transition wherever a stretch ends.
#include "apps/analysis/debug/place.h"
#include "apps/analysis/timing/pipeline.h"
#include "apps/vm/observe.h"

// Transitions count their runs in 32 bits, so the totals take them over this often.
#define UNSETTLED_TRANSITIONS (1u << 30)

// Outcomes

INLINE Outcome branch_outcome(Predictor *predictor, const Insn *insn, uint32_t pc,
                              uint32_t next_pc) {
    Outcome outcome = {.taken = next_pc != pc + insn->size};
    if (predictor->settings.kind != PREDICT_OFF)
        outcome.penalty = predictor_branch(predictor, insn, pc, next_pc);
    return outcome;
}

INLINE Outcome jump_outcome(Predictor *predictor, const Insn *insn, uint32_t pc, uint32_t next_pc) {
    Outcome outcome = {.taken = true};
    if (predictor->settings.kind != PREDICT_OFF)
        outcome.penalty = predictor_jump(predictor, insn, pc, next_pc);
    return outcome;
}

static bool is_device(const Guest *guest, uint32_t address) {
    const Region *region = memory_region(guest, address);
    return !region || region->access & REGION_UNDER_DEVICES;
}

INLINE Outcome access_outcome(Pipeline *pipeline, const Guest *guest, uint32_t address,
                              unsigned size, bool stores) {
    CacheModel *cache = &pipeline->dcache;
    if (!cache->tags || cache_hits_at_once(cache, address, size, stores) ||
        is_device(guest, address))
        return (Outcome){.bits = 0};
    return (Outcome){.extra_cycles = cache_access(cache, address, size, stores)};
}

// With no immediate, a step's `address` is a divide's dividend.
static Outcome outcome_of(Pipeline *pipeline, const Guest *guest, const Step *step,
                          uint32_t next_pc) {
    const Insn *insn = &step->insn;
    const Model *model = pipeline->model;
    if (insn->op == OP_FENCE_I && model->fence_jumps) {
        pipeline->predictor.loop = NOWHERE;
        return jump_outcome(&pipeline->predictor, insn, step->pc, next_pc);
    }
    if (insn->kind == CLASS_JUMP)
        return jump_outcome(&pipeline->predictor, insn, step->pc, next_pc);
    if (issue_fuses(model, guest, step, &(Insn){0})) // and so is never mispredicted
        return (Outcome){.taken = next_pc != step->pc + insn->size};
    if (insn->kind == CLASS_BRANCH)
        return branch_outcome(&pipeline->predictor, insn, step->pc, next_pc);
    if (insn->kind == CLASS_DIV && model->divide_cycles)
        return (Outcome){.extra_cycles =
                             model->divide_cycles(insn->op, step->address, step->operand)};
    if (insn->access)
        return access_outcome(pipeline, guest, step->address, insn->access, insn_stores(insn));
    return (Outcome){.bits = 0};
}

INLINE uint32_t fetch_cycles(CacheModel *cache, const Insn *insn, uint32_t pc) {
    if (!cache->tags || cache_hits_at_once(cache, pc, insn->size, false))
        return 0;
    return cache_access(cache, pc, insn->size, false);
}

// Stretches

INLINE bool matches(const Transition *transition, uint32_t start, uint32_t end, Outcome outcome) {
    const Stretch *stretch = &transition->stretch;
    return stretch->end == end && stretch->outcome.bits == outcome.bits && stretch->start == start;
}

INLINE void pass(Pipeline *pipeline, Guest *guest, uint32_t start, uint32_t end, Outcome outcome) {
    Transition *next = pipeline->last->next[0];
    if (UNLIKELY(!matches(next, start, end, outcome)) &&
        !matches(next = pipeline->last->next[1], start, end, outcome))
        next = pipeline_find(pipeline, start, end, outcome);
    pipeline->last = next;
    pipeline->recent[pipeline->recent_count++ % LIMIT_DIAGRAM_ROWS] = next;
    next->runs++;
    if (next->stall_cycles)
        guest->stall_cycles += next->stall_cycles;
}

static __attribute__((noinline)) void pass_slowly(Pipeline *pipeline, Guest *guest, uint32_t start,
                                                  uint32_t end, Outcome outcome) {
    pass(pipeline, guest, start, end, outcome);
    if (pipeline->recent_count > UNSETTLED_TRANSITIONS)
        pipeline_settle(pipeline);
}

// Accounts for what the quick loop has run before `pc`.
static void catch_up(Pipeline *pipeline, Guest *guest, uint32_t pc) {
    if (pipeline->start == NOWHERE || pipeline->start == pc)
        return;
    pass_slowly(pipeline, guest, pipeline->start, pc, (Outcome){.bits = 0});
    pipeline->start = pc;
}

// The full hooks. Before an instruction, the cycle counter is made right, since it may read that.

static void before_write(Observer *observer, Guest *guest, uint32_t address, uint32_t size) {
    for (unsigned i = 0; guest->memory.code_marks && i < guest->memory.count; i++) {
        const Extent *extent = &guest->memory.extents[i];
        if (extent->code_size &&
            address + size - 1 - extent->code_low < extent->code_size + size - 1)
            pipeline_forget((Pipeline *)observer);
    }
    if (guest->smc && memory_is_text_in_place(guest, address))
        pipeline_forget((Pipeline *)observer);
}

static bool before(Observer *observer, Guest *guest, const Step *step) {
    catch_up((Pipeline *)observer, guest, step->pc);
    if (insn_stores(&step->insn))
        before_write(observer, guest, step->address, step->insn.access);
    return true;
}

static Outcome whole_outcome(Pipeline *pipeline, const Guest *guest, const Step *step,
                             uint32_t next_pc) {
    Outcome outcome = outcome_of(pipeline, guest, step, next_pc);
    outcome.fetch_cycles = fetch_cycles(&pipeline->icache, &step->insn, step->pc);
    return outcome;
}

static bool after(Observer *observer, Guest *guest, const Step *step) {
    Pipeline *pipeline = (Pipeline *)observer;
    pass_slowly(pipeline, guest, step->pc, step->pc + step->insn.size,
                whole_outcome(pipeline, guest, step, guest->pc));
    if (pipeline->start != NOWHERE)
        pipeline->start = guest->pc;
    return true;
}

static void before_trap(Observer *observer, Guest *guest) {
    Pipeline *pipeline = (Pipeline *)observer;
    catch_up(pipeline, guest, guest->pc);
    pipeline->start = NOWHERE;
    if (pipeline->model->trap_cycles == 0)
        return;
    pass_slowly(pipeline, guest, 0, 0, (Outcome){.bits = 0});
    pipeline->predictor.loop = NOWHERE;
}

// The quick hook. An entry's note says whether its outcome is one of the common kinds.

enum { NOTE_KIND };
enum { COMMON, FETCHED_THROUGH_CACHE, UNCOMMON };

static void plan(Observer *observer, Guest *guest, Decoded *entry) {
    const Pipeline *pipeline = (const Pipeline *)observer;
    const Step step = {.insn = entry->insn, .pc = entry->pc};
    bool is_uncommon = step.insn.op == OP_FENCE_I ||
                       (step.insn.kind == CLASS_DIV && pipeline->model->divide_cycles) ||
                       issue_fuses(pipeline->model, guest, &step, &(Insn){0});
    entry->note[NOTE_KIND] = pipeline->icache.tags ? FETCHED_THROUGH_CACHE : COMMON;
    if (is_uncommon)
        entry->note[NOTE_KIND] = UNCOMMON;
}

static __attribute__((noinline)) Outcome uncommon_outcome(Pipeline *pipeline, const Guest *guest,
                                                          const Decoded *entry, uint32_t next_pc) {
    Step step = guest_step_at_pc(guest, &entry->insn);
    step.pc = entry->pc;
    return whole_outcome(pipeline, guest, &step, next_pc);
}

INLINE Outcome common_outcome(Pipeline *pipeline, const Guest *guest, Quick quick) {
    const Decoded *entry = quick.entry;
    switch (quick.way) {
    case WAY_BRANCH:
        return branch_outcome(&pipeline->predictor, &entry->insn, entry->pc, quick.next_pc);
    case WAY_JUMP:
        return jump_outcome(&pipeline->predictor, &entry->insn, entry->pc, quick.next_pc);
    case WAY_LOAD:
    case WAY_FLOAT_LOAD:
        return access_outcome(pipeline, guest, quick.address, entry->insn.access, false);
    case WAY_STORE:
    case WAY_FLOAT_STORE:
        return access_outcome(pipeline, guest, quick.address, entry->insn.access, true);
    default: return (Outcome){.bits = 0};
    }
}

INLINE bool quick_before(Observer *observer, Guest *guest, Quick quick) {
    Pipeline *pipeline = (Pipeline *)observer;
    const Decoded *entry = quick.entry;
    Outcome outcome;
    if (LIKELY(entry->note[NOTE_KIND] == COMMON)) {
        outcome = common_outcome(pipeline, guest, quick);
    } else if (entry->note[NOTE_KIND] == UNCOMMON) {
        outcome = uncommon_outcome(pipeline, guest, entry, quick.next_pc);
    } else {
        outcome = common_outcome(pipeline, guest, quick);
        outcome.fetch_cycles = fetch_cycles(&pipeline->icache, &entry->insn, entry->pc);
    }
    if (outcome.bits == 0)
        return true;
    if (quick.way == WAY_BRANCH || quick.way == WAY_JUMP)
        pass(pipeline, guest, pipeline->start, entry->pc + entry->insn.size, outcome);
    else
        pass_slowly(pipeline, guest, pipeline->start, entry->pc + entry->insn.size, outcome);
    pipeline->start = quick.next_pc;
    return true;
}

__attribute__((aligned(BOARD_CODE_PAGE_BYTES))) static void run(Observer *observer, Guest *guest,
                                                                uint32_t fuel) {
    Pipeline *pipeline = (Pipeline *)observer;
    pipeline->start = guest->pc;
    observe_run(guest, fuel, observer, plan, quick_before, NULL);
    catch_up(pipeline, guest, guest->pc);
    pipeline->start = NOWHERE;
    if (pipeline->recent_count > UNSETTLED_TRANSITIONS)
        pipeline_settle(pipeline);
}

void pipeline_follow(Pipeline *pipeline) {
    pipeline->start = NOWHERE;
    pipeline->observer = (Observer){
        .before = before, .after = after, .write = before_write, .trap = before_trap, .run = run};
}
