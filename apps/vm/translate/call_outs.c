// Call-outs: instructions for which generated code calls C, and then goes on in the same trace.
// They are services, devices, CSRs and breakpoints. Which function to call was decided when the
// trace was recorded.
//
// The function may fault, stop the guest, or allocate, and an allocation may move or drop the very
// code that called it. So everything is stored in the Guest first, and call_out returns into the
// trace only if nothing of the kind has happened.
#include "apps/vm/csr_access.h"
#include "apps/vm/fpu.h"
#include "apps/vm/semantics.h"
#include "apps/vm/tallies.h"
#include "apps/vm/translate/emit.h"
#include "apps/vm/translate/gates.h"
#include "apps/vm/trap.h"

// An access that calls C is guarded to stay within so many bytes, or within its region.
enum { NEIGHBOURHOOD = 1 << 16 };

typedef bool Handler(Guest *guest, const void *argument);

static void call_out(Guest *guest, const CallOut *call, int32_t fuel) {
    gate_set_count(guest, fuel);
    guest->pc = call->pc;
    guest->native.called_size = call->size;
    bool completed = call->handler(guest, call->argument);
    if (__builtin_expect(
            !completed || guest->attention || guest->traces.stamp != memory_stamp(guest), 0))
        gate_abandon(guest, completed);
}

// The handlers. Each gives whether the instruction completed, and leaves pc and the count alone.
// The CallOut lies in the cache, so it must not be read after anything that may allocate.

static bool run_step(Guest *guest, const void *argument) {
    uint32_t pc = guest->pc;
    if (!step_execute(guest, &((const CallOut *)argument)->insn))
        return false;
    guest->pc = pc;
    guest->instructions--;
    return true;
}

// Where it goes varies, so it does not come back to the trace.
static bool run_trap_return(Guest *guest, const void *argument) {
    uint32_t straight = guest->pc + 4;
    bool completed = trap_return(guest, &((const CallOut *)argument)->insn, &guest->pc);
    if (completed && guest->tallies)
        tallies_divert(guest->tallies, straight, guest->pc, false);
    guest->pc -= completed ? 4 : 0; // gate_run moves it on
    gate_abandon(guest, completed);
}

static bool run_time(Guest *guest, const void *argument) {
    const Insn *insn = &((const CallOut *)argument)->insn;
    guest->x[insn->rd] = csr_read_time(guest, (uint32_t)insn->imm);
    guest->x[REG_ZERO] = 0;
    return true;
}

static bool run_csr(Guest *guest, const void *argument) {
    const Insn insn = ((const CallOut *)argument)->insn;
    return csr_execute(guest, &insn);
}

static uint32_t address_used(const Guest *guest, const Insn *insn) {
    return guest->x[insn->rs1] + (uint32_t)insn->imm;
}

__attribute__((noinline)) static bool run_device_load_afresh(Guest *guest, const CallOut *call) {
    unsigned rd = call->insn.rd, op = call->insn.op;
    uint32_t value;
    if (!memory_load_device(guest, call->address, call->insn.access, &value))
        return false;
    guest->x[rd] = load_from(op, (const uint8_t *)&value);
    guest->x[REG_ZERO] = 0;
    return true;
}

static bool run_device_load(Guest *guest, const void *argument) {
    const CallOut *call = argument;
    if (address_used(guest, &call->insn) != call->address)
        return run_step(guest, call);
    const uint32_t *same = memory_polled(guest, call->address, call->insn.access);
    if (!same)
        return run_device_load_afresh(guest, call);
    guest->x[call->insn.rd] = load_from(call->insn.op, (const uint8_t *)same);
    guest->x[REG_ZERO] = 0;
    return true;
}

static bool run_device_store(Guest *guest, const void *argument) {
    const CallOut *call = argument;
    if (address_used(guest, &call->insn) != call->address)
        return run_step(guest, call);
    return memory_store_device(guest, call->address, call->insn.access, guest->x[call->insn.rs2]);
}

static bool run_odd_access(Guest *guest, const void *argument) {
    const Insn *insn = &((const CallOut *)argument)->insn;
    uint32_t address = address_used(guest, insn);
    uint64_t value;
    if (is_store(insn))
        return memory_try_store(guest, address, insn->access, guest->x[insn->rs2]) ||
               run_step(guest, argument);
    if (!memory_try_load(guest, address, insn->access, &value))
        return run_step(guest, argument);
    guest->x[insn->rd] = load_from(insn->op, (const uint8_t *)&value);
    guest->x[REG_ZERO] = 0;
    return true;
}

static bool run_break(Guest *guest, const void *argument) {
    (void)argument;
    return step_passes_break(guest);
}

