// The observer that times a guest, by remembering the answers of issue.c as transitions.
#include "apps/analysis/timing/pipeline.h"

#include "apps/analysis/debug/place.h"
#include "apps/vm/observe.h"
#include "kernel/lib/bytes.h"

#include <string.h>

#define MOST_TRANSITIONS 32768

// Transitions count their runs in 32 bits, so the totals take them over this often.
#define UNSETTLED_INSTRUCTIONS (1u << 30)

// One answer of the engine: an instruction, what it cost, and the state that it left.
struct Transition {
    Transition *next[2]; // those that followed it lately; never NULL
    Transition *bucket, *chain;
    uint32_t runs; // not yet in the totals
    int32_t stall_cycles;
    // From here on, compared as bytes.
    uint32_t word;
    Outcome outcome;
    Passage passage;
    Flight flight;
};

// Totals

static void charge(Pipeline *pipeline, Site *site, Reason reason, uint64_t cycles) {
    pipeline->total.stalls[reason.cause] += cycles;
    if (site)
        sites_charge(&pipeline->sites, site, reason, cycles);
}

static void settle(Pipeline *pipeline, const Passage *passage, uint64_t runs) {
    uint32_t pc = passage->pc;
    Site *site = sites_at(&pipeline->sites, pc);
    pipeline->total.instructions += runs;
    pipeline->total.paired += passage->paired ? runs : 0;
    pipeline->total.foreign += passage->foreign ? runs : 0;
    if (site) {
        site->runs += runs;
        site->paired += passage->paired ? runs : 0;
    }
    const struct {
        Reason reason;
        uint32_t cycles;
    } losses[] = {{{pc, STALL_TRAP, 0}, passage->trap},
                  {{pc, STALL_FETCH, 0}, passage->split_fetch},
                  {{pc, STALL_ICACHE, 0}, passage->icache},
                  {{passage->culprit, passage->cause, passage->reg}, passage->wait},
                  {{pc, STALL_EXECUTE, 0}, passage->hold},
                  {{pc, STALL_DCACHE, 0}, passage->dcache},
                  {{pc, passage->jump ? STALL_JUMP : STALL_BRANCH, 0}, passage->penalty}};
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        if (losses[i].cycles)
            charge(pipeline, site, losses[i].reason, losses[i].cycles * runs);
}

void pipeline_settle(Pipeline *pipeline) {
    pipeline->settled_at = pipeline->passed;
    for (uint32_t i = 0; i < pipeline->used; i++) {
        Transition *transition = &pipeline->transitions[i];
        if (transition->runs)
            settle(pipeline, &transition->passage, transition->runs);
        transition->runs = 0;
    }
}

uint32_t pipeline_fill(const Pipeline *pipeline) {
    return pipeline->total.instructions ? pipeline->model->fill : 0;
}

uint64_t pipeline_stalls(const Pipeline *pipeline) {
    uint64_t sum = 0;
    for (unsigned cause = 0; cause < STALL_COUNT; cause++)
        sum += pipeline->total.stalls[cause];
    return sum;
}

uint64_t pipeline_cycles(const Pipeline *pipeline) {
    return pipeline->total.instructions - pipeline->total.paired + pipeline_stalls(pipeline) +
           pipeline_fill(pipeline);
}

// Remembering. Transition 0 is the state to go on from, and matches no instruction.

static size_t flight_size(const Flight *flight) {
    return offsetof(Flight, results) + flight->count * sizeof(Result);
}

static void forget_all_but(Pipeline *pipeline, const Flight *flight) {
    Transition *first = pipeline->transitions;
    for (unsigned i = 0; i < LIMIT_DIAGRAM_ROWS && pipeline->passages[i]; i++) {
        pipeline->kept[i] = *pipeline->passages[i];
        pipeline->passages[i] = &pipeline->kept[i];
    }
    memmove(&first->flight, flight, flight_size(flight));
    for (uint32_t i = 0; i < pipeline->capacity; i++)
        first[i].bucket = NULL;
    first->next[0] = first->next[1] = pipeline->last = first;
    first->passage.pc = 1;
    pipeline->used = 1;
}

