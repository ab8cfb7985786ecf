// One instruction at a time: the definition of the guest machine. The faster engines leave anything
// rare to it, every fault included.
#include "apps/vm/calls.h"
#include "apps/vm/engine.h"
#include "apps/vm/fpu.h"
#include "apps/vm/semantics.h"
#include "apps/vm/tallies.h"
#include "apps/vm/trap.h"
#include "kernel/facts.h"

uint32_t compute_bits(unsigned op, uint32_t a, uint32_t b) {
    switch (op) {
        PAIRED_BIT_OPS(PAIRED_CASE)
        SHIFTED_ADD_OPS(RESULT_CASE)
        OTHER_BIT_OPS(RESULT_CASE)
    default: return 0;
    }
}

bool is_ordinary(const Guest *guest, const Insn *insn) {
    switch (insn->kind) {
    case CLASS_BRANCH:
    case CLASS_JUMP:
        return insn->op == OP_JALR ||
               (insn->imm != 0 && !((uint32_t)insn->imm & pc_alignment_mask(guest)));
    case CLASS_ATOMIC:
    case CLASS_CSR:
    case CLASS_SYSTEM: return false;
    case CLASS_FLOAD:
    case CLASS_FSTORE: return csr_floats_work(&guest->csr);
    default:
        return insn->kind < CLASS_FADD ||
               (csr_floats_work(&guest->csr) && !fpu_has_reserved_rounding(insn->word));
    }
}

static bool finish(Guest *guest, int32_t exit_code, bool ran_off_end) {
    guest->stop = STOP_EXIT;
    guest->exit_code = exit_code;
    guest->ran_off_end = ran_off_end;
    return false;
}

INLINE uint8_t *quick_pointer(const Guest *guest, const Step *step, bool store) {
    if (step->address & (step->insn.access - 1))
        return NULL;
    return memory_at(guest, step->address, store);
}

INLINE bool load(Guest *guest, const Step *step) {
    uint64_t value;
    const uint8_t *bytes = quick_pointer(guest, step, false);
    if (!bytes && !memory_load(guest, step->address, step->insn.access, &value))
        return false;
    guest->x[step->insn.rd] = load_from(step->insn.op, bytes ? bytes : (const uint8_t *)&value);
    return true;
}

INLINE bool store(Guest *guest, const Step *step) {
    uint8_t *bytes = quick_pointer(guest, step, true);
    if (!bytes)
        return memory_store(guest, step->address, step->insn.access, step->operand);
    store_to(step->insn.access, bytes, step->operand);
    return true;
}

// `end: j end` is a usual way to end a program, and so is a branch that can never fall through.
static bool is_meant_as_end(const Insn *insn) {
    if (insn->kind == CLASS_JUMP)
        return insn->op == OP_JAL && insn->rd == REG_ZERO;
    return insn->rs1 == insn->rs2 || (insn->op == OP_BGEU && insn->rs2 == REG_ZERO);
}

// Only an interrupt can get the guest away from an instruction that leads to itself. The exception
// is a jalr that overwrites its own base register.
static bool can_leave_itself(Guest *guest, const Insn *insn) {
    if (trap_can_interrupt(guest) || (insn->op == OP_JALR && insn->rd && insn->rd == insn->rs1))
        return true;
    return is_meant_as_end(insn) ? finish(guest, 0, true)
                                 : guest_raise(guest, CAUSE_ENDLESS, guest->pc, NULL);
}

bool step_follow(Guest *guest, const Insn *insn, uint32_t pc, uint32_t target) {
    if (guest->tallies)
        tallies_divert(guest->tallies, pc + insn->size, target, is_call(insn));
    if (!guest->calls.top || insn->kind != CLASS_JUMP || calls_follow(guest, insn, pc, target))
        return true;
    guest->pausing = true;
    return false;
}

INLINE bool jump(Guest *guest, const Step *step, uint32_t target, uint32_t *next_pc) {
    if (target & pc_alignment_mask(guest))
        return guest_raise(guest, CAUSE_FETCH_MISALIGNED, target, NULL);
    if (target == step->pc && !can_leave_itself(guest, &step->insn))
        return false;
    if (is_followed(guest, &step->insn))
        step_follow(guest, &step->insn, step->pc, target);
    guest->x[step->insn.rd] = *next_pc;
    *next_pc = target;
    return true;
}

// memory_load and memory_store, with a short cut for a word of plain memory.
static bool load_wide(Guest *guest, const Step *step, uint64_t *value) {
    const uint8_t *bytes = step->insn.access == 4 ? quick_pointer(guest, step, false) : NULL;
    if (!bytes)
        return memory_load(guest, step->address, step->insn.access, value);
    *value = load_from(OP_LW, bytes);
    return true;
}

static bool store_wide(Guest *guest, const Step *step, uint64_t value) {
    uint8_t *bytes = step->insn.access == 4 ? quick_pointer(guest, step, true) : NULL;
    if (!bytes)
        return memory_store(guest, step->address, step->insn.access, value);
    store_to(4, bytes, (uint32_t)value);
    return true;
}

