#include "apps/timing/pipeline.h"

#include "kernel/bytes.h"

#include <string.h>

// Under an emulator a call costs as much as dozens of instructions, so the common path has none.
#define INLINE static inline __attribute__((always_inline))

enum { NOT_FUSED = 1, EPOCH_CYCLES = 1 << 30 };

static const Cost foreign_cost = {.pipes = PIPE_A, .latency = 1};

// The earliest cycle for an instruction, and what makes it so late.
typedef struct Wait {
    uint32_t until;
    const Result *result; // NULL: nothing does
    StallCause cause;
} Wait;

// The instruction being timed.
typedef struct Issue {
    const Step *step;
    Work work;
    const Cost *cost;
    Site *site;
    Passage *passage;
} Issue;

INLINE Work work_of(const Insn *insn) {
    static const uint8_t by_class[CLASS_COUNT] = {
        [CLASS_UPPER] = WORK_CONSTANT,    [CLASS_MUL] = WORK_MUL,
        [CLASS_DIV] = WORK_DIV,           [CLASS_BRANCH] = WORK_BRANCH,
        [CLASS_JUMP] = WORK_JUMP,         [CLASS_LOAD] = WORK_LOAD,
        [CLASS_STORE] = WORK_STORE,       [CLASS_FLOAD] = WORK_FLOAD,
        [CLASS_FSTORE] = WORK_FSTORE,     [CLASS_ATOMIC] = WORK_AMO,
        [CLASS_FENCE] = WORK_CONSTANT,    [CLASS_CSR] = WORK_CSR_WRITE,
        [CLASS_SYSTEM] = WORK_SYSTEM,     [CLASS_FADD] = WORK_FMA_SINGLE,
        [CLASS_FMUL] = WORK_FMA_SINGLE,   [CLASS_FDIV] = WORK_FDIV_SINGLE,
        [CLASS_FMISC] = WORK_FLOAT_OTHER, [CLASS_FMOVE] = WORK_TO_FLOAT};
    if (insn->kind == CLASS_ALU)
        return insn->op == OP_ADDI && insn->rs1 == REG_ZERO ? WORK_CONSTANT : WORK_ALU;
    Work work = by_class[insn->kind];
    if (work < WORK_LOAD)
        return work;
    if (work == WORK_LOAD)
        return insn->access < 4 ? WORK_LOAD_NARROW : work;
    if (work == WORK_FMA_SINGLE || work == WORK_FDIV_SINGLE)
        return work + (insn->word >> 25 & 1);
    if (insn->op == OP_LR_W || insn->op == OP_SC_W)
        return WORK_RESERVED;
    if (work == WORK_CSR_WRITE && insn->op != OP_CSRRW && insn->op != OP_CSRRWI &&
        (insn->word >> 15 & 31) == 0)
        return WORK_CSR_READ;
    if (insn->op == OP_FCVT_D_W && insn->rs1 == REG_ZERO)
        return WORK_TO_FLOAT; // how RV32 moves a zero into a double
    return insn->op == OP_FMV_X_W ? WORK_FROM_FLOAT : work;
}

// Hazards

INLINE void wait_until(Wait *wait, uint32_t cycle, const Result *result, StallCause cause) {
    if (cycle > wait->until)
        *wait = (Wait){cycle, result, cause};
}

INLINE void wait_for_operand(const Pipeline *pipeline, Wait *wait, unsigned reg, Work use) {
    const Result *result = &pipeline->registers[reg];
    uint32_t ready = result->ready;
    if (ready <= wait->until)
        return;
    for (const Bypass *bypass = pipeline->model->bypasses; bypass->latency; bypass++)
        if (bypass->from >> result->work & bypass->to >> use & 1) {
            ready -= result->latency - bypass->latency;
            break;
        }
    wait_until(wait, ready, result, STALL_RESULT);
}

// Two results for one register must arrive in order.
INLINE void wait_to_overwrite(const Pipeline *pipeline, Wait *wait, const Insn *insn,
                              uint32_t latency) {
    const Result *result = &pipeline->registers[insn->rd];
    if (result->ready <= wait->until || insn->rd == insn->rs1 || insn->rd == insn->rs2 ||
        insn->rd == insn->rs3)
        return;
    uint32_t lead = result->latency > latency ? result->latency - latency : 1;
    wait_until(wait, result->ready - result->latency + lead, result, STALL_OVERWRITE);
}