// The transition equal to the one just past the used ones, which is kept if there is none.
static Transition *intern(Pipeline *pipeline) {
    Transition *fresh = &pipeline->transitions[pipeline->used];
    size_t start = offsetof(Transition, word);
    size_t size = offsetof(Transition, flight) - start + flight_size(&fresh->flight);
    const uint8_t *key = (const uint8_t *)fresh + start;
    uint32_t hash = 0;
    for (size_t i = 0; i < size; i += 4)
        hash = (hash ^ hash >> 15 ^ get_le32(key + i)) * 0x9e3779b1;
    Transition **bucket = &pipeline->transitions[(hash >> 8) % pipeline->capacity].bucket;
    for (Transition *known = *bucket; known; known = known->chain)
        if (memcmp((const uint8_t *)known + start, key, size) == 0)
            return known;
    fresh->next[0] = fresh->next[1] = pipeline->transitions;
    fresh->stall_cycles = (int32_t)passage_cycles(&fresh->passage) - 1 - fresh->passage.trap;
    fresh->runs = 0;
    fresh->chain = *bucket;
    pipeline->used++;
    return *bucket = fresh;
}

// The transition just past the used ones, in the present state and with an empty passage.
static Transition *draft(Pipeline *pipeline, uint32_t word, Outcome outcome) {
    if (pipeline->used == pipeline->capacity) {
        pipeline_settle(pipeline);
        forget_all_but(pipeline, &pipeline->last->flight);
    }
    Transition *fresh = &pipeline->transitions[pipeline->used];
    fresh->word = word;
    fresh->outcome = outcome;
    memset(&fresh->passage, 0, sizeof fresh->passage);
    memcpy(&fresh->flight, &pipeline->last->flight, flight_size(&pipeline->last->flight));
    return fresh;
}

static Transition *work_out(Pipeline *pipeline, const Guest *guest, const Step *step,
                            Outcome outcome) {
    Transition *fresh = draft(pipeline, step->insn.word, outcome), *last = pipeline->last;
    issue_instruction(pipeline->model, guest, step, outcome, &fresh->flight, &fresh->passage);
    last->next[1] = last->next[0];
    return last->next[0] = intern(pipeline);
}

// The handler's first instruction is charged for its entry, but may itself read the cycle counter.
static void time_trap(Observer *observer, Guest *guest) {
    Pipeline *pipeline = (Pipeline *)observer;
    Transition *fresh = draft(pipeline, 0, (Outcome){.bits = 0});
    guest->stall_cycles += pipeline->model->trap_cycles - fresh->flight.trap_cycles;
    fresh->flight.trap_cycles = pipeline->model->trap_cycles;
    pipeline->last = intern(pipeline);
    pipeline->predictor.loop = NOWHERE;
}

// Observing

INLINE void pass(Pipeline *pipeline, Guest *guest, Transition *transition) {
    pipeline->last = transition;
    pipeline->passages[pipeline->passed++ % LIMIT_DIAGRAM_ROWS] = &transition->passage;
    transition->runs++;
    if (transition->stall_cycles)
        guest->stall_cycles += transition->stall_cycles;
}

INLINE bool matches(const Transition *transition, uint32_t pc, Outcome outcome) {
    return transition->passage.pc == pc && transition->outcome.bits == outcome.bits;
}

static __attribute__((noinline)) Transition *
find_next(Pipeline *pipeline, const Guest *guest, const Insn *insn, uint32_t pc, Outcome outcome) {
    for (unsigned i = 0; i < 2; i++) {
        Transition *next = pipeline->last->next[i];
        if (matches(next, pc, outcome) && next->word == insn->word)
            return next;
    }
    return work_out(pipeline, guest, &(Step){.insn = *insn, .pc = pc}, outcome);
}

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

static void time_step(Pipeline *pipeline, Guest *guest, const Step *step, uint32_t next_pc) {
    Outcome outcome = outcome_of(pipeline, guest, step, next_pc);
    outcome.fetch_cycles = fetch_cycles(&pipeline->icache, &step->insn, step->pc);
    pass(pipeline, guest, find_next(pipeline, guest, &step->insn, step->pc, outcome));
}

static bool after(Observer *observer, Guest *guest, const Step *step) {
    Pipeline *pipeline = (Pipeline *)observer;
    time_step(pipeline, guest, step, guest->pc);
    if (pipeline->passed - pipeline->settled_at > UNSETTLED_INSTRUCTIONS)
        pipeline_settle(pipeline);
    return true;
}

// The quick hook does the commonest instructions in line. An entry's note says if it is not one.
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

