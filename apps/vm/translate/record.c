// Chooses a trace by running it. So the emitter knows which way each branch went, and which extent
// each address fell in.
#include "apps/vm/translate/translator.h"

// A short loop is recorded several times round, up to UNROLLED steps. A trace runs into another,
// rather than repeat it, once it has WORTHWHILE steps.
enum { UNROLLED = BY_RAM(16, 16, 32), WORTHWHILE = BY_RAM(8, 8, 16) };

static bool can_translate(const Guest *guest, const Step *step) {
    const Insn *insn = &step->insn;
    if (insn->kind == CLASS_ATOMIC || insn->kind == CLASS_CSR || insn->kind == CLASS_SYSTEM)
        return false;
    if (insn->kind == CLASS_BRANCH || insn->op == OP_JAL)
        return !is_special_jump(guest, insn);
    return !insn->access || window_for(guest, step).size;
}

// How a step changes the number of calls that the trace has made and not returned from.
static unsigned depth_after(const Insn *insn, unsigned depth) {
    if (insn->kind == CLASS_JUMP && insn->rd)
        return depth + 1;
    return insn->op == OP_JALR && insn->rs1 == REG_RA && depth ? depth - 1 : depth;
}

// Another loop's top is a better place to start a trace than to pass through.
static bool should_end(const Translator *translator, const Step *last, unsigned depth) {
    uint32_t pc = translator->guest->pc;
    const Insn *insn = &last->insn;
    bool has_trace = head_for(translator, pc)->key;
    if (pc < last->pc && (insn->kind == CLASS_BRANCH || (insn->op == OP_JAL && !insn->rd)))
        return true;
    return has_trace && depth == 0 && translator->trace.count >= WORTHWHILE;
}

bool record_trace(Translator *translator, unsigned variant) {
    Guest *guest = translator->guest;
    Trace *trace = &translator->trace;
    unsigned depth = 0, looped_at = 0;
    trace->count = 0;
    trace->variant = variant;
    trace->steps[0].step.pc = guest->pc;
    while (trace->count < LONGEST_TRACE) {
        Recorded *recorded = &trace->steps[trace->count];
        Step *step = &recorded->step;
        if (!memory_fetch(guest, step->pc, &step->insn))
            break;
        step->address = guest->x[step->insn.rs1 % 32] + (uint32_t)step->insn.imm;
        if (!can_translate(guest, step)) {
            if (trace->count)
                break;
            return step_decoded(guest, &step->insn);
        }
        if (!step_decoded(guest, &step->insn))
            return false;
        recorded->result = guest->x[step->insn.rd % 32];
        recorded->pointer = 0;
        trace->steps[++trace->count].step.pc = guest->pc;
        depth = depth_after(&step->insn, depth);
        if (guest->pc == trace->steps[0].step.pc) {
            unsigned period = trace->count - looped_at;
            looped_at = trace->count;
            if (trace->count + period > UNROLLED)
                break;
        } else if (should_end(translator, step, depth)) {
            break;
        }
    }
    if (looped_at)
        trace->count = looped_at;
    return trace->count ? true : step_once(guest);
}
