// Chooses a trace by running it. So the compiler knows which way each branch went, which extent or
// device each address fell in, and which service each ecall asked for.
#include "apps/vm/calls.h"
#include "apps/vm/csr_access.h"
#include "apps/vm/translate/translator.h"
#include "kernel/lib/bytes.h"

// A short loop is recorded several times round, and a recursion up to RECURSION_STEPS. A trace that
// has WORTHWHILE steps ends where another starts, and does not repeat it.
enum { RECURSION_STEPS = 32, WORTHWHILE = 24, SHORT_TRACE = 32 };

static bool cpu_lacks(const Insn *insn) {
    return insn->op == OP_ORC_B && !BOARD_HAS_ORC_B;
}

static bool window_serves(const Guest *guest, Window window, const Step *step) {
    bool any_alignment = BOARD_HAS_MISALIGNED && platform_of(guest)->allows_misaligned;
    return window_holds(window, step->address + step->insn.access - 1) &&
           (any_alignment || !(step->address & alignment_mask(step->insn.access)));
}

static bool paints(const Guest *guest, const Step *step) {
    const Extent *extent = memory_extent(guest, step->address);
    return extent && BOARD_HAS_ORC_B && step->insn.kind == CLASS_STORE &&
           extent->quick & REGION_TRANSPARENT && !protection_applies(guest);
}

static Treatment treat_access(const Guest *guest, Recorded *recorded) {
    const Step *step = &recorded->step;
    recorded->window = memory_window(guest, step->address, is_store(&step->insn));
    if (window_serves(guest, recorded->window, step))
        return AS_NATIVE;
    recorded->window = memory_window(guest, step->address, false);
    if (paints(guest, step) && window_serves(guest, recorded->window, step))
        return AS_PAINT;
    if (step->insn.kind != CLASS_LOAD && step->insn.kind != CLASS_STORE)
        return AS_STEP;
    return memory_is_device(guest, step->address, step->insn.access) ? AS_DEVICE : AS_ODD_ACCESS;
}

static Treatment treat_csr(const Guest *guest, Recorded *recorded) {
    switch (csr_shortcut(guest, &recorded->step.insn, &recorded->field)) {
    case SHORTCUT_FIELD: return AS_CSR_FIELD;
    case SHORTCUT_TIME: return AS_TIME;
    default: return AS_STEP;
    }
}

static Treatment treat_ecall(Guest *guest, Recorded *recorded) {
    if (platform_of(guest)->handler_takes_ecall || !service_bind(guest, &recorded->service))
        return AS_STEP;
    uint64_t reads, writes;
    service_registers(guest, &reads, &writes);
    recorded->number = guest->x[recorded->service.number_register];
    recorded->writes = (uint32_t)writes | 1u << REG_A0;
    return AS_SERVICE;
}

unsigned record_skipped(Guest *guest, const Step *branch, Insn skipped[LONGEST_SKIP]) {
    uint32_t pc = branch->pc + branch->insn.size, target = branch->pc + (uint32_t)branch->insn.imm;
    unsigned count = 0;
    if (target - pc > 4 * LONGEST_SKIP || guest->tallies)
        return 0;
    for (; pc < target; pc += skipped[count++].size)
        if (count == LONGEST_SKIP || !memory_fetch(guest, pc, &skipped[count]) ||
            skipped[count].kind > CLASS_DIV || skipped[count].op == OP_AUIPC ||
            cpu_lacks(&skipped[count]) || (guest->breaks && step_breaks_at(guest, pc)))
            return 0;
    return pc == target ? count : 0;
}

// In a large program, each way through such branches would otherwise get a trace of its own.
static void run_skip(Translator *translator, Recorded *recorded, unsigned longest) {
    Guest *guest = translator->guest;
    Trace *trace = &translator->trace;
    Insn skipped[LONGEST_SKIP];
    unsigned count = record_skipped(guest, &recorded->step, skipped);
    if (!count || trace->count + trace->skippable + count >= longest)
        return;
    recorded->treatment = AS_SKIP;
    trace->skippable += count;
    bool falls_through = guest->pc == recorded->step.pc + recorded->step.insn.size;
    recorded->skipped_writes = 0;
    for (unsigned i = 0; i < count; i++) {
        recorded->skipped_writes |= 1u << skipped[i].rd;
        if (falls_through)
            step_execute(guest, &skipped[i]);
    }
}