INLINE void wait_for_operands(const Pipeline *pipeline, Wait *wait, const Insn *insn, Work work) {
    wait_for_operand(pipeline, wait, insn->rs1, work);
    wait_for_operand(pipeline, wait, insn->rs2, work == WORK_STORE ? WORK_STORE_DATA : work);
    if (insn->rs3)
        wait_for_operand(pipeline, wait, insn->rs3, work);
}

// Lost cycles

INLINE void lose(Pipeline *pipeline, Site *site, Reason reason, uint32_t cycles) {
    pipeline->clock += cycles;
    pipeline->free_pipes = 0;
    pipeline->stalls[reason.cause] += cycles;
    if (site)
        profile_charge(&pipeline->profile, site, reason, cycles);
}

// Cycles that an instruction loses by itself.
INLINE uint32_t spend(Pipeline *pipeline, const Issue *issue, StallCause cause, uint32_t cycles) {
    if (cycles)
        lose(pipeline, issue->site, (Reason){issue->step->pc, cause, 0}, cycles);
    return cycles;
}

INLINE void stall(Pipeline *pipeline, const Issue *issue, const Wait *wait) {
    enum { LOADS = 1 << WORK_LOAD | 1 << WORK_LOAD_NARROW | 1 << WORK_FLOAD };
    Reason reason = {wait->result->pc, wait->cause, 0};
    if (wait->cause != STALL_UNIT)
        reason.reg = wait->result - pipeline->registers;
    if (wait->cause == STALL_RESULT && LOADS >> wait->result->work & 1)
        reason.cause = STALL_LOAD_USE;
    issue->passage->wait = wait->until - pipeline->clock;
    issue->passage->reg = reason.reg;
    lose(pipeline, issue->site, reason, wait->until - pipeline->clock);
}

// The stages

INLINE void fetch(Pipeline *pipeline, const Issue *issue) {
    uint32_t pc = issue->step->pc, size = issue->step->insn.size, lost = 0;
    if (pc % 4 && size == 4 && pc != pipeline->next_pc && pipeline->model->split_fetch)
        lost += spend(pipeline, issue, STALL_FETCH, 1);
    if (pipeline->icache.tags)
        lost +=
            spend(pipeline, issue, STALL_ICACHE, cache_access(&pipeline->icache, pc, size, false));
    pipeline->next_pc = pc + size;
    *issue->passage = (Passage){.pc = pc, .fetch_wait = lost};
}

// An instruction that could use either pipe takes A if it is free.
INLINE uint32_t take_pipes(Pipeline *pipeline, const Issue *issue, uint32_t cycle) {
    uint32_t pipes = issue->cost->pipes;
    if (cycle < pipeline->clock) {
        pipes = pipeline->free_pipes;
        pipeline->free_pipes = 0;
        if (issue->site)
            issue->site->paired++;
        return pipes;
    }
    pipes = pipes == PIPE_EITHER ? PIPE_A : pipes;
    pipeline->free_pipes = pipeline->model->dual_issue ? PIPE_EITHER & ~pipes : 0;
    pipeline->clock++;
    return pipes;
}

// `skipped` is the other half of a fused pair, or NULL.
INLINE void dispatch(Pipeline *pipeline, const Issue *issue, const Insn *skipped) {
    const Insn *insn = &issue->step->insn;
    const Cost *cost = issue->cost;
    uint32_t extra = issue->work == WORK_DIV ? pipeline->divide_cycles : 0;
    uint32_t latency = cost->latency + extra, rd = skipped ? skipped->rd : insn->rd;
    bool may_pair = cost->pipes & pipeline->free_pipes && cost->pipes != PIPE_BOTH;
    Wait wait = {pipeline->clock - may_pair, NULL, STALL_RESULT};
    wait_for_operands(pipeline, &wait, insn, issue->work);
    wait_to_overwrite(pipeline, &wait, insn, latency);
    if (skipped) {
        wait_for_operands(pipeline, &wait, skipped, WORK_FUSED);
        wait_for_operand(pipeline, &wait, rd, WORK_FUSED);
    }
    Result *unit = &pipeline->units[cost->unit];
    if (cost->unit) {
        wait_until(&wait, unit->ready, unit, STALL_UNIT);
    }
    if (wait.result && wait.until > pipeline->clock)
        stall(pipeline, issue, &wait);
    uint32_t pc = skipped ? pipeline->next_pc : issue->step->pc;
    if (cost->unit)
        *unit = (Result){.ready = wait.until + cost->interval + extra, .pc = pc};
    if (rd)
        pipeline->registers[rd] = (Result){wait.until + latency, pc, latency, issue->work};
    issue->passage->issue = wait.until;
    issue->passage->latency = latency;
    issue->passage->pipes = take_pipes(pipeline, issue, wait.until);
    if (cost->hold)
        issue->passage->hold = spend(pipeline, issue, STALL_EXECUTE, cost->hold + extra);
}

