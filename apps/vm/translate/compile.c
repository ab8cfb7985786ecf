// A recorded trace as native code. Guest and host share an ISA, so an instruction is mostly itself
// with other registers; one whose inputs are constants becomes the result that was recorded.
#include "apps/vm/fpu.h"
#include "apps/vm/translate/translator.h"

enum { EXIT_WORDS = 1 + sizeof(Exit) / sizeof(uint32_t) };

static bool inputs_are(uint32_t mask, const Insn *insn) {
    return has_bit(mask, insn->rs1) && has_bit(mask, insn->rs2);
}

// Whether the result's low two bits are the same on every pass.
static bool stays_aligned(const Facts *facts, const Insn *insn) {
    switch (insn->op) {
    case OP_SLLI: return insn->imm >= 2 || inputs_are(facts->aligned, insn);
    case OP_ANDI: return insn->imm % 4 == 0 || inputs_are(facts->aligned, insn);
    case OP_ADD:
    case OP_ADDI:
    case OP_SUB: return inputs_are(facts->aligned, insn);
    default: return false;
    }
}

static void compile_operation(Translator *translator, const Recorded *recorded) {
    const Insn *insn = &recorded->step.insn;
    Facts *facts = &translator->facts;
    if (insn->rd == 0 || inputs_are(facts->known, insn)) {
        set_constant(translator, insn->rd, recorded->result);
        return;
    }
    bool aligned = stays_aligned(facts, insn);
    unsigned rs1 = emit_source(translator, insn->rs1, TEMP0);
    unsigned rs2 = emit_source(translator, insn->rs2, TEMP1);
    emit(translator, insn->op, destination(translator, insn->rd), rs1, rs2, insn->imm);
    emit_result(translator, insn->rd);
    facts->aligned |= (uint32_t)aligned << insn->rd;
}

// The table lists each branch just before its opposite.
static Op opposite(Op branch) {
    return OP_BEQ + ((branch - OP_BEQ) ^ 1);
}

static void compile_branch(Translator *translator, unsigned index) {
    const Recorded *recorded = &translator->trace.steps[index];
    const Insn *insn = &recorded->step.insn;
    uint32_t straight = recorded->step.pc + insn->size;
    uint32_t target = recorded->step.pc + (uint32_t)insn->imm;
    if (inputs_are(translator->facts.known, insn) || target == straight)
        return;
    bool taken = recorded[1].step.pc == target;
    emit_settle(translator);
    unsigned rs1 = emit_source(translator, insn->rs1, TEMP0);
    unsigned rs2 = emit_source(translator, insn->rs2, TEMP1);
    emit_guard(translator, taken ? opposite(insn->op) : insn->op, rs1, rs2,
               taken ? straight : target, index + 1);
}

// The trace goes on at the recorded target, so a jump is only its link, and a guard if indirect.
static void compile_jump(Translator *translator, unsigned index) {
    const Recorded *recorded = &translator->trace.steps[index];
    const Insn *insn = &recorded->step.insn;
    if (!has_bit(translator->facts.known, insn->rs1)) {
        emit_settle(translator);
        unsigned base = emit_source(translator, insn->rs1, TEMP0);
        emit_constant(translator, TEMP1, recorded->step.address - (uint32_t)insn->imm);
        emit_retry_guard(translator, OP_BNE, base, TEMP1, index);
    }
    set_constant(translator, insn->rd, recorded->result);
}

// It cannot fail: it did not when it was recorded, and the translator runs only while frm is valid.
static void compile_float(Translator *translator, const Insn *insn) {
    emit_park(translator);
    if (insn->rs1 < REG_F0)
        emit_spill(translator, insn->rs1);
    emit(translator, OP_ADDI, REG_A0, STATE, 0, 0);
    emit_constant(translator, REG_A1, insn->word);
    int32_t low = emit_upper(translator, REG_RA, (uint32_t)(uintptr_t)fpu_execute);
    emit(translator, OP_JALR, REG_RA, REG_RA, 0, low);
    if (insn->rd == 0) {
        emit(translator, OP_SW, 0, STATE, REG_ZERO, home_of(0));
    } else if (insn->rd < REG_F0) {
        emit(translator, OP_LW, destination(translator, insn->rd), STATE, 0, home_of(insn->rd));
        emit_result(translator, insn->rd);
    }
}

static void compile_step(Translator *translator, unsigned index) {
    const Recorded *recorded = &translator->trace.steps[index];
    const Insn *insn = &recorded->step.insn;
    if (insn->access)
        emit_access(translator, index);
    else if (insn->kind == CLASS_BRANCH)
        compile_branch(translator, index);
    else if (insn->kind == CLASS_JUMP)
        compile_jump(translator, index);
    else if (insn->kind >= CLASS_FADD)
        compile_float(translator, insn);
    else if (insn->kind != CLASS_FENCE)
        compile_operation(translator, recorded);
}

void compile_trace(Translator *translator, unsigned words) {
    Facts *facts = &translator->facts;
    const uint32_t *limit = translator->cursor + words - RESERVE_WORDS;
    facts->known = facts->aligned = 1u << REG_ZERO;
    facts->constant[REG_ZERO] = facts->pending = facts->guard_count = 0;
    unsigned index = 0;
    while (index < translator->trace.count &&
           translator->cursor + facts->guard_count * EXIT_WORDS < limit)
        compile_step(translator, index++);
    emit_exits(translator, index);
}
