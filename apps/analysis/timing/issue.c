// Works out when one instruction can issue, and why no sooner.
#include "apps/analysis/timing/issue.h"

static const Cost foreign_cost = {.pipes = PIPE_A, .latency = 1};

// The instruction being issued.
typedef struct Issue {
    const Model *model;
    Flight *flight;
    Passage *passage;
    Work work;
    Cost cost;
    int cycle;             // the earliest found so far; -1 pairs it with the last instruction
    const Result *awaited; // what makes it so late, or NULL
    StallCause cause;
} Issue;

static Work work_of(const Insn *insn) {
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

bool issue_fuses(const Model *model, const Guest *guest, const Step *step, Insn *skipped) {
    uint32_t bits = 0, gap = step->insn.imm - step->insn.size;
    if (step->insn.kind != CLASS_BRANCH || !may_fuse(model, &step->insn) ||
        !guest_peek(guest, step->pc + step->insn.size, &bits, gap))
        return false;
    *skipped = isa_decode(bits);
    return skipped->op != OP_ILLEGAL && skipped->size == gap &&
           (skipped->kind == CLASS_ALU || skipped->kind == CLASS_UPPER);
}

// Results in flight

static const Result *find(const Flight *flight, unsigned place) {
    for (const Result *result = flight->results; result < flight->results + flight->count; result++)
        if (result->place == place)
            return result;
    return NULL;
}

// A result stops mattering once the earliest cycle that an instruction could take is late enough.
static void keep(Flight *flight, Result result, int ready) {
    result.ready = (uint8_t)ready;
    if (result.place && ready > (flight->free_pipes ? -1 : 0) && flight->count < MAX_RESULTS)
        flight->results[flight->count++] = result;
}

// Lets cycles pass, and forgets the two places that are about to be filled again.
static void advance(Flight *flight, int cycles, unsigned reg, unsigned unit) {
    unsigned count = flight->count;
    flight->count = 0;
    for (const Result *result = flight->results; result < flight->results + count; result++)
        if (result->place != reg && result->place != unit)
            keep(flight, *result, result->ready - cycles);
}

// Hazards

static void wait_until(Issue *issue, int cycle, const Result *result, StallCause cause) {
    if (cycle > issue->cycle) {
        issue->cycle = cycle;
        issue->awaited = result;
        issue->cause = cause;
    }
}

static int latency_between(const Model *model, const Result *result, Work use) {
    for (const Bypass *bypass = model->bypasses; bypass->latency; bypass++)
        if (bypass->from >> result->work & bypass->to >> use & 1)
            return (int)bypass->latency;
    return result->latency;
}

static void wait_for_operand(Issue *issue, unsigned reg, Work use) {
    const Result *result = find(issue->flight, reg);
    if (!result)
        return;
    bool is_load =
        result->work == WORK_LOAD || result->work == WORK_LOAD_NARROW || result->work == WORK_FLOAD;
    wait_until(issue, result->ready - result->latency + latency_between(issue->model, result, use),
               result, is_load ? STALL_LOAD_USE : STALL_RESULT);
}

static void wait_for_operands(Issue *issue, const Insn *insn) {
    wait_for_operand(issue, insn->rs1, issue->work);
    wait_for_operand(issue, insn->rs2, issue->work == WORK_STORE ? WORK_STORE_DATA : issue->work);
    wait_for_operand(issue, insn->rs3, issue->work);
}

// Two results for one register must arrive in order.
static void wait_to_overwrite(Issue *issue, const Insn *insn) {
    const Result *result = find(issue->flight, insn->rd);
    if (!result || insn->rd == insn->rs1 || insn->rd == insn->rs2 || insn->rd == insn->rs3)
        return;
    int lead = result->latency > issue->cost.latency ? result->latency - issue->cost.latency : 1;
    wait_until(issue, result->ready - result->latency + lead, result, STALL_OVERWRITE);
}

static unsigned unit_place(const Cost *cost) {
    return cost->unit ? REG_COUNT + cost->unit : 0;
}

// `skipped` is the other half of a fused pair, which is a conditional move; or NULL.
static void wait_for_hazards(Issue *issue, const Insn *insn, const Insn *skipped) {
    bool may_pair = issue->cost.pipes & issue->flight->free_pipes && issue->cost.pipes != PIPE_BOTH;
    issue->cycle = may_pair ? -1 : 0;
    wait_for_operands(issue, insn);
    wait_to_overwrite(issue, insn);
    if (skipped) {
        wait_for_operands(issue, skipped);
        wait_for_operand(issue, skipped->rd, WORK_FUSED);
    }
    const Result *unit = find(issue->flight, unit_place(&issue->cost));
    if (unit)
        wait_until(issue, unit->ready, unit, STALL_UNIT);
    if (issue->cycle > 0) {
        issue->passage->wait = issue->cycle;
        issue->passage->cause = issue->cause;
        issue->passage->culprit = issue->awaited->pc;
        issue->passage->reg = issue->cause == STALL_UNIT ? 0 : issue->awaited->place;
    }
}

// The stages

static void fetch(Issue *issue, const Step *step, Outcome outcome) {
    Passage *passage = issue->passage;
    passage->pc = step->pc;
    passage->trap = issue->flight->trap_cycles;
    issue->flight->trap_cycles = 0;
    passage->icache = outcome.fetch_cycles;
    passage->split_fetch = issue->model->split_fetch && issue->flight->refetching &&
                           step->pc % 4 != 0 && step->insn.size == 4;
    if (passage_fetch_cycles(passage)) {
        issue->flight->free_pipes = 0;
        advance(issue->flight, (int)passage_fetch_cycles(passage), 0, 0);
    }
}

static void find_cost(Issue *issue, Outcome outcome) {
    Cost *cost = &issue->cost;
    issue->passage->foreign = !issue->model->costs[issue->work].pipes;
    *cost = issue->passage->foreign ? foreign_cost : issue->model->costs[issue->work];
    if (issue->work == WORK_DIV) {
        cost->latency += outcome.extra_cycles;
        cost->interval += outcome.extra_cycles;
        cost->hold += cost->hold ? outcome.extra_cycles : 0;
    } else {
        issue->passage->dcache = outcome.extra_cycles;
    }
    issue->passage->latency = cost->latency;
    issue->passage->hold = cost->hold;
    issue->passage->penalty = outcome.penalty;
    issue->passage->jump = issue->work != WORK_BRANCH;
}

// An instruction that could use either pipe takes A if it is free.
static void take_pipes(Issue *issue) {
    Passage *passage = issue->passage;
    Flight *flight = issue->flight;
    passage->paired = issue->cycle < 0;
    if (passage->paired)
        passage->pipes = flight->free_pipes;
    else
        passage->pipes = issue->cost.pipes == PIPE_EITHER ? PIPE_A : issue->cost.pipes;
    bool ends_cycle = passage->paired || !issue->model->dual_issue || flight->redirected ||
                      passage->hold || passage->dcache || passage->penalty;
    flight->free_pipes = ends_cycle ? 0 : PIPE_EITHER & ~passage->pipes;
}

// A cache miss stops the whole pipeline, and the loaded value comes that much later.
static void launch(Issue *issue, uint32_t pc, unsigned rd) {
    const Passage *passage = issue->passage;
    const Cost *cost = &issue->cost;
    int since_issue = 1 + passage->hold + passage->penalty;
    advance(issue->flight, issue->cycle + since_issue + passage->dcache, rd, unit_place(cost));
    keep(issue->flight, (Result){pc, rd, 0, cost->latency, issue->work},
         cost->latency - since_issue);
    keep(issue->flight, (Result){.pc = pc, .place = unit_place(cost)},
         cost->interval - since_issue);
}

static void follow_fused_branch(Issue *issue) {
    issue->flight->fused = false;
    issue->passage->paired = true;
    issue->passage->pipes = PIPE_BOTH;
    issue->passage->latency = issue->model->costs[WORK_FUSED].latency;
}

void issue_instruction(const Model *model, const Guest *guest, const Step *step, Outcome outcome,
                       Flight *flight, Passage *passage) {
    Issue issue = {.model = model, .flight = flight, .passage = passage};
    fetch(&issue, step, outcome);
    if (flight->fused) {
        follow_fused_branch(&issue);
        return;
    }
    Insn skipped;
    bool fuses = issue_fuses(model, guest, step, &skipped);
    issue.work = fuses ? WORK_FUSED : work_of(&step->insn);
    flight->fused = fuses && !outcome.taken;
    flight->redirected = outcome.taken;
    flight->refetching = outcome.penalty != 0;
    find_cost(&issue, outcome);
    wait_for_hazards(&issue, &step->insn, fuses ? &skipped : NULL);
    take_pipes(&issue);
    if (fuses)
        launch(&issue, step->pc + step->insn.size, skipped.rd);
    else
        launch(&issue, step->pc, step->insn.rd);
}