// A miss stops the whole pipeline, and the loaded value comes that much later.
INLINE void access_memory(Pipeline *pipeline, const Guest *guest, const Issue *issue) {
    const Step *step = issue->step;
    if (step->address >= guest->program->map->devices)
        return;
    bool write = issue->work == WORK_STORE || issue->work == WORK_FSTORE ||
                 (step->insn.kind == CLASS_ATOMIC && step->insn.op != OP_LR_W);
    uint32_t lost = cache_access(&pipeline->dcache, step->address, step->insn.access, write);
    issue->passage->hold += spend(pipeline, issue, STALL_DCACHE, lost);
    issue->passage->held_by_memory = lost != 0;
    if (step->insn.rd)
        pipeline->registers[step->insn.rd].ready += lost;
}

INLINE void resolve(Pipeline *pipeline, const Issue *issue, uint32_t next) {
    Predictor *predictor = &pipeline->predictor;
    bool is_jump = issue->work == WORK_JUMP;
    if (is_jump || next != pipeline->next_pc)
        pipeline->free_pipes = 0; // its target cannot share its cycle
    if (predictor->settings.kind == PREDICT_OFF)
        return;
    uint32_t lost = is_jump ? predictor_jump(predictor, issue->step, next)
                            : predictor_branch(predictor, issue->step, next);
    issue->passage->penalty = spend(pipeline, issue, is_jump ? STALL_JUMP : STALL_BRANCH, lost);
}

// A branch over one ALU instruction becomes a conditional move: it is never mispredicted.
static bool dispatch_fused(Pipeline *pipeline, const Guest *guest, Issue issue) {
    uint32_t bits = 0, gap = issue.step->insn.imm - issue.step->insn.size;
    if (!guest_peek(guest, pipeline->next_pc, &bits, gap))
        return false;
    Insn skipped = isa_decode(bits);
    if (skipped.op == OP_ILLEGAL || skipped.size != gap ||
        (skipped.kind != CLASS_ALU && skipped.kind != CLASS_UPPER))
        return false;
    issue.work = WORK_FUSED;
    issue.cost = &pipeline->model->costs[WORK_FUSED];
    dispatch(pipeline, &issue, &skipped);
    if (guest->pc == pipeline->next_pc)
        pipeline->fused_pc = guest->pc;
    return true;
}

INLINE bool may_fuse(const Pipeline *pipeline, const Issue *issue) {
    const Insn *insn = &issue->step->insn;
    return issue->work == WORK_BRANCH && (uint32_t)(insn->imm - insn->size - 2) <= 2 &&
           pipeline->model->costs[WORK_FUSED].pipes;
}

static void follow_fused(Pipeline *pipeline, const Issue *issue) {
    const Result *result = &pipeline->registers[issue->step->insn.rd];
    pipeline->fused_pc = NOT_FUSED;
    issue->passage->issue = pipeline->clock - 1 - issue->passage->fetch_wait;
    issue->passage->pipes = PIPE_BOTH;
    issue->passage->latency = result->latency;
    if (issue->site)
        issue->site->paired++;
}

static uint32_t earlier(uint32_t cycle, uint32_t by) {
    return cycle > by ? cycle - by : 0;
}

