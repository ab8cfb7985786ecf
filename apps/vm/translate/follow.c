// Generated code that keeps the guest's call stack (calls.h) and tallies (tallies.h). It does the
// usual cases. A full stack, an unusual return and a stop are left to step.c.
#include "apps/vm/calls.h"
#include "apps/vm/tallies.h"
#include "apps/vm/translate/emit.h"

// The offset of a field of the innermost call, from the top.
#define INNERMOST(field) ((int32_t)offsetof(Call, field) - (int32_t)sizeof(Call))

static void emit_increment(Translator *translator, unsigned base, int32_t offset) {
    emit(translator, OP_LW, TEMP1, base, 0, offset);
    emit(translator, OP_ADDI, TEMP1, TEMP1, 0, 1);
    emit(translator, OP_SW, 0, base, TEMP1, offset);
}

static void emit_count(Translator *translator, const uint32_t *counter) {
    emit_increment(translator, TEMP0, emit_upper(translator, TEMP0, address_of(counter)));
}

void emit_taken(Translator *translator, uint32_t pc) {
    Tally *tally = translator->guest->tallies ? tally_at(translator->guest->tallies, pc) : NULL;
    if (tally)
        emit_count(translator, &tally->taken);
}

static void emit_fixed_arrival(Translator *translator, uint32_t target, bool calls) {
    Tally *tally = tally_at(translator->guest->tallies, target);
    if (tally)
        emit_count(translator, &tally->change);
    if (tally && calls)
        emit_count(translator, &tally->calls);
}

// As tally_at, for an address in a register.
static void emit_arrival(Translator *translator, unsigned target, bool calls) {
    const Tallies *tallies = translator->guest->tallies;
    emit_constant(translator, TEMP0, tallies->base);
    emit(translator, OP_SUB, TEMP0, target, TEMP0, 0);
    emit(translator, OP_SRLI, TEMP0, TEMP0, 0, (int32_t)tallies->shift);
    emit_constant(translator, TEMP1, tallies->slots);
    uint32_t *outside = emit_skip(translator, OP_BGEU, TEMP0, TEMP1);
    emit_constant(translator, TEMP1, sizeof(Tally));
    emit(translator, OP_MUL, TEMP0, TEMP0, TEMP1, 0);
    emit_constant(translator, TEMP1, address_of(tallies->each));
    emit(translator, OP_ADD, TEMP0, TEMP0, TEMP1, 0);
    emit_increment(translator, TEMP0, offsetof(Tally, change));
    if (calls)
        emit_increment(translator, TEMP0, offsetof(Tally, calls));
    end_skip(translator, outside);
}

// The register that holds where the jump goes. One that is used only here is TEMP0.
static unsigned emit_target(Translator *translator, unsigned index, unsigned target) {
    const Recorded *recorded = &translator->trace.steps[index];
    const Step *step = &recorded->step;
    if (target)
        return target;
    if (step->insn.op == OP_JALR && step->insn.imm == 0 && step->address == recorded[1].step.pc)
        return emit_source(translator, step->insn.rs1, TEMP0);
    emit_constant(translator, TEMP0, recorded[1].step.pc);
    return TEMP0;
}

// A return earlier in the trace has left room. Without one, a full stack leaves the trace.
static void claim_call_room(Translator *translator, unsigned index, unsigned top) {
    if (translator->facts.call_room != 0) {
        translator->facts.call_room--;
        return;
    }
    emit(translator, OP_LW, TEMP0, STATE, 0, offsetof(Guest, calls.end));
    emit_guard(translator, OP_BEQ, top, TEMP0, guard_step(translator, index));
}

