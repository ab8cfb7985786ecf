// Chooses a trace by running it. So the emitter knows which way each branch went, and which extent
// each address fell in.
#include "apps/vm/translate/translator.h"

// A short loop is recorded several times round, up to UNROLLED steps. A trace runs into another,
// rather than repeat it, once it has WORTHWHILE steps.
enum { UNROLLED = BY_RAM(16, 16, 32), WORTHWHILE = BY_RAM(8, 8, 16) };

static bool is_translatable(const Guest *guest, const Step *step) {
    const Insn *insn = &step->insn;
    if (!is_ordinary(guest, insn) || insn->kind == CLASS_BITS)
        return false;
    return !insn->access || memory_region(guest, step->address);
}

// False if the trace must end before the instruction at pc.
static bool fetch_step(Guest *guest, Trace *trace, Step *step) {
    Insn insn;
    if (!memory_fetch(guest, guest->pc, &insn))
        return false;
    *step = guest_step_at_pc(guest, &insn);
    if (!is_translatable(guest, step)) {
        trace->exit_variant = insn.op == OP_ECALL ? VARIANT_ECALL : VARIANT_STEP;
        return false;
    }
    return !insn.access || window_for(guest, step).size;
}

// How a step changes the number of calls that the trace has made and not returned from.
static unsigned depth_after(const Insn *insn, unsigned depth) {
    if (insn->kind == CLASS_JUMP && insn->rd)
        return depth + 1;
    return insn->op == OP_JALR && insn->rs1 == REG_RA && depth ? depth - 1 : depth;
}

// A frugal trace ends at a call or a return, and where it joins code that has been translated.
static bool should_end_frugally(const Translator *translator, const Step *last, uint32_t pc) {
    const Insn *insn = &last->insn;
    if (insn->kind == CLASS_JUMP && (insn->rd || insn->op == OP_JALR))
        return true;
    bool branched = insn->kind == CLASS_BRANCH || insn->kind == CLASS_JUMP;
    return spot_for(translator, pc)->covered &&
           (branched || !spot_for(translator, last->pc)->covered || head_for(translator, pc)->key);
}

// Another loop's top is a better place to start a trace than to pass through.
static bool should_end(const Translator *translator, const Step *last, unsigned depth) {
    uint32_t pc = translator->guest->pc;
    const Insn *insn = &last->insn;
    if (pc < last->pc && (insn->kind == CLASS_BRANCH || (insn->op == OP_JAL && !insn->rd)))
        return true;
    if (is_frugal(translator))
        return should_end_frugally(translator, last, pc);
    return depth == 0 && translator->trace.count >= WORTHWHILE && head_for(translator, pc)->key;
}

static void begin(Trace *trace, uint32_t pc, unsigned variant) {
    trace->count = trace->exit_variant = 0;
    trace->variant = variant;
    trace->steps[0].step.pc = pc;
}

bool record_trace(Translator *translator, unsigned variant) {
    Guest *guest = translator->guest;
    Trace *trace = &translator->trace;
    unsigned depth = 0, looped_at = 0;
    begin(trace, guest->pc, variant);
    for (bool ended = false; !ended && trace->count < LONGEST_TRACE;) {
        Recorded *recorded = &trace->steps[trace->count];
        if (!fetch_step(guest, trace, &recorded->step))
            break;
        if (!step_decoded(guest, &recorded->step.insn))
            return false;
        recorded->result = guest->x[recorded->step.insn.rd % 32];
        recorded->pointer = 0;
        trace->steps[++trace->count].step.pc = guest->pc;
        depth = depth_after(&recorded->step.insn, depth);
        if (trace_loops(trace)) {
            ended = 2 * trace->count - looped_at > UNROLLED;
            looped_at = trace->count;
        } else {
            ended = should_end(translator, &recorded->step, depth);
        }
    }
    if (looped_at) {
        trace->count = looped_at;
        trace->exit_variant = 0;
    }
    return trace->count ? true : step_once(guest);
}