static Handler *handler_for(const Recorded *recorded) {
    switch (recorded->treatment) {
    case AS_TIME: return run_time;
    case AS_SERVICE: return (Handler *)recorded->service.handler;
    case AS_DEVICE: return is_store(&recorded->step.insn) ? run_device_store : run_device_load;
    case AS_ODD_ACCESS: return run_odd_access;
    case AS_TRAP_RETURN: return run_trap_return;
    default: return recorded->step.insn.kind == CLASS_CSR ? run_csr : run_step;
    }
}

static void emit_call(Translator *translator, uintptr_t function) {
    emit(translator, OP_ADDI, REG_A0, STATE, 0, 0);
    emit(translator, OP_JALR, REG_RA, REG_RA, 0,
         emit_upper(translator, REG_RA, (uint32_t)function));
}

// Gives the record, for the caller to change.
static CallOut *emit_call_of(Translator *translator, unsigned index, Handler *handler) {
    const Step *step = &translator->trace.steps[index].step;
    CallOut *call = --translator->call_outs;
    *call = (CallOut){handler, call, step->pc, step->address, step->insn.size, step->insn};
    emit_park(translator);
    for (unsigned number = 1; number < 32; number++)
        emit_spill(translator, number);
    if (translator->guest->calls.top)
        emit(translator, OP_SW, 0, STATE, host_of(translator, VALUE_CALLS_TOP),
             home_of(VALUE_CALLS_TOP));
    emit_store_floats(translator);
    emit_constant(translator, REG_A1, address_of(call));
    emit(translator, OP_ADDI, REG_A2, FUEL, 0, -(int32_t)index);
    emit_call(translator, (uintptr_t)call_out);
    return call;
}

void emit_break(Translator *translator, unsigned index) {
    emit_call_of(translator, index, run_break)->size = 0;
}

static void emit_service_guard(Translator *translator, unsigned index) {
    const Recorded *recorded = &translator->trace.steps[index];
    if (has_bit(translator->facts.known, recorded->service.number_register))
        return;
    emit_settle(translator);
    unsigned number = emit_source(translator, recorded->service.number_register, TEMP0);
    emit_constant(translator, TEMP1, recorded->number);
    emit_guard(translator, OP_BNE, number, TEMP1, guard_retry(translator, index));
}

// Any address would work here, but one that has moved on to plain memory deserves a quicker trace.
static void emit_address_guard(Translator *translator, unsigned index) {
    const Step *step = &translator->trace.steps[index].step;
    const Region *region = memory_region(translator->guest, step->address);
    bool small = region && region->size < NEIGHBOURHOOD;
    if (has_bit(translator->facts.known, step->insn.rs1))
        return;
    emit_settle(translator);
    unsigned base = emit_source(translator, step->insn.rs1, TEMP0);
    emit_constant(translator, TEMP1,
                  (small ? region->base : step->address & -NEIGHBOURHOOD) -
                      (uint32_t)step->insn.imm);
    emit(translator, OP_SUB, TEMP0, base, TEMP1, 0);
    emit_constant(translator, TEMP1, small ? region->size : NEIGHBOURHOOD);
    emit_guard(translator, OP_BGEU, TEMP0, TEMP1, guard_retry(translator, index));
}

static uint32_t registers_written(const Recorded *recorded) {
    const Insn *insn = &recorded->step.insn;
    if (insn->op == OP_ECALL)
        return recorded->treatment == AS_SERVICE ? recorded->writes : UINT32_MAX;
    return insn->rd < REG_F0 ? 1u << insn->rd : 0;
}

void emit_call_out(Translator *translator, unsigned index) {
    const Recorded *recorded = &translator->trace.steps[index];
    if (recorded->treatment == AS_SERVICE)
        emit_service_guard(translator, index);
    else if (recorded->step.insn.access && recorded->step.insn.kind != CLASS_ATOMIC)
        emit_address_guard(translator, index);
    CallOut *call = emit_call_of(translator, index, handler_for(recorded));
    if (recorded->treatment == AS_SERVICE)
        call->argument = &translator->guest->x[recorded->service.first_argument];
    for (uint32_t written = registers_written(recorded); written; written &= written - 1)
        emit_reload(translator, (unsigned)__builtin_ctz(written));
    if (recorded->treatment == AS_SERVICE || recorded->treatment == AS_STEP)
        emit_load_floats(translator);
}

// Without an FPU. fpu_execute cannot fail or allocate here, so it is called directly.
void emit_soft_float(Translator *translator, const Insn *insn) {
    emit_park(translator);
    if (insn->rs1 < REG_F0)
        emit_spill(translator, insn->rs1);
    emit_constant(translator, REG_A1, insn->word);
    emit_call(translator, (uintptr_t)fpu_execute_soft);
    if (insn->rd < REG_F0)
        emit_reload(translator, insn->rd);
}