static void emit_push(Translator *translator, unsigned index, unsigned top, unsigned target) {
    const Step *step = &translator->trace.steps[index].step;
    claim_call_room(translator, index, top);
    emit(translator, OP_SW, 0, top, emit_target(translator, index, target), offsetof(Call, entry));
    emit(translator, OP_SW, 0, top, emit_source(translator, REG_A0, TEMP0),
         offsetof(Call, argument));
    unsigned sp = emit_source(translator, REG_SP, TEMP0);
    emit(translator, OP_SW, 0, top, sp, offsetof(Call, sp));
    emit(translator, OP_LW, TEMP1, top, 0, INNERMOST(sp));
    if (sp == TEMP0 || step->insn.rd == REG_SP) { // the link is about to overwrite it
        emit(translator, OP_XOR, TEMP1, TEMP1, sp, 0);
        sp = REG_ZERO;
    }
    set_constant(translator, step->insn.rd, step->pc + step->insn.size);
    unsigned link = emit_source(translator, step->insn.rd, TEMP0);
    emit(translator, OP_SW, 0, top, link, offsetof(Call, link));
    // As calls_repeats: with the same sp and link as the innermost call, the top stays.
    uint32_t *other_frame = emit_skip(translator, OP_BNE, TEMP1, sp);
    emit(translator, OP_LW, TEMP1, top, 0, INNERMOST(link));
    uint32_t *repeats = emit_skip(translator, OP_BEQ, TEMP1, link);
    end_skip(translator, other_frame);
    emit(translator, OP_ADDI, top, top, 0, sizeof(Call));
    end_skip(translator, repeats);
}

// Leaves if the depth after one return would be stop_depth or less.
static void emit_stop_guard(Translator *translator, unsigned index, unsigned top) {
    emit(translator, OP_LW, TEMP1, STATE, 0, offsetof(Guest, calls.first));
    emit(translator, OP_SUB, TEMP1, top, TEMP1, 0);
    emit(translator, OP_SRLI, TEMP1, TEMP1, 0, __builtin_ctz(sizeof(Call)));
    emit(translator, OP_LW, TEMP0, STATE, 0, offsetof(Guest, calls.forgotten));
    emit(translator, OP_ADD, TEMP1, TEMP1, TEMP0, 0);
    emit(translator, OP_ADDI, TEMP1, TEMP1, 0, -1);
    emit(translator, OP_LW, TEMP0, STATE, 0, offsetof(Guest, calls.stop_depth));
    emit_guard(translator, OP_BGE, TEMP0, TEMP1, guard_step(translator, index));
}

// A jump through any register but ra is a return only if it goes to the innermost call's link.
static void emit_pop(Translator *translator, unsigned index, unsigned top, unsigned target) {
    const Recorded *recorded = &translator->trace.steps[index];
    bool returns = recorded->returns || recorded->step.insn.rs1 == REG_RA;
    target = emit_target(translator, index, target);
    emit(translator, OP_LW, TEMP1, top, 0, INNERMOST(link));
    emit_guard(translator, returns ? OP_BNE : OP_BEQ, TEMP1, target, guard_step(translator, index));
    if (!returns)
        return;
    if (translator->guest->calls.stop_depth != CALLS_NO_STOP)
        emit_stop_guard(translator, index, top);
    emit(translator, OP_ADDI, top, top, 0, -(int32_t)sizeof(Call));
    translator->facts.call_room++;
}

// The call stack comes first, since its guards must leave with nothing counted.
void emit_follow_jump(Translator *translator, unsigned index, unsigned target) {
    const Guest *guest = translator->guest;
    const Recorded *recorded = &translator->trace.steps[index];
    const Insn *insn = &recorded->step.insn;
    if (guest->calls.top && (is_call(insn) || is_indirect_jump(insn))) {
        emit_settle(translator);
        (is_call(insn) ? emit_push : emit_pop)(translator, index,
                                               host_of(translator, VALUE_CALLS_TOP), target);
    }
    if (!guest->tallies)
        return;
    emit_taken(translator, recorded->step.pc);
    // tallies_settle finds a jal's target itself, if the jal has a tally.
    if (target)
        emit_arrival(translator, target, is_call(insn));
    else if (insn->op == OP_JALR || !tally_at(guest->tallies, recorded->step.pc))
        emit_fixed_arrival(translator, recorded[1].step.pc, is_call(insn));
}
