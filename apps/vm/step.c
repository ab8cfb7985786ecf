// One instruction at a time: the definition of the guest machine. Observers see every step of it,
// and the faster engines leave anything rare to it.
#include "apps/vm/engine.h"
#include "apps/vm/fpu.h"
#include "apps/vm/semantics.h"
#include "apps/vm/trap.h"
#include "kernel/lib/bytes.h"

enum { MOST_CACHED_STEPS = BY_RAM(32, 1024, 16384) };

bool is_special_jump(const Guest *guest, const Insn *insn) {
    return jumps_to_itself(insn) || ((uint32_t)insn->imm & pc_alignment_mask(guest));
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
    if (!bytes) {
        if (!memory_load(guest, step->address, step->insn.access, &value))
            return false;
        bytes = (const uint8_t *)&value;
    }
#define LOAD_CASE(op, type, extended)                                                              \
    case OP_##op: guest->x[step->insn.rd] = LOADED(type, extended, bytes); break;
    switch (step->insn.op) { LOAD_OPS(LOAD_CASE) }
    return true;
}

INLINE bool store(Guest *guest, const Step *step) {
    uint32_t value = step->operand;
    uint8_t *bytes = quick_pointer(guest, step, true);
    if (!bytes)
        return memory_store(guest, step->address, step->insn.access, value);
#define STORE_CASE(op, type)                                                                       \
    case OP_##op: *(type *)bytes = (type)value; break;
    switch (step->insn.op) { STORE_OPS(STORE_CASE) }
    return true;
}

INLINE bool jump(Guest *guest, const Step *step, uint32_t target, uint32_t *next_pc) {
    if (target & pc_alignment_mask(guest))
        return guest_raise(guest, CAUSE_FETCH_MISALIGNED, target, NULL);
    if (target == step->pc && jumps_to_itself(&step->insn) && !trap_can_interrupt(guest))
        return finish(guest, 0, true);
    guest->x[step->insn.rd] = *next_pc;
    *next_pc = target;
    return true;
}

static bool load_float(Guest *guest, const Step *step) {
    uint64_t value;
    if (!memory_load(guest, step->address, step->insn.access, &value))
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
        return memory_store(guest, step->address, insn->access, guest->f[insn->rs2 - REG_F0]);
    return fpu_execute(guest, insn->word);
}

static uint32_t combine(unsigned op, uint32_t a, uint32_t b) {
    switch (op) {
        AMO_OPS(RESULT_CASE)
    default: return b;
    }
}

// Whatever goes wrong in an AMO is a store's fault.
static bool load_for_store(Guest *guest, uint32_t address, uint64_t *value) {
    if (memory_load(guest, address, 4, value))
        return true;
    if (guest->fault.cause == CAUSE_LOAD_ACCESS)
        guest->fault.cause = CAUSE_STORE_ACCESS;
    return false;
}

static bool store_conditional(Guest *guest, const Step *step) {
    bool held = guest->csr.reserved && guest->csr.reservation == step->address;
    if (held && !memory_store(guest, step->address, 4, step->operand))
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
        if (!memory_load(guest, step->address, 4, &old))
            return false;
        guest->csr.reserved = true;
        guest->csr.reservation = step->address;
    } else if (!load_for_store(guest, step->address, &old) ||
               !memory_store(guest, step->address, 4,
                             combine(insn->op, (uint32_t)old, step->operand))) {
        return false;
    }
    guest->x[insn->rd] = (uint32_t)old;
    return true;
}

