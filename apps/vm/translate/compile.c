// A recorded trace as native code, step by step. An instruction whose inputs are all constants
// needs no code: its result is the one that was recorded.
#include "apps/vm/translate/emit.h"

#include "kernel/lib/bytes.h"

enum { FIELD_MASK = 31, RD_SHIFT = 7, RS1_SHIFT = 15 };

// The most words that each of these can come to.
enum {
    STEP_WORDS = 48,   // a step with its guard's exit, and the trace's last exit
    FOLLOW_WORDS = 80, // keeping the call stack and the tallies for a jump
    CALL_WORDS = 400,  // a call of C, and a break before it
    LOOKUP_WORDS = 44,
    UNPARK_WORDS = 32,
    PENDING_WORDS = 3, // settling one constant
};
enum { USUAL_STEP_WORDS = 3 };

// Whether the result's low two bits are the same on every pass, so that an access through it needs
// no check of alignment.
static bool stays_aligned(const Facts *facts, const Insn *insn) {
    switch (insn->op) {
    case OP_SLLI: return insn->imm >= 2 || inputs_are(facts->aligned, insn);
    case OP_ANDI: return insn->imm % 4 == 0 || inputs_are(facts->aligned, insn);
    case OP_SH2ADD:
    case OP_SH3ADD: return has_bit(facts->aligned, insn->rs2);
    case OP_ADD:
    case OP_ADDI:
    case OP_SUB: return inputs_are(facts->aligned, insn);
    default: return false;
    }
}

static void emit_operation(Translator *translator, const Insn *insn) {
    Facts *facts = &translator->facts;
    bool aligned = stays_aligned(facts, insn);
    unsigned rs1 = emit_source(translator, insn->rs1, TEMP0);
    unsigned rs2 = emit_source(translator, insn->rs2, TEMP1);
    emit(translator, insn->op, destination(translator, insn->rd), rs1, rs2, insn->imm);
    emit_result(translator, insn->rd);
    facts->aligned |= (uint32_t)aligned << insn->rd;
}

static void compile_operation(Translator *translator, const Recorded *recorded) {
    const Insn *insn = &recorded->step.insn;
    if (insn->rd == 0 || inputs_are(translator->facts.known, insn))
        set_constant(translator, insn->rd, recorded->result);
    else
        emit_operation(translator, insn);
}

// Afterwards nothing is known of the registers that the skipped instructions set.
static void compile_skip(Translator *translator, const Step *step) {
    Insn skipped[LONGEST_SKIP];
    unsigned count = record_skipped(translator->guest, step, skipped);
    emit_settle(translator);
    unsigned rs1 = emit_source(translator, step->insn.rs1, TEMP0);
    unsigned rs2 = emit_source(translator, step->insn.rs2, TEMP1);
    uint32_t *branch = emit_skip(translator, step->insn.op, rs1, rs2);
    for (unsigned i = 0; i < count; i++) {
        if (skipped[i].rd == REG_ZERO)
            continue;
        emit_operation(translator, &skipped[i]);
        translator->facts.aligned &= ~(1u << skipped[i].rd);
    }
    emit(translator, OP_ADDI, FUEL, FUEL, 0, -(int32_t)count);
    end_skip(translator, branch);
}

// The table lists each branch just before its opposite.
static Op opposite(Op branch) {
    return OP_BEQ + ((branch - OP_BEQ) ^ 1);
}

static void compile_branch(Translator *translator, unsigned index) {
    const Recorded *recorded = &translator->trace.steps[index];
    const Insn *insn = &recorded->step.insn;
    uint32_t pc = recorded->step.pc, straight = pc + insn->size, target = pc + (uint32_t)insn->imm;
    if (target == straight)
        return;
    bool taken = recorded[1].step.pc == target;
    if (!inputs_are(translator->facts.known, insn)) {
        emit_settle(translator);
        unsigned rs1 = emit_source(translator, insn->rs1, TEMP0);
        unsigned rs2 = emit_source(translator, insn->rs2, TEMP1);
        Guard other_way = {.pc = taken ? straight : target,
                           .taken_from = taken ? NOT_TAKEN : pc,
                           .completed = (uint8_t)(index + 1)};
        emit_guard(translator, taken ? opposite(insn->op) : insn->op, rs1, rs2, other_way);
    }
    if (taken)
        emit_taken(translator, pc);
}

// The trace goes on at the recorded target, so a jump only sets its link. An indirect one has a
// guard.
static void compile_jump(Translator *translator, unsigned index) {
    const Recorded *recorded = &translator->trace.steps[index];
    const Insn *insn = &recorded->step.insn;
    if (!has_bit(translator->facts.known, insn->rs1)) {
        emit_settle(translator);
        unsigned base = emit_source(translator, insn->rs1, TEMP0);
        emit_constant(translator, TEMP1, recorded->step.address - (uint32_t)insn->imm);
        Guard elsewhere = guard_retry(translator, index);
        elsewhere.looks_up = index == 0;
        emit_guard(translator, OP_BNE, base, TEMP1, elsewhere);
    }
    emit_follow_jump(translator, index, 0);
    set_constant(translator, insn->rd, recorded->result);
}