static __attribute__((noinline)) void time_uncommon(Pipeline *pipeline, Guest *guest,
                                                    const Decoded *entry, uint32_t next_pc) {
    Step step = guest_step_at_pc(guest, &entry->insn);
    step.pc = entry->pc;
    time_step(pipeline, guest, &step, next_pc);
}

INLINE Outcome quick_outcome(Pipeline *pipeline, const Guest *guest, Quick quick) {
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

// It does not compare the instruction's word, so `run` cuts the links between transitions when code
// may have changed.
INLINE bool quick_before(Observer *observer, Guest *guest, Quick quick) {
    Pipeline *pipeline = (Pipeline *)observer;
    const Decoded *entry = quick.entry;
    Outcome fetch = {.bits = 0};
    if (UNLIKELY(entry->note[NOTE_KIND] != COMMON)) {
        if (entry->note[NOTE_KIND] == UNCOMMON) {
            time_uncommon(pipeline, guest, entry, quick.next_pc);
            return true;
        }
        fetch.fetch_cycles = fetch_cycles(&pipeline->icache, &entry->insn, entry->pc);
    }
    Outcome outcome = {.bits = quick_outcome(pipeline, guest, quick).bits | fetch.bits};
    Transition *next = pipeline->last->next[0];
    if (UNLIKELY(!matches(next, entry->pc, outcome)) &&
        !matches(next = pipeline->last->next[1], entry->pc, outcome))
        next = find_next(pipeline, guest, &entry->insn, entry->pc, outcome);
    pass(pipeline, guest, next);
    return true;
}

__attribute__((aligned(BOARD_CODE_PAGE_BYTES))) static void run(Observer *observer, Guest *guest,
                                                                uint32_t fuel) {
    Pipeline *pipeline = (Pipeline *)observer;
    if (pipeline->passed - pipeline->settled_at > UNSETTLED_INSTRUCTIONS)
        pipeline_settle(pipeline);
    for (uint32_t i = 0; pipeline->code_changes != guest->memory.changes && i < pipeline->used; i++)
        pipeline->transitions[i].next[0] = pipeline->transitions[i].next[1] = pipeline->transitions;
    pipeline->code_changes = guest->memory.changes;
    observe_run(guest, fuel, observer, plan, quick_before, NULL);
}

// Starting and stopping

// Two are enough to be right; more only add speed, so they get a small share of the RAM.
static bool allocate_transitions(Pipeline *pipeline, const Guest *guest) {
    size_t wanted = MIN_OF(4 * guest->program->text.size + 1024, MOST_TRANSITIONS);
    size_t affordable = arena_room(guest->arena) / 16 / sizeof(Transition);
    pipeline->capacity = MAX_OF(MIN_OF(wanted, affordable), 2);
    pipeline->transitions = arena_alloc(guest->arena, pipeline->capacity * sizeof(Transition));
    return pipeline->transitions != NULL;
}

Pipeline *pipeline_attach(Guest *guest, const TimingSettings *settings) {
    Pipeline *pipeline = arena_alloc(guest->arena, sizeof *pipeline);
    if (!pipeline)
        return NULL;
    pipeline->model = settings->model;
    pipeline->predictor.settings = settings->predictor;
    pipeline->icache.settings = settings->icache;
    pipeline->dcache.settings = settings->dcache;
    if (!predictor_init(&pipeline->predictor, guest->arena) ||
        !cache_init(&pipeline->icache, guest->arena) ||
        !cache_init(&pipeline->dcache, guest->arena) || !allocate_transitions(pipeline, guest))
        return NULL;
    sites_init(&pipeline->sites, guest->program);
    pipeline_clear(pipeline);
    pipeline->observer.after = after;
    pipeline->observer.run = run;
    pipeline->observer.trap = pipeline->model->trap_cycles ? time_trap : NULL;
    guest_observe(guest, &pipeline->observer);
    return pipeline;
}

void pipeline_detach(Pipeline *pipeline, Guest *guest) {
    guest_unobserve(guest, &pipeline->observer);
    buffer_free(guest->arena, &pipeline->sites.buffer);
}

void pipeline_clear(Pipeline *pipeline) {
    static const Flight idle;
    forget_all_but(pipeline, &idle);
    memset(&pipeline->total, 0, sizeof pipeline->total);
    predictor_clear(&pipeline->predictor);
    cache_clear(&pipeline->icache);
    cache_clear(&pipeline->dcache);
    sites_clear(&pipeline->sites);
}