// The run loop chooses an engine by the mode, so it must hear of a change.
INLINE bool execute_system(Guest *guest, const Insn *insn, uint32_t *next_pc) {
    if (insn->op == OP_ILLEGAL)
        return guest_raise(guest, CAUSE_ILLEGAL, insn->word, NULL);
    bool user_mode = guest->csr.user_mode;
    bool completed = trap_execute(guest, insn, next_pc);
    guest->resync |= guest->csr.user_mode != user_mode || needs_stepping(guest);
    return completed;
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

// True if the instruction completed: it is then counted, and pc has moved on.
INLINE bool execute(Guest *guest, const Step *step) {
    uint32_t next_pc = step->pc + step->insn.size;
    bool completed = dispatch(guest, step, &next_pc);
    return retire(guest, completed, next_pc);
}

static bool execute_at_pc(Guest *guest, const Insn *insn) {
    Step step = guest_step_at_pc(guest, insn);
    return execute(guest, &step);
}

// After an instruction did not complete. A handler that faults at once would never end.
static bool handle_fault(Guest *guest) {
    if (guest->stop)
        return false;
    uint32_t pc = guest->pc;
    bool user_mode = guest->csr.user_mode;
    if (guest->fault.cause == CAUSE_NO_MEMORY || !trap_deliver(guest) ||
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
        return finish(guest, 0, true);
    guest_raise(guest, pc & pc_alignment_mask(guest) ? CAUSE_FETCH_MISALIGNED : CAUSE_FETCH_ACCESS,
                pc, NULL);
    return handle_fault(guest);
}

INLINE bool can_go_on(const Guest *guest) {
    return !(guest->stop | guest->resync | guest->preempt);
}

INLINE bool conclude(Guest *guest, bool completed) {
    return completed ? can_go_on(guest) : handle_fault(guest);
}

bool step_decoded(Guest *guest, const Insn *insn) {
    return conclude(guest, execute_at_pc(guest, insn));
}

bool step_ecall(Guest *guest) {
    static const Insn ecall = {.word = 0x73, .op = OP_ECALL, .kind = CLASS_SYSTEM, .size = 4};
    uint32_t next_pc = guest->pc + ecall.size;
    bool completed = execute_system(guest, &ecall, &next_pc);
    return conclude(guest, retire(guest, completed, next_pc));
}

bool step_once(Guest *guest) {
    Insn insn;
    return memory_fetch(guest, guest->pc, &insn) ? step_decoded(guest, &insn) : leave_code(guest);
}

void guest_execute(Guest *guest, uint32_t word) {
    Insn insn = isa_decode(word);
    uint32_t pc = guest->pc;
    guest->stop = STOP_NONE;

    insn.size = 4;
    if (execute_at_pc(guest, &insn)) {
        guest->instructions--;
        bool jumps = insn.kind == CLASS_JUMP || (insn.kind == CLASS_BRANCH && insn.imm == 4);
        if (guest->pc == pc + 4 && !jumps)
            guest->pc = pc;
    } else if (!guest->stop) {
        guest->stop = STOP_FAULT;
    }
    services_flush(guest);
}

typedef struct Decoded {
    Insn insn;
    uint32_t pc; // odd if there is none
    const uint32_t *rs1, *rs2;
    uint32_t padding; // to a power of two, on the boards
} Decoded;

// Direct-mapped by pc.
typedef struct StepCache {
    Decoded *entries;
    uint32_t mask, stamp;
} StepCache;

// Without RAM to spare, the cache is the one entry `own`.
static StepCache open_cache(Guest *guest, Decoded *own) {
    uint32_t wanted = MIN_OF(2 * cache_code_estimate(guest) + 8, (uint32_t)MOST_CACHED_STEPS);
    CacheState state = cache_refresh(guest, &guest->steps, 4 * sizeof(Decoded),
                                     power_of_two_below(wanted) * sizeof(Decoded));
    const Buffer *buffer = &guest->steps.buffer;
    StepCache cache = {own, 0, memory_stamp(guest)};
    if (state != CACHE_NONE) {
        cache.entries = (Decoded *)buffer->bytes;
        cache.mask = power_of_two_below(buffer->size / sizeof(Decoded)) - 1;
    }
    for (uint32_t i = 0; state != CACHE_VALID && i <= cache.mask; i++)
        cache.entries[i].pc = 1;
    return cache;
}

static bool decode(Guest *guest, Decoded *entry) {
    if (!memory_fetch(guest, guest->pc, &entry->insn))
        return false;
    entry->pc = guest->pc;
    entry->rs1 = &guest->x[entry->insn.rs1 % 32];
    entry->rs2 = &guest->x[entry->insn.rs2 % 32];
    return true;
}

INLINE bool observe_before(Guest *guest, const Step *step) {
    for (Observer *observer = guest->observers; observer; observer = observer->next)
        if (observer->before && !observer->before(observer, guest, step))
            return false;
    return true;
}

// Every observer hears of the instruction, even if one of them stops the run.
INLINE bool observe_after(Guest *guest, const Step *step) {
    bool go_on = true;
    for (Observer *observer = guest->observers; observer; observer = observer->next)
        if (observer->after)
            go_on &= observer->after(observer, guest, step);
    return go_on;
}

static bool stop_for_observer(Guest *guest) {
    if (!guest->stop)
        guest->stop = STOP_OBSERVER;
    return false;
}

INLINE bool step_observed(Guest *guest, const Decoded *entry) {
    // A copy, since a hook may move the cache.
    Step step = {entry->insn, entry->pc, *entry->rs1 + (uint32_t)entry->insn.imm, *entry->rs2};
    if (!observe_before(guest, &step))
        return stop_for_observer(guest);
    if (!execute(guest, &step))
        return handle_fault(guest);
    if (!observe_after(guest, &step))
        return stop_for_observer(guest);
    return step.insn.kind < CLASS_LOAD || can_go_on(guest);
}

// It starts on a page for the same reason as the interpreter does.
__attribute__((aligned(4096))) void step_many(Guest *guest, uint32_t fuel) {
    Decoded own;
    const StepCache cache = open_cache(guest, &own);
    uint32_t floor = memory_floor(guest), shift = guest->program->compressed ? 1 : 2;
    Observer *first = guest->observers;
    Observer *sprinter = first && !first->next && first->sprint ? first : NULL;
    if (guest->pc % 2) {
        leave_code(guest);
        return;
    }
    do {
        Decoded *entry = &cache.entries[guest->pc >> shift & cache.mask];
        if (guest->pc < floor || (entry->pc != guest->pc && !decode(guest, entry))) {
            leave_code(guest);
            return;
        }
        if (!step_observed(guest, entry))
            return;
        if (sprinter)
            fuel -= sprinter->sprint(sprinter, guest, fuel - 1);
    } while (--fuel && cache.stamp == memory_stamp(guest));
}