// Fills in all that must be known before the instruction runs. False if no trace can hold it.
static bool prepare(Guest *guest, Recorded *recorded) {
    const Step *step = &recorded->step;
    const Insn *insn = &step->insn;
    recorded->pointer = 0;
    recorded->breaks = guest->breaks && step_breaks_at(guest, step->pc);
    recorded->returns = guest->calls.top && is_indirect_jump(insn) &&
                        calls_ended_by(&guest->calls, insn, step->address & ~1u) == 1;
    if (insn->kind == CLASS_CSR)
        recorded->treatment = treat_csr(guest, recorded);
    else if (insn->op == OP_ECALL)
        recorded->treatment = treat_ecall(guest, recorded);
    else if (insn->op == OP_MRET || insn->op == OP_URET)
        recorded->treatment = AS_TRAP_RETURN;
    else if (insn->kind == CLASS_ATOMIC || cpu_lacks(insn))
        recorded->treatment = AS_STEP;
    else if (!is_ordinary(guest, insn) ||
             (insn->op == OP_JALR && (step->address & ~1u) == step->pc))
        return false;
    else
        recorded->treatment = insn->access ? treat_access(guest, recorded) : AS_NATIVE;
    return true;
}

// How a step changes the number of calls that the trace has made and not returned from.
static unsigned depth_after(const Insn *insn, unsigned depth) {
    if (is_call(insn))
        return depth + 1;
    return insn->op == OP_JALR && insn->rs1 == REG_RA && depth ? depth - 1 : depth;
}

// A frugal trace ends where it joins code that has been translated; and at a call or a return,
// unless it is still short.
static bool should_end_frugally(const Translator *translator, const Step *last, uint32_t pc) {
    const Insn *insn = &last->insn;
    if (translator->trace.count < SHORT_TRACE && insn->kind == CLASS_JUMP)
        return false;
    if (is_call(insn) || insn->op == OP_JALR)
        return true;
    bool skips = translator->trace.steps[translator->trace.count - 1].treatment == AS_SKIP;
    bool branched = !skips && (insn->kind == CLASS_BRANCH || insn->kind == CLASS_JUMP);
    return is_covered(translator, pc) &&
           (branched || !is_covered(translator, last->pc) || head_for(translator, pc)->key);
}

typedef struct Recording {
    unsigned depth, longest;
    uint32_t known;     // the registers that the trace has set to constants
    bool recurses;      // it has a call or a return
    unsigned looped_at; // the count when the trace was last back at its start
    bool counts;        // it is in a loop that counts from a constant, whose branches need no code
    bool retries;       // it began at an Exit that has this flag
    bool passes_top;    // it may go round a loop that it started in the middle of
    bool go_on;         // as step_once answers
} Recording;

// A jump backwards leads to another loop's top, which is a better place to start a trace than to
// pass through. The exception is a retry: the trace at that top has just been found to expect the
// wrong address, so this one should take over the loop.
static bool should_end(const Translator *translator, Recording *recording, const Step *last) {
    uint32_t pc = translator->guest->pc;
    const Insn *insn = &last->insn;
    if (insn->kind == CLASS_BRANCH && inputs_are(recording->known, insn) &&
        !is_frugal(translator)) {
        recording->counts = pc < last->pc;
        if (recording->counts && translator->guest->native.left > 16 * LONGEST_TRACE)
            recording->longest = LONGEST_TRACE;
        return false;
    }
    if (pc < last->pc && (insn->kind == CLASS_BRANCH || (insn->op == OP_JAL && !insn->rd))) {
        bool passes = recording->passes_top;
        recording->passes_top = false;
        return !passes;
    }
    if (is_frugal(translator))
        return should_end_frugally(translator, last, pc);
    return !recording->counts && recording->depth == 0 && translator->trace.count >= WORTHWHILE &&
           head_for(translator, pc)->key;
}