static void start_epoch(Pipeline *pipeline) {
    uint32_t shift = EPOCH_CYCLES / 2;
    pipeline->epoch += shift;
    pipeline->clock -= shift;
    for (unsigned i = 0; i < REG_COUNT; i++)
        pipeline->registers[i].ready = earlier(pipeline->registers[i].ready, shift);
    for (unsigned i = 0; i < UNIT_COUNT; i++)
        pipeline->units[i].ready = earlier(pipeline->units[i].ready, shift);
    for (unsigned i = 0; i < LIMIT_DIAGRAM_ROWS; i++)
        pipeline->passages[i].issue = earlier(pipeline->passages[i].issue, shift);
}

// QEMU chains jumps only within a page.
__attribute__((aligned(4096))) static bool time_instruction(Observer *observer, Guest *guest,
                                                            const Step *step) {
    Pipeline *pipeline = (Pipeline *)observer;
    uint32_t start = pipeline->clock;
    Work work = work_of(&step->insn);
    Issue issue = {step, work, &pipeline->model->costs[work],
                   profile_site(&pipeline->profile, step->pc),
                   &pipeline->passages[pipeline->instructions++ % LIMIT_DIAGRAM_ROWS]};
    if (issue.site)
        issue.site->runs++;
    if (!issue.cost->pipes) {
        issue.cost = &foreign_cost;
        pipeline->foreign++;
    }
    fetch(pipeline, &issue);
    if (step->pc == pipeline->fused_pc) {
        follow_fused(pipeline,
                     &(Issue){.step = step, .site = issue.site, .passage = issue.passage});
    } else if (!may_fuse(pipeline, &issue) || !dispatch_fused(pipeline, guest, issue)) {
        dispatch(pipeline, &issue, NULL);
        if (work == WORK_BRANCH || work == WORK_JUMP)
            resolve(pipeline, &issue, guest->pc);
        else if (pipeline->dcache.tags && step->insn.access)
            access_memory(pipeline, guest, &issue);
    }
    if (pipeline->clock != start + 1)
        guest->stall_cycles += (int32_t)(pipeline->clock - start - 1);
    if (pipeline->clock >= EPOCH_CYCLES)
        start_epoch(pipeline);
    return true;
}

// A divide may overwrite the operands that decide how long it takes.
static bool note_operands(Observer *observer, Guest *guest, const Step *step) {
    Pipeline *pipeline = (Pipeline *)observer;
    const Insn *insn = &step->insn;
    if (insn->kind == CLASS_DIV)
        pipeline->divide_cycles =
            pipeline->model->divide_cycles(insn->op, guest->x[insn->rs1], guest->x[insn->rs2]);
    return true;
}

// Life and totals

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
        !cache_init(&pipeline->dcache, guest->arena))
        return NULL;
    profile_init(&pipeline->profile, guest->program);
    pipeline_clear(pipeline);
    pipeline->observer.before = settings->model->divide_cycles ? note_operands : NULL;
    pipeline->observer.after = time_instruction;
    guest_observe(guest, &pipeline->observer);
    return pipeline;
}

void pipeline_detach(Pipeline *pipeline, Guest *guest) {
    guest_unobserve(guest, &pipeline->observer);
    buffer_free(guest->arena, &pipeline->profile.buffer);
}

void pipeline_clear(Pipeline *pipeline) {
    memset(&pipeline->clock, 0, offsetof(Pipeline, predictor) - offsetof(Pipeline, clock));
    pipeline->fused_pc = NOT_FUSED;
    predictor_clear(&pipeline->predictor);
    cache_clear(&pipeline->icache);
    cache_clear(&pipeline->dcache);
    profile_clear(&pipeline->profile);
}

uint32_t pipeline_fill(const Pipeline *pipeline) {
    return pipeline->instructions ? pipeline->model->fill : 0;
}

uint64_t pipeline_cycles(const Pipeline *pipeline) {
    return pipeline->epoch + pipeline->clock + pipeline_fill(pipeline);
}

uint64_t pipeline_stalls(const Pipeline *pipeline) {
    uint64_t sum = 0;
    for (unsigned cause = 0; cause < STALL_COUNT; cause++)
        sum += pipeline->stalls[cause];
    return sum;
}

uint64_t pipeline_paired(const Pipeline *pipeline) {
    return pipeline->instructions + pipeline_stalls(pipeline) - pipeline->epoch - pipeline->clock;
}