static uint32_t with_field(uint32_t word, unsigned shift, unsigned number) {
    return (word & ~((uint32_t)FIELD_MASK << shift)) | number << shift;
}

// The guest's float registers are the CPU's, so only an integer register needs renaming.
static void compile_float(Translator *translator, const Insn *insn) {
    uint32_t word = insn->word;
    if (insn->rs1 < REG_F0)
        word = with_field(word, RS1_SHIFT, emit_source(translator, insn->rs1, TEMP0));
    if (insn->rd < REG_F0)
        word = with_field(word, RD_SHIFT, destination(translator, insn->rd));
    *translator->cursor++ = word;
    if (insn->rd < REG_F0)
        emit_result(translator, insn->rd);
}

static void compile_csr_field(Translator *translator, const Recorded *recorded) {
    const Insn *insn = &recorded->step.insn;
    unsigned rd = destination(translator, insn->rd);
    if (insn->op != OP_CSRRW) {
        emit(translator, OP_LW, rd, STATE, 0, (int32_t)recorded->field);
    } else {
        emit(translator, OP_LW, TEMP1, STATE, 0, (int32_t)recorded->field);
        emit(translator, OP_SW, 0, STATE, emit_source(translator, insn->rs1, TEMP0),
             (int32_t)recorded->field);
        emit(translator, OP_ADDI, rd, TEMP1, 0, 0);
    }
    emit_result(translator, insn->rd);
}

static void compile_step(Translator *translator, unsigned index) {
    const Recorded *recorded = &translator->trace.steps[index];
    const Insn *insn = &recorded->step.insn;
    if (recorded->breaks)
        emit_break(translator, index);
    if (recorded->treatment >= AS_TIME)
        emit_call_out(translator, index);
    else if (recorded->treatment == AS_CSR_FIELD)
        compile_csr_field(translator, recorded);
    else if (insn->access)
        emit_access(translator, index);
    else if (recorded->treatment == AS_SKIP)
        compile_skip(translator, &recorded->step);
    else if (insn->kind == CLASS_BRANCH)
        compile_branch(translator, index);
    else if (insn->kind == CLASS_JUMP)
        compile_jump(translator, index);
    else if (insn->kind >= CLASS_FADD)
        (BOARD_HAS_FPU ? compile_float : emit_soft_float)(translator, insn);
    else if (insn->kind != CLASS_FENCE)
        compile_operation(translator, recorded);
}

// The most that a step and the end of the trace take, apart from what earlier steps have put off.
static unsigned most_words(const Translator *translator, unsigned index) {
    const Recorded *steps = translator->trace.steps;
    const Guest *guest = translator->guest;
    unsigned follow = guest->tallies || guest->calls.top ? FOLLOW_WORDS : 0;
    return STEP_WORDS + follow + (calls_c(&steps[index]) ? CALL_WORDS : 0) +
           (steps[0].step.insn.op == OP_JALR ? LOOKUP_WORDS + follow : 0);
}

unsigned compile_estimate(const Translator *translator) {
    unsigned most = 0;
    for (unsigned i = 0; i < translator->trace.count; i++)
        most = MAX_OF(most, most_words(translator, i));
    return most + translator->trace.count * USUAL_STEP_WORDS;
}

static bool has_room(const Translator *translator, unsigned index, const uint32_t *end) {
    const Facts *facts = &translator->facts;
    unsigned put_off = facts->exit_words + (facts->parked ? UNPARK_WORDS : 0);
    for (uint32_t pending = facts->pending; pending; pending &= pending - 1)
        put_off += PENDING_WORDS;
    return index == 0 || translator->cursor + put_off + most_words(translator, index) < end;
}

void compile_trace(Translator *translator, unsigned words) {
    Facts *facts = &translator->facts;
    Trace *trace = &translator->trace;
    const uint32_t *end = translator->cursor + words;
    facts->known = facts->aligned = 1u << REG_ZERO;
    facts->constant[REG_ZERO] = facts->pending = facts->stored = 0;
    facts->call_room = facts->guard_count = facts->exit_words = 0;
    Guard no_fuel = guard_step(translator, 0);
    no_fuel.variant = VARIANT_NO_FUEL;
    emit_guard(translator, OP_BLT, FUEL, REG_ZERO, no_fuel);
    unsigned index = 0;
    while (index < trace->count && has_room(translator, index, end))
        compile_step(translator, index++);
    emit_exits(translator, end - words, index);
    trace->count = index;
}
