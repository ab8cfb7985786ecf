// Emitting instructions and their operands.
//
// A constant is not put in its register until something needs it there: till then it is pending.
// So the auipc of an address that is used at once costs nothing.
#include "apps/vm/translate/emit.h"

void emit(Translator *translator, Op op, unsigned rd, unsigned rs1, unsigned rs2, int32_t imm) {
    *translator->cursor++ = isa_encode(op, rd, rs1, rs2, imm);
}

static int32_t low_part(uint32_t constant) {
    return (int32_t)(constant << 20) >> 20;
}

int32_t emit_upper(Translator *translator, unsigned host, uint32_t constant) {
    emit(translator, OP_LUI, host, 0, 0, (int32_t)(constant - (uint32_t)low_part(constant)));
    return low_part(constant);
}

void emit_constant(Translator *translator, unsigned host, uint32_t constant) {
    int32_t low = low_part(constant);
    if (constant == (uint32_t)low)
        emit(translator, OP_ADDI, host, 0, 0, low);
    else if (emit_upper(translator, host, constant))
        emit(translator, OP_ADDI, host, host, 0, low);
}

uint32_t *emit_skip(Translator *translator, Op branch, unsigned rs1, unsigned rs2) {
    emit(translator, branch, 0, rs1, rs2, 0);
    return translator->cursor - 1;
}

void end_skip(Translator *translator, uint32_t *branch) {
    *branch |= isa_place_immediate('B', 4 * (int32_t)(translator->cursor - branch));
}

unsigned emit_source(Translator *translator, unsigned value, unsigned temporary) {
    Facts *facts = &translator->facts;
    unsigned host = host_of(translator, value);
    bool known = value < 32 && has_bit(facts->known, value);
    if (known && facts->constant[value] == 0)
        return REG_ZERO;
    if (known && !host) {
        emit_constant(translator, temporary, facts->constant[value]);
    } else if (known && has_bit(facts->pending, value)) {
        emit_constant(translator, host, facts->constant[value]);
        facts->pending &= ~(1u << value);
    } else if (!host) {
        emit(translator, OP_LW, temporary, STATE, 0, home_of(value));
    }
    return host ? host : temporary;
}

unsigned destination(const Translator *translator, unsigned rd) {
    unsigned host = host_of(translator, rd);
    return host ? host : TEMP0;
}

static void forget(Facts *facts, unsigned number) {
    uint32_t others = ~(1u << number);
    facts->known &= others;
    facts->pending &= others;
    facts->aligned &= others;
    facts->stored &= others;
}

void emit_result(Translator *translator, unsigned rd) {
    if (rd == 0)
        return;
    if (!host_of(translator, rd))
        emit(translator, OP_SW, 0, STATE, TEMP0, home_of(rd));
    forget(&translator->facts, rd);
}

void set_constant(Translator *translator, unsigned rd, uint32_t constant) {
    Facts *facts = &translator->facts;
    if (rd == 0 || (has_bit(facts->known, rd) && facts->constant[rd] == constant))
        return;
    facts->constant[rd] = constant;
    facts->known |= 1u << rd;
    facts->pending |= 1u << rd;
    facts->aligned |= 1u << rd;
    facts->stored &= ~(1u << rd);
}

// A constant that has no register stops being pending once it is in the Guest.
void emit_spill(Translator *translator, unsigned number) {
    Facts *facts = &translator->facts;
    if (number == REG_ZERO || has_bit(facts->stored, number))
        return;
    if (host_of(translator, number) || has_bit(facts->pending, number))
        emit(translator, OP_SW, 0, STATE, emit_source(translator, number, TEMP0), home_of(number));
    if (!host_of(translator, number))
        facts->pending &= ~(1u << number);
    facts->stored |= 1u << number;
}

void emit_reload(Translator *translator, unsigned number) {
    if (number == REG_ZERO)
        return;
    if (host_of(translator, number))
        emit(translator, OP_LW, host_of(translator, number), STATE, 0, home_of(number));
    forget(&translator->facts, number);
    translator->facts.stored |= 1u << number;
}

void emit_settle(Translator *translator) {
    Facts *facts = &translator->facts;
    emit_unpark(translator);
    for (uint32_t pending = facts->pending; pending; pending &= pending - 1) {
        unsigned number = (unsigned)__builtin_ctz(pending);
        if (host_of(translator, number))
            emit_constant(translator, host_of(translator, number), facts->constant[number]);
        else
            emit_spill(translator, number);
    }
    facts->pending = 0;
}
