// Remembers the answers of issue.c as transitions, and turns their counts into totals.
#include "apps/analysis/timing/pipeline.h"

#include "kernel/lib/bytes.h"

#include <string.h>

#define MOST_TRANSITIONS 32768

// Replaying a stretch

typedef void Visitor(Pipeline *pipeline, const Passage *passage, uint64_t runs);

static size_t flight_size(const Flight *flight) {
    return offsetof(Flight, results) + flight->count * sizeof(Result);
}

// Takes `flight` through the stretch, and gives the cycles that it adds to one for each
// instruction. The handler's first instruction is shown as paying for a trap, but the trap itself
// adds them.
static int32_t replay(Pipeline *pipeline, const Transition *transition, Flight *flight,
                      Visitor *visit) {
    const Stretch *stretch = &transition->stretch;
    int32_t stalls = 0;
    memmove(flight, transition->before, flight_size(transition->before));
    if (stretch->start == stretch->end) {
        stalls = pipeline->model->trap_cycles - flight->trap_cycles;
        flight->trap_cycles = pipeline->model->trap_cycles;
    }
    for (Step step = {.pc = stretch->start};
         step.pc - stretch->start < stretch->end - stretch->start; step.pc += step.insn.size) {
        Passage passage = {0};
        step.insn = guest_instruction_at(pipeline->guest, step.pc);
        Outcome outcome =
            step.pc + step.insn.size == stretch->end ? stretch->outcome : (Outcome){.bits = 0};
        issue_instruction(pipeline->model, pipeline->guest, &step, outcome, flight, &passage);
        stalls += (int32_t)passage_cycles(&passage) - 1 - passage.trap;
        if (visit)
            visit(pipeline, &passage, transition->runs);
    }
    return stalls;
}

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

static void settle_and_draw(Pipeline *pipeline, const Passage *passage, uint64_t runs) {
    if (runs)
        settle(pipeline, passage, runs);
    pipeline->passages[pipeline->passed++ % LIMIT_DIAGRAM_ROWS] = *passage;
}

static void settle_transition(Pipeline *pipeline, Transition *transition, Visitor *visit) {
    Flight flight;
    replay(pipeline, transition, &flight, visit);
    transition->runs = 0;
}

// The latest transitions go first, in their order, since they also make the diagram.
void pipeline_settle(Pipeline *pipeline) {
    if (pipeline->recent_count == 0)
        return;
    for (uint32_t age = MIN_OF(pipeline->recent_count, LIMIT_DIAGRAM_ROWS); age > 0; age--)
        settle_transition(pipeline,
                          pipeline->recent[(pipeline->recent_count - age) % LIMIT_DIAGRAM_ROWS],
                          settle_and_draw);
    pipeline->recent_count = 0;
    for (uint32_t i = 0; i < pipeline->used; i++)
        if (pipeline->transitions[i].runs)
            settle_transition(pipeline, &pipeline->transitions[i], settle);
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

// Remembering. Transition 0 holds the state to go on from, and matches no stretch.

static void forget_all_but(Pipeline *pipeline, const Flight *flight) {
    Transition *first = pipeline->transitions;
    memmove(&first->after, flight, flight_size(flight));
    for (uint32_t i = 0; pipeline->used != 1 && i < pipeline->capacity; i++)
        first[i].bucket = NULL;
    first->next[0] = first->next[1] = pipeline->last = first;
    first->stretch = (Stretch){.start = NOWHERE};
    pipeline->used = 1;
    pipeline->recent_count = 0;
}

void pipeline_forget(Pipeline *pipeline) {
    pipeline_settle(pipeline);
    forget_all_but(pipeline, &pipeline->last->after);
}

static Transition **bucket_of(Pipeline *pipeline, const Flight *before, const Stretch *stretch) {
    uint32_t hash = stretch->start * 31 + stretch->end * 0x10001 + stretch->outcome.bits;
    for (size_t i = 0; i < flight_size(before); i += 4)
        hash = (hash ^ hash >> 15 ^ get_le32((const uint8_t *)before + i)) * 0x9e3779b1;
    return &pipeline->transitions[(hash >> 8) % pipeline->capacity].bucket;
}

static Transition *look_up(Pipeline *pipeline, const Flight *before, const Stretch *stretch) {
    Transition *known = *bucket_of(pipeline, before, stretch);
    while (known && (memcmp(&known->stretch, stretch, sizeof *stretch) != 0 ||
                     memcmp(known->before, before, flight_size(before)) != 0))
        known = known->chain;
    return known;
}

static Transition *work_out(Pipeline *pipeline, const Stretch *stretch) {
    if (pipeline->used == pipeline->capacity)
        pipeline_forget(pipeline);
    Transition *fresh = &pipeline->transitions[pipeline->used++];
    Transition **bucket = bucket_of(pipeline, &pipeline->last->after, stretch);
    fresh->next[0] = fresh->next[1] = pipeline->transitions;
    fresh->stretch = *stretch;
    fresh->runs = 0;
    fresh->before = &pipeline->last->after;
    fresh->stall_cycles = replay(pipeline, fresh, &fresh->after, NULL);
    fresh->chain = *bucket;
    return *bucket = fresh;
}

Transition *pipeline_find(Pipeline *pipeline, uint32_t start, uint32_t end, Outcome outcome) {
    Stretch stretch = {start, end, outcome};
    Transition *found = look_up(pipeline, &pipeline->last->after, &stretch);
    if (!found)
        found = work_out(pipeline, &stretch);
    pipeline->last->next[1] = pipeline->last->next[0];
    return pipeline->last->next[0] = found;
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
    pipeline->guest = guest;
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
    pipeline_follow(pipeline);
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