static bool is_long_enough(Translator *translator, Recording *recording, const Step *last) {
    Trace *trace = &translator->trace;
    const Insn *insn = &last->insn;
    recording->depth = depth_after(insn, recording->depth);
    recording->recurses |= is_call(insn) || insn->op == OP_JALR;
    if (insn->kind <= CLASS_DIV && inputs_are(recording->known, insn))
        recording->known |= 1u << insn->rd;
    else if (insn->rd && insn->rd < REG_F0)
        recording->known &= ~(1u << insn->rd);
    if (!trace_loops(trace)) {
        trace->was_cut_short = trace->count + trace->skippable == recording->longest;
        return trace->was_cut_short || should_end(translator, recording, last);
    }
    unsigned lap = trace->count - recording->looped_at;
    recording->looped_at = trace->count;
    recording->passes_top = recording->retries;
    // Fuel that is less than the longest trace is interpreted, so between interrupts they are
    // short.
    return trace->skippable ||
           trace->count + lap >
               MIN_OF((uint32_t)(recording->recurses ? RECURSION_STEPS : USUAL_TRACE),
                      translator->guest->native.fuel / 16);
}

// Runs the instruction at pc and adds it to the trace. False if the trace ends here.
static bool record_step(Translator *translator, Recording *recording) {
    Guest *guest = translator->guest;
    Trace *trace = &translator->trace;
    Recorded *recorded = &trace->steps[trace->count];
    Insn insn;
    trace->exit_variant = VARIANT_STEP; // unless the instruction gets into the trace
    bool fetched = memory_fetch(guest, guest->pc, &insn);
    if (fetched)
        recorded->step = guest_step_at_pc(guest, &insn);
    bool traps = fetched && insn.op == OP_ECALL && guest->csr.user_mode;
    if (!fetched || traps || !prepare(guest, recorded)) {
        recording->go_on = trace->count || step_once(guest);
        return false;
    }
    bool may_allocate = calls_c(recorded);
    if (recorded->breaks && !step_passes_break(guest)) {
        trace->exit_variant = 0;
        recording->go_on = false;
        return false;
    }
    bool completed = step_execute(guest, &insn);
    // The end of a time slice can wait. It would leave a short trace for good.
    recording->go_on =
        completed ? !(guest->stop | guest->resync | guest->pausing) : step_conclude(guest, false);
    if (!completed || (may_allocate && !code_current(guest)))
        return false;
    if (recorded->treatment == AS_NATIVE)
        recorded->result = guest->x[insn.rd % 32];
    bool keeps_both_ways = is_frugal(translator) || translator->step_count > FEW_STEPS;
    if (insn.kind == CLASS_BRANCH && keeps_both_ways && recording->go_on)
        run_skip(translator, recorded, recording->longest);
    trace->exit_variant = 0;
    trace->steps[++trace->count].step.pc = guest->pc;
    return !is_long_enough(translator, recording, &recorded->step) && recording->go_on &&
           recorded->treatment != AS_TRAP_RETURN;
}

bool record_trace(Translator *translator, Exit from) {
    Guest *guest = translator->guest;
    Trace *trace = &translator->trace;
    bool retries = from.retries && !is_frugal(translator);
    Recording recording = {.longest = USUAL_TRACE,
                           .known = 1u << REG_ZERO,
                           .retries = retries,
                           .passes_top = retries,
                           .go_on = true};
    trace->count = trace->skippable = 0;
    trace->was_cut_short = false;
    trace->variant = from.variant;
    trace->steps[0].step.pc = guest->pc;
    while (record_step(translator, &recording)) {
    }
    if (code_current(guest) && recording.looped_at) {
        trace->count = recording.looped_at;
        trace->exit_variant = 0;
    }
    return recording.go_on;
}