static bool load_float(Guest *guest, const Step *step) {
    uint64_t value;
    if (!load_wide(guest, step, &value))
        return false;
    guest->f[step->insn.rd - REG_F0] = step->insn.access == 4 ? value | NAN_BOX : value;
    return true;
}

static bool execute_float(Guest *guest, const Step *step) {
    const Insn *insn = &step->insn;
    if (guest->csr.float_off)
        return guest_raise(guest, CAUSE_ILLEGAL, insn->word, "floating point is off in mstatus");
    if (insn->kind == CLASS_FLOAD)
        return load_float(guest, step);
    if (insn->kind == CLASS_FSTORE)
        return store_wide(guest, step, guest->f[insn->rs2 - REG_F0]);
    return fpu_execute(guest, insn->word);
}

static uint32_t combine(unsigned op, uint32_t a, uint32_t b) {
    switch (op) {
        AMO_OPS(RESULT_CASE)
    default: return b;
    }
}

// Whatever goes wrong in an AMO is a store's fault.
static bool load_for_store(Guest *guest, const Step *step, uint64_t *value) {
    if (load_wide(guest, step, value))
        return true;
    if (guest->fault.cause == CAUSE_LOAD_ACCESS)
        guest->fault.cause = CAUSE_STORE_ACCESS;
    return false;
}

static bool store_conditional(Guest *guest, const Step *step) {
    bool held = guest->csr.reserved && guest->csr.reservation == step->address;
    if (held && !store_wide(guest, step, step->operand))
        return false;
    guest->csr.reserved = false;
    guest->x[step->insn.rd] = !held;
    return true;
}

static bool execute_atomic(Guest *guest, const Step *step) {
    const Insn *insn = &step->insn;
    uint64_t old;
    if (step->address % 4)
        return guest_raise(guest,
                           insn->op == OP_LR_W ? CAUSE_LOAD_MISALIGNED : CAUSE_STORE_MISALIGNED,
                           step->address, NULL);
    if (insn->op == OP_SC_W)
        return store_conditional(guest, step);
    if (insn->op == OP_LR_W) {
        if (!load_wide(guest, step, &old))
            return false;
        guest->csr.reserved = true;
        guest->csr.reservation = step->address;
    } else if (!load_for_store(guest, step, &old) ||
               !store_wide(guest, step, combine(insn->op, (uint32_t)old, step->operand))) {
        return false;
    }
    guest->x[insn->rd] = (uint32_t)old;
    return true;
}

static bool execute_system(Guest *guest, const Insn *insn, uint32_t *next_pc) {
    if (insn->op == OP_ILLEGAL)
        return guest_raise(guest, CAUSE_ILLEGAL, insn->word, NULL);
    uint32_t straight = *next_pc;
    if (!trap_execute(guest, insn, next_pc))
        return false;
    if (guest->tallies && *next_pc != straight)
        tallies_divert(guest->tallies, straight, *next_pc, false);
    return true;
}

static bool execute_rare(Guest *guest, const Step *step, uint32_t *next_pc) {
    switch (step->insn.kind) {
    case CLASS_FENCE: return true;
    case CLASS_ATOMIC: return execute_atomic(guest, step);
    case CLASS_CSR:
    case CLASS_SYSTEM: return execute_system(guest, &step->insn, next_pc);
    default: return execute_float(guest, step);
    }
}

INLINE bool dispatch(Guest *guest, const Step *step, uint32_t *next_pc) {
    const Insn *insn = &step->insn;
    uint32_t imm = (uint32_t)insn->imm, rs1 = step->address - imm;
    if (insn->op == OP_ADDI) {
        guest->x[insn->rd] = step->address;
    } else if (insn->kind <= CLASS_DIV) {
        guest->x[insn->rd] = insn->kind == CLASS_UPPER
                                 ? imm + (insn->op == OP_AUIPC ? step->pc : 0)
                                 : compute(insn->op, rs1, step->operand + imm);
    } else if (insn->kind == CLASS_BRANCH) {
        return !is_taken(insn->op, rs1, step->operand) ||
               jump(guest, step, step->pc + imm, next_pc);
    } else if (insn->kind == CLASS_LOAD) {
        return load(guest, step);
    } else if (insn->kind == CLASS_STORE) {
        return store(guest, step);
    } else if (insn->op == OP_JAL) {
        return jump(guest, step, step->pc + imm, next_pc);
    } else if (insn->op == OP_JALR) {
        guest->jump_from = step->pc;
        guest->jump_to = step->address & ~1u;
        return jump(guest, step, guest->jump_to, next_pc);
    } else {
        uint32_t target = *next_pc; // so that only this path needs it in memory
        bool completed = execute_rare(guest, step, &target);
        *next_pc = target;
        return completed;
    }
    return true;
}

