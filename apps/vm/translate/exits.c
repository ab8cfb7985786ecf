// The ways out of a trace. Fuel is charged here, for the instructions that were completed.
#include "apps/vm/translate/translator.h"

enum { BRANCH_REACH = 4096 };

static int32_t distance(const void *from, const void *to) {
    return (int32_t)(address_of(to) - address_of(from));
}

static void add_guard(Translator *translator, Op branch, unsigned rs1, unsigned rs2, Guard guard) {
    guard.branch = translator->cursor;
    translator->facts.guards[translator->facts.guard_count++] = guard;
    emit(translator, branch, 0, rs1, rs2, 0);
}

void emit_guard(Translator *translator, Op branch, unsigned rs1, unsigned rs2, uint32_t pc,
                unsigned completed) {
    add_guard(translator, branch, rs1, rs2, (Guard){.pc = pc, .completed = (uint8_t)completed});
}

void emit_retry_guard(Translator *translator, Op branch, unsigned rs1, unsigned rs2,
                      unsigned index) {
    const Trace *trace = &translator->trace;
    Guard guard = {.pc = trace->steps[index].step.pc, .completed = (uint8_t)index};
    guard.variant = (uint8_t)(index == 0 ? trace->variant + 1 : 0);
    add_guard(translator, branch, rs1, rs2, guard);
}

void exit_link(Exit *exit, const uint32_t *code) {
    int32_t offset = distance(exit->link, code);
    if (offset >= -BRANCH_REACH && offset < BRANCH_REACH) {
        exit->link[0] = isa_encode(OP_BGE, 0, FUEL, REG_ZERO, offset);
    } else {
        exit->link[0] = isa_encode(OP_BLT, 0, FUEL, REG_ZERO, sizeof exit->link);
        exit->link[1] = isa_encode(OP_JAL, 0, 0, 0, offset - 4);
    }
}

static void emit_exit(Translator *translator, Guard guard) {
    if (guard.completed)
        emit(translator, OP_ADDI, FUEL, FUEL, 0, -guard.completed);
    Exit *exit = (Exit *)translator->cursor;
    uint32_t nop = isa_encode(OP_ADDI, 0, 0, 0, 0);
    uint32_t leave = isa_encode(OP_JAL, REG_A1, 0, 0, distance(&exit->leave, translator->leave));
    *exit = (Exit){{nop, nop}, leave, guard.pc, guard.variant};
    translator->cursor = (uint32_t *)(exit + 1);
    const Head *head = head_for(translator, guard.pc);
    if (head->key && guard.variant == 0)
        exit_link(exit, head->code);
}

// Finds the target of the jalr that starts a trace among all the heads. If it is not there, or the
// fuel is low, this falls through to an exit that has the jalr stepped.
static void emit_lookup(Translator *translator) {
    const Step *step = &translator->trace.steps[0].step;
    unsigned key = REG_A0, head = REG_A1, bits = translator->slot_bits;
    translator->facts.known = 1;
    unsigned target = emit_source(translator, step->insn.rs1, key);
    if (step->insn.imm)
        emit(translator, OP_ADDI, key, target, 0, step->insn.imm);
    emit(translator, OP_ORI, key, step->insn.imm ? key : target, 0, 1);
    emit(translator, OP_SLLI, head, key, 0, (int32_t)(31 - bits));
    emit(translator, OP_SRLI, head, head, 0, (int32_t)(29 - bits)); // the slot's offset, plus 4
    int32_t low = emit_upper(translator, TEMP0, address_of(translator->heads));
    emit(translator, OP_ADD, head, head, TEMP0, 0);
    uint32_t *probe = translator->cursor;
    emit(translator, OP_LW, TEMP0, head, 0, low - 4);
    uint32_t *other = translator->cursor++, *empty = translator->cursor++;
    emit(translator, OP_LW, head, head, 0, low);
    set_constant(translator, step->insn.rd, step->pc + step->insn.size);
    emit_settle(translator);
    emit(translator, OP_ADDI, FUEL, FUEL, 0, -1);
    emit(translator, OP_JALR, 0, head, 0, 0);
    *other = isa_encode(OP_BNE, 0, TEMP0, key, distance(other, translator->cursor));
    emit(translator, OP_ADDI, head, head, 0, sizeof(Head));
    emit(translator, OP_BNE, 0, TEMP0, REG_ZERO, distance(translator->cursor, probe));
    *empty = isa_encode(OP_BEQ, 0, FUEL, REG_ZERO, distance(empty, translator->cursor));
}

void emit_exits(Translator *translator, unsigned completed) {
    const Trace *trace = &translator->trace;
    emit_settle(translator);
    Guard end = {.pc = trace->steps[completed].step.pc, .completed = (uint8_t)completed};
    end.variant = (uint8_t)(completed == trace->count ? trace->exit_variant : 0);
    emit_exit(translator, end);
    for (unsigned i = 0; i < translator->facts.guard_count; i++) {
        Guard guard = translator->facts.guards[i];
        *guard.branch |= isa_place_immediate('B', distance(guard.branch, translator->cursor));
        if (guard.variant && trace->steps[0].step.insn.op == OP_JALR) {
            emit_lookup(translator);
            guard.variant = VARIANT_STEP;
        }
        emit_exit(translator, guard);
    }
}
