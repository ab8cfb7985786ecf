// The ways out of a trace. Each exit charges the fuel for the instructions that were completed.
#include "apps/vm/translate/emit.h"

enum { BRANCH_REACH = 1 << 12, JAL_REACH = 1 << 20 };

static int32_t distance(const void *from, const void *to) {
    return (int32_t)(address_of(to) - address_of(from));
}

static bool reaches(int32_t offset, int32_t reach) {
    return offset >= -reach && offset < reach;
}

// Charging the fuel, the call, the pc and a variant; and counting a taken branch.
static unsigned exit_words(const Translator *translator, const Guard *guard) {
    bool is_far =
        !reaches(distance(translator->destination + TRACE_WORDS, translator->leave), JAL_REACH);
    return 3 + is_far + (guard->variant != 0) + (translator->guest->tallies ? 4 : 0);
}

void emit_guard(Translator *translator, Op branch, unsigned rs1, unsigned rs2, Guard guard) {
    guard.branch = emit_skip(translator, branch, rs1, rs2);
    translator->facts.guards[translator->facts.guard_count++] = guard;
    translator->facts.exit_words += exit_words(translator, &guard);
}

static Guard guard_before(const Translator *translator, unsigned index, unsigned variant) {
    return (Guard){.pc = translator->trace.steps[index].step.pc,
                   .taken_from = NOT_TAKEN,
                   .completed = (uint8_t)index,
                   .variant = (uint8_t)variant};
}

Guard guard_retry(const Translator *translator, unsigned index) {
    Guard guard = guard_before(translator, index, index == 0 ? translator->trace.variant + 1 : 0);
    guard.retries = translator->trace.steps[index].step.insn.kind != CLASS_JUMP;
    return guard;
}

Guard guard_step(const Translator *translator, unsigned index) {
    return guard_before(translator, index, VARIANT_STEP);
}

// The two instructions that jump any distance, through TEMP0.
static void set_far_jump(uint32_t words[2], unsigned rd, const uint32_t *target) {
    int32_t offset = distance(words, target);
    words[0] = isa_encode(OP_AUIPC, TEMP0, 0, 0, offset + 0x800);
    words[1] = isa_encode(OP_JALR, rd, TEMP0, 0, offset);
}

// A trace's first instruction checks the fuel. A near exit does that itself, and saves a jump.
void exit_link(uint32_t link[2], const uint32_t *code) {
    int32_t offset = distance(link, code);
    if (reaches(offset + 4, BRANCH_REACH)) {
        link[0] = isa_encode(OP_BGE, 0, FUEL, REG_ZERO, offset + 4);
        link[1] = isa_encode(OP_JAL, 0, 0, 0, offset - 4);
    } else if (reaches(offset, JAL_REACH)) {
        link[0] = isa_encode(OP_JAL, 0, 0, 0, offset);
    } else {
        set_far_jump(link, REG_ZERO, code);
    }
}

// The call leaves the address of the pc in a1. The gate's first instruction notes a variant.
static void emit_leave(Translator *translator, const Guard *guard) {
    const uint32_t *gate =
        seen_from_draft(translator, translator->leave + (guard->variant ? 0 : 1));
    int32_t offset = distance(translator->cursor, gate);
    if (reaches(offset, JAL_REACH)) {
        emit(translator, OP_JAL, REG_A1, 0, 0, offset);
    } else {
        set_far_jump(translator->cursor, REG_A1, gate);
        translator->cursor += 2;
    }
    *translator->cursor++ = guard->pc | guard->retries;
    if (guard->variant)
        *translator->cursor++ = guard->variant;
}

// `own_start` is where to go on, or NULL to look for the trace.
static void emit_exit(Translator *translator, Guard guard, const uint32_t *own_start) {
    if (guard.taken_from != NOT_TAKEN)
        emit_taken(translator, guard.taken_from);
    if (guard.completed)
        emit(translator, OP_ADDI, FUEL, FUEL, 0, -guard.completed);
    const Head *head = guard.variant ? NULL : head_for(translator, guard.pc);
    if (own_start || (head && head->key)) {
        exit_link(translator->cursor,
                  own_start ? own_start : seen_from_draft(translator, head->code));
        translator->cursor += 2;
    } else {
        emit_leave(translator, &guard);
    }
}