INLINE bool retire(Guest *guest, bool completed, uint32_t next_pc) {
    guest->x[0] = 0;
    if (completed) {
        guest->pc = next_pc;
        guest->instructions++;
    }
    return completed;
}

INLINE bool execute(Guest *guest, const Step *step) {
    uint32_t next_pc = step->pc + step->insn.size;
    bool completed = dispatch(guest, step, &next_pc);
    return retire(guest, completed, next_pc);
}

bool step_execute(Guest *guest, const Insn *insn) {
    Step step = guest_step_at_pc(guest, insn);
    return execute(guest, &step);
}

// Whether the fault is only that rvbox lacks the instruction. If so, the fault now says that.
static bool is_left_out(Guest *guest) {
    const char *(*left_out)(uint32_t) = BOARD_HAS_OTHER_CHIPS ? platform_of(guest)->left_out : NULL;
    Fault *fault = &guest->fault;
    const char *sentence =
        left_out && fault->cause == CAUSE_ILLEGAL ? left_out(fault->value) : NULL;
    if (sentence)
        fault->detail = sentence;
    return sentence;
}

// After an instruction did not complete. A handler that faults at once would never end.
bool step_fail(Guest *guest) {
    if (guest->stop)
        return false;
    uint32_t pc = guest->pc;
    bool user_mode = guest->csr.user_mode;
    if (guest->fault.cause >= CAUSE_NO_MEMORY || is_left_out(guest) || !trap_deliver(guest) ||
        (guest->pc == pc && guest->csr.user_mode == user_mode))
        guest->stop = STOP_FAULT;
    return false;
}

// The pc holds no instruction.
static bool leave_code(Guest *guest) {
    const Program *program = guest->program;
    uint32_t pc = guest->pc;
    if (pc == GUEST_RETURN_ADDRESS && program->entry_is_function)
        return finish(guest, (int32_t)guest->x[REG_A0], false);
    if (is_end_of_text(program, pc))
        return finish(guest, platform_of(guest)->end_exits_with_a0 ? (int32_t)guest->x[REG_A0] : 0,
                      true);
    guest_raise(guest, pc & pc_alignment_mask(guest) ? CAUSE_FETCH_MISALIGNED : CAUSE_FETCH_ACCESS,
                pc, NULL);
    return step_fail(guest);
}

bool step_decoded(Guest *guest, const Insn *insn) {
    return step_conclude(guest, step_execute(guest, insn));
}

bool step_ecall(Guest *guest) {
    bool completed = trap_ecall(guest);
    return step_conclude(guest, retire(guest, completed, guest->pc + 4));
}

static bool stop_for_observer(Guest *guest) {
    if (!guest->stop)
        guest->stop = STOP_OBSERVER;
    return false;
}

bool step_breaks_at(const Guest *guest, uint32_t pc) {
    for (uint32_t i = 0; guest->breaks && i < guest->breaks->count; i++)
        if (guest->breaks->addresses[i] == pc)
            return true;
    return false;
}

bool step_passes_break(Guest *guest) {
    return guest->breaks->reached(guest->breaks, guest) || stop_for_observer(guest);
}

bool step_once(Guest *guest) {
    Insn insn;
    if (step_breaks_at(guest, guest->pc) && !step_passes_break(guest))
        return false;
    return memory_fetch(guest, guest->pc, &insn) ? step_decoded(guest, &insn) : leave_code(guest);
}

bool step_observed(Guest *guest, const Insn *insn) {
    if (!insn)
        return leave_code(guest);
    Step step = guest_step_at_pc(guest, insn); // a copy, since a hook may move the caller's cache
    for (Observer *observer = guest->observers; observer; observer = observer->next)
        if (observer->before && !observer->before(observer, guest, &step))
            return stop_for_observer(guest);
    if (!execute(guest, &step))
        return step_fail(guest);
    // Every observer hears of the instruction, even if one of them stops the run.
    bool go_on = true;
    for (Observer *observer = guest->observers; observer; observer = observer->next)
        if (observer->after)
            go_on &= observer->after(observer, guest, &step);
    return go_on ? step_conclude(guest, true) : stop_for_observer(guest);
}

void guest_execute(Guest *guest, uint32_t word) {
    Insn insn = isa_decode(word);
    uint32_t pc = guest->pc;
    Tallies *tallies = guest->tallies; // the instruction is no part of the program
    guest->tallies = NULL;
    guest->stop = STOP_NONE;
    insn.size = 4;
    if (step_execute(guest, &insn)) {
        guest->instructions--;
        bool jumps = insn.kind == CLASS_JUMP || (insn.kind == CLASS_BRANCH && insn.imm == 4);
        if (guest->pc == pc + 4 && !jumps)
            guest->pc = pc;
    } else if (!guest->stop && guest->fault.cause != CAUSE_ENDLESS) { // a jump to pc, done once
        guest->stop = STOP_FAULT;
    }
    guest->tallies = tallies;
    guest->pausing = false;
    services_flush(guest);
}
