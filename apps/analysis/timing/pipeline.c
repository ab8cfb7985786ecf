// The observer that times a guest, by remembering the answers of issue.c as transitions.
#include "apps/analysis/timing/pipeline.h"

#include "kernel/lib/bytes.h"

#include <string.h>

#define MOST_TRANSITIONS 32768

// These share a page, and reach each other by tail calls.
#if BOARD_CODE_PAGE_BYTES > 4
#define HOT __attribute__((section(".text.timing"), noinline))
__asm__(".pushsection .text.timing, \"ax\"; .balign 4096; .popsection");
#else
#define HOT
#endif

// One answer of the engine: an instruction, what it cost, and the state that it left.
struct Transition {
    Transition *next[2]; // those that followed it lately; never NULL
    Transition *bucket, *chain;
    Counter runs; // not yet in the totals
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
    for (uint32_t i = 0; i < pipeline->used; i++) {
        Transition *transition = &pipeline->transitions[i];
        if (count_of(transition->runs))
            settle(pipeline, &transition->passage, count_of(transition->runs));
        transition->runs = (Counter){0};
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
    fresh->runs = (Counter){0};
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

INLINE bool pass(Pipeline *pipeline, Guest *guest, Transition *transition) {
    pipeline->last = transition;
    pipeline->passages[pipeline->passed++ % LIMIT_DIAGRAM_ROWS] = &transition->passage;
    count_one(&transition->runs);
    if (transition->stall_cycles)
        guest->stall_cycles += transition->stall_cycles;
    return true;
}

HOT static bool pass_new(Pipeline *pipeline, Guest *guest, const Step *step, Outcome outcome) {
    return pass(pipeline, guest, work_out(pipeline, guest, step, outcome));
}

INLINE bool matches(const Transition *transition, const Step *step, Outcome outcome) {
    return transition->passage.pc == step->pc && transition->word == step->insn.word &&
           transition->outcome.bits == outcome.bits;
}

INLINE bool follow(Pipeline *pipeline, Guest *guest, const Step *step, Outcome outcome) {
    Transition *next = pipeline->last->next[0];
    if (!matches(next, step, outcome)) {
        next = pipeline->last->next[1];
        if (!matches(next, step, outcome))
            return pass_new(pipeline, guest, step, outcome);
    }
    return pass(pipeline, guest, next);
}

HOT static bool time_known(Pipeline *pipeline, Guest *guest, const Step *step, Outcome outcome) {
    return follow(pipeline, guest, step, outcome);
}

HOT static bool time_jump(Pipeline *pipeline, Guest *guest, const Step *step, Outcome outcome) {
    outcome.taken = true;
    if (pipeline->predictor.settings.kind != PREDICT_OFF)
        outcome.penalty = predictor_jump(&pipeline->predictor, step, guest->pc);
    return time_known(pipeline, guest, step, outcome);
}

HOT static bool time_fence(Pipeline *pipeline, Guest *guest, const Step *step, Outcome outcome) {
    if (step->insn.op != OP_FENCE_I)
        return time_known(pipeline, guest, step, outcome);
    pipeline->predictor.loop = NOWHERE;
    return time_jump(pipeline, guest, step, outcome);
}

HOT static bool time_guess(Pipeline *pipeline, Guest *guest, const Step *step, Outcome outcome) {
    outcome.penalty = predictor_branch(&pipeline->predictor, step, guest->pc);
    return time_known(pipeline, guest, step, outcome);
}

// A branch that is fused is never mispredicted.
HOT static bool time_skip(Pipeline *pipeline, Guest *guest, const Step *step, Outcome outcome) {
    if (issue_fuses(pipeline->model, guest, step, &(Insn){0}))
        return time_known(pipeline, guest, step, outcome);
    return time_guess(pipeline, guest, step, outcome);
}

INLINE bool time_branch(Pipeline *pipeline, Guest *guest, const Step *step, Outcome outcome) {
    outcome.taken = guest->pc != step->pc + step->insn.size;
    if (pipeline->predictor.settings.kind == PREDICT_OFF)
        return time_known(pipeline, guest, step, outcome);
    if (may_fuse(pipeline->model, &step->insn))
        return time_skip(pipeline, guest, step, outcome);
    return time_guess(pipeline, guest, step, outcome);
}

// With no immediate, a step's `address` is the dividend.
HOT static bool time_divide(Pipeline *pipeline, Guest *guest, const Step *step, Outcome outcome) {
    outcome.extra_cycles =
        pipeline->model->divide_cycles(step->insn.op, step->address, step->operand);
    return time_known(pipeline, guest, step, outcome);
}

INLINE bool writes_memory(const Insn *insn) {
    return insn->kind != CLASS_LOAD && insn->kind != CLASS_FLOAD && insn->op != OP_LR_W;
}

HOT static bool time_search(Pipeline *pipeline, Guest *guest, const Step *step, Outcome outcome) {
    if (step->address < guest->program->map->devices)
        outcome.extra_cycles = cache_access(&pipeline->dcache, step->address, step->insn.access,
                                            writes_memory(&step->insn));
    return time_known(pipeline, guest, step, outcome);
}

HOT static bool time_varying(Pipeline *pipeline, Guest *guest, const Step *step, Outcome outcome) {
    const Insn *insn = &step->insn;
    if (insn->kind == CLASS_BRANCH)
        return time_branch(pipeline, guest, step, outcome);
    if (insn->kind == CLASS_JUMP)
        return time_jump(pipeline, guest, step, outcome);
    if (insn->kind == CLASS_FENCE)
        return time_fence(pipeline, guest, step, outcome);
    if (insn->kind == CLASS_DIV)
        return time_divide(pipeline, guest, step, outcome);
    if (cache_hits_at_once(&pipeline->dcache, step->address, insn->access, writes_memory(insn)))
        return time_known(pipeline, guest, step, outcome);
    return time_search(pipeline, guest, step, outcome);
}

INLINE bool time_fetched(Pipeline *pipeline, Guest *guest, const Step *step, Outcome outcome) {
    if (pipeline->varying >> step->insn.kind & 1)
        return time_varying(pipeline, guest, step, outcome);
    return follow(pipeline, guest, step, outcome);
}

HOT static bool time_fetch(Pipeline *pipeline, Guest *guest, const Step *step) {
    uint32_t cycles = cache_access(&pipeline->icache, step->pc, step->insn.size, false);
    return time_fetched(pipeline, guest, step, (Outcome){.fetch_cycles = cycles});
}

HOT static bool time_plainly(Observer *observer, Guest *guest, const Step *step) {
    return time_fetched((Pipeline *)observer, guest, step, (Outcome){.bits = 0});
}

HOT static bool time_with_icache(Observer *observer, Guest *guest, const Step *step) {
    Pipeline *pipeline = (Pipeline *)observer;
    if (cache_hits_at_once(&pipeline->icache, step->pc, step->insn.size, false))
        return time_plainly(observer, guest, step);
    return time_fetch(pipeline, guest, step);
}

// Starting and stopping

static uint32_t varying_classes(const TimingSettings *settings) {
    uint32_t memory = 1 << CLASS_LOAD | 1 << CLASS_STORE | 1 << CLASS_FLOAD | 1 << CLASS_FSTORE |
                      1 << CLASS_ATOMIC;
    return 1 << CLASS_BRANCH | 1 << CLASS_JUMP | (settings->dcache.size_bits ? memory : 0) |
           (settings->model->divide_cycles ? 1 << CLASS_DIV : 0) |
           (settings->model->fence_jumps ? 1 << CLASS_FENCE : 0);
}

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
    pipeline->varying = varying_classes(settings);
    pipeline->predictor.settings = settings->predictor;
    pipeline->icache.settings = settings->icache;
    pipeline->dcache.settings = settings->dcache;
    if (!predictor_init(&pipeline->predictor, guest->arena) ||
        !cache_init(&pipeline->icache, guest->arena) ||
        !cache_init(&pipeline->dcache, guest->arena) || !allocate_transitions(pipeline, guest))
        return NULL;
    sites_init(&pipeline->sites, guest->program);
    pipeline_clear(pipeline);
    pipeline->observer.after = pipeline->icache.tags ? time_with_icache : time_plainly;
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