// The rest of the trace's first step, a jalr, once the target's key and code have been found.
static void emit_jump_to_found(Translator *translator, unsigned key, unsigned code) {
    const Step *step = &translator->trace.steps[0].step;
    if (translator->guest->csr.user_mode) // address 0 has the key of an empty head
        emit_guard(translator, OP_BEQ, key, REG_ZERO, guard_step(translator, 0));
    emit_constant(translator, TEMP0, head_key(translator->guest, step->pc));
    emit_guard(translator, OP_BEQ, key, TEMP0, guard_step(translator, 0)); // an endless loop
    if (is_followed(translator->guest, &step->insn)) {
        emit(translator, OP_ANDI, key, key, 0, -2);
        emit_follow_jump(translator, 0, key);
    }
    set_constant(translator, step->insn.rd, step->pc + step->insn.size);
    emit_settle(translator);
    emit(translator, OP_ADDI, FUEL, FUEL, 0, -1);
    emit(translator, OP_JALR, 0, code, 0, 0);
}

// For a trace that starts with a jalr, such as a return: searches the heads for its target, as
// head_for does, and jumps there. If there is no such trace this falls through.
static void emit_lookup(Translator *translator) {
    const Step *step = &translator->trace.steps[0].step;
    Facts *facts = &translator->facts;
    unsigned key = REG_A0, head = REG_A1,
             bits = (unsigned)__builtin_popcount(translator->slot_mask);
    facts->known = 1u << REG_ZERO; // as at the trace's start
    facts->stored = facts->call_room = 0;
    unsigned target = emit_source(translator, step->insn.rs1, key);
    if (step->insn.imm) {
        emit(translator, OP_ADDI, key, target, 0, step->insn.imm);
        target = key;
    }
    if (translator->guest->csr.user_mode)
        emit(translator, OP_ANDI, key, target, 0, -2);
    else
        emit(translator, OP_ORI, key, target, 0, 1);
    emit(translator, OP_SLLI, head, key, 0, (int32_t)(31 - bits));
    emit(translator, OP_SRLI, head, head, 0, (int32_t)(32 - bits)); // the slot
    int32_t low = emit_upper(translator, TEMP0, address_of(translator->heads));
    emit(translator, OP_SH3ADD, head, head, TEMP0, 0);
    uint32_t *probe = translator->cursor;
    emit(translator, OP_LW, TEMP0, head, 0, low);
    uint32_t *other = emit_skip(translator, OP_BNE, TEMP0, key);
    emit(translator, OP_LW, head, head, 0, low + (int32_t)offsetof(Head, code));
    emit_jump_to_found(translator, key, head);
    end_skip(translator, other);
    emit(translator, OP_ADDI, head, head, 0, sizeof(Head));
    emit(translator, OP_BNE, 0, TEMP0, REG_ZERO, distance(translator->cursor, probe));
}

void emit_exits(Translator *translator, const uint32_t *start, unsigned completed) {
    const Trace *trace = &translator->trace;
    emit_settle(translator);
    unsigned variant = completed == trace->count ? trace->exit_variant : 0;
    bool loops = trace->steps[completed].step.pc == trace->steps[0].step.pc && variant == 0;
    emit_exit(translator, guard_before(translator, completed, variant), loops ? start : NULL);
    for (unsigned i = 0; i < translator->facts.guard_count; i++) {
        Guard guard = translator->facts.guards[i];
        end_skip(translator, guard.branch);
        if (guard.looks_up) {
            emit_lookup(translator);
            guard.variant = VARIANT_STEP;
        }
        emit_exit(translator, guard, NULL);
    }
}
