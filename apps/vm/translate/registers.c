// Which host register holds which value, and the code that moves them between there and the Guest.
#include "apps/vm/translate/translator.h"

#include "kernel/lib/bytes.h"

#include <string.h>

// In the order that they are handed out: those that survive a call first, and C's own last.
static const uint8_t hosts[] = {18, 19, 20, 21, 22, 23, 24, 25, 26, 27,     12,     13,    14,
                                15, 16, 17, 6,  7,  28, 29, 30, 31, REG_TP, REG_GP, REG_SP};

enum {
    C_REGISTERS = 1 << REG_SP | 1 << REG_GP | 1 << REG_TP,
    CALLEE_SAVED = 0x3ff << 18 | 1 << STATE | 1 << FUEL,
    ALWAYS_POINTERS = 1 << REG_A0 | 1 << REG_A1,
    FRAME_BYTES = 128, // a word for each register
};

int32_t home_of(unsigned value) {
    static const uint8_t fields[EXTENT_VALUES] = {
        [EXTENT_BASE] = offsetof(Extent, base),
        [EXTENT_SIZE] = offsetof(Extent, bytes.size),
        [EXTENT_BYTES] = offsetof(Extent, bytes.bytes),
    };
    if (value < FIRST_EXTENT_VALUE)
        return (int32_t)(offsetof(Guest, x) + value * sizeof(uint32_t));
    value -= FIRST_EXTENT_VALUE;
    return (int32_t)(offsetof(Guest, memory.extents) + value / EXTENT_VALUES * sizeof(Extent) +
                     fields[value % EXTENT_VALUES]);
}

unsigned host_of(const Translator *translator, unsigned value) {
    unsigned host = translator->registers.host[value];
    return translator->facts.parked && !has_bit(CALLEE_SAVED, host) ? 0 : host;
}

static unsigned count_use(Registers *registers, unsigned value, unsigned weight) {
    registers->weight[value] = (uint16_t)MIN_OF(registers->weight[value] + weight, 0xffffu);
    return !registers->host[value];
}

static unsigned weigh_step(Translator *translator, const Step *step, unsigned weight) {
    const uint8_t operands[] = {step->insn.rd, step->insn.rs1, step->insn.rs2};
    unsigned misses = 0;
    for (unsigned i = 0; i < COUNT_OF(operands); i++)
        if (operands[i] && operands[i] < REG_F0)
            misses += count_use(&translator->registers, operands[i], weight);
    if (!step->insn.access)
        return misses;
    // Several accesses often share one check, so its values count for less.
    unsigned first = window_values(translator->guest, window_for(translator->guest, step));
    for (unsigned i = 0; first && i < EXTENT_VALUES; i++)
        misses += count_use(&translator->registers, first + i, weight / 2);
    return misses;
}

unsigned registers_weigh(Translator *translator) {
    const Trace *trace = &translator->trace;
    bool loops = trace_loops(trace);
    unsigned misses = 0;
    for (unsigned value = 0; value < VALUE_COUNT; value++)
        translator->registers.weight[value] -= translator->registers.weight[value] / 32;
    for (unsigned i = 0; i < trace->count; i++)
        misses += weigh_step(translator, &trace->steps[i].step, loops ? 64 : 16);
    return misses;
}

bool registers_are_all_taken(const Registers *registers) {
    return memchr(registers->host, hosts[COUNT_OF(hosts) - 1], VALUE_COUNT) != NULL;
}

// 0 if every value that is used has a register.
static unsigned heaviest_unmapped(const Registers *registers) {
    unsigned heaviest = 0;
    for (unsigned value = 1; value < VALUE_COUNT; value++)
        if (!registers->host[value] && registers->weight[value] > registers->weight[heaviest])
            heaviest = value;
    return heaviest;
}

void registers_assign(Registers *registers) {
    memset(registers->host, 0, sizeof registers->host);
    registers->unused = ALWAYS_POINTERS;
    for (unsigned i = 0; i < COUNT_OF(hosts); i++) {
        unsigned value = heaviest_unmapped(registers);
        if (value)
            registers->host[value] = hosts[i];
        else
            registers->unused |= 1u << hosts[i] & ~(uint32_t)(C_REGISTERS | CALLEE_SAVED);
    }
}

static uint32_t mapped_hosts(const Registers *registers) {
    uint32_t mask = 0;
    for (unsigned value = 0; value < VALUE_COUNT; value++)
        mask |= 1u << registers->host[value];
    return mask & ~1u;
}

static void emit_move(Translator *translator, Op op, unsigned host, unsigned base, int32_t offset) {
    emit(translator, op, host, base, host, offset);
}

// Loads or stores the values in some host registers. An extent's values never change here.
static void move_values(Translator *translator, Op op, uint32_t mask) {
    for (unsigned value = 1; value < (op == OP_SW ? FIRST_EXTENT_VALUE : VALUE_COUNT); value++) {
        unsigned host = translator->registers.host[value];
        if (host && has_bit(mask, host))
            emit_move(translator, op, host, STATE, home_of(value));
    }
}

static void move_c_registers(Translator *translator, Op op) {
    uint32_t mask = mapped_hosts(&translator->registers) & C_REGISTERS;
    if (mask)
        emit_constant(translator, TEMP1, address_of(translator->c_registers));
    for (unsigned host = REG_SP; host <= REG_TP; host++)
        if (has_bit(mask, host))
            emit_move(translator, op, host, TEMP1, 4 * (int32_t)(host - REG_SP));
}

static void move_frame(Translator *translator, Op op) {
    uint32_t mask = (mapped_hosts(&translator->registers) & CALLEE_SAVED) | 1 << STATE | 1 << FUEL |
                    1 << REG_RA;
    for (unsigned host = 1; host < 32; host++)
        if (has_bit(mask, host))
            emit_move(translator, op, host, REG_SP, 4 * (int32_t)host);
}

static void emit_enter(Translator *translator) {
    emit(translator, OP_ADDI, REG_SP, REG_SP, 0, -FRAME_BYTES);
    move_frame(translator, OP_SW);
    move_c_registers(translator, OP_SW);
    emit_constant(translator, STATE, address_of(translator->guest));
    emit(translator, OP_ADDI, FUEL, REG_A0, 0, 0);
    move_values(translator, OP_LW, UINT32_MAX);
    emit(translator, OP_JALR, 0, REG_A1, 0, 0);
}

// An Exit calls this with its return address in a1.
static void emit_leave(Translator *translator) {
    move_values(translator, OP_SW, UINT32_MAX);
    emit(translator, OP_ADDI, REG_A0, FUEL, 0, 0);
    move_c_registers(translator, OP_LW);
    move_frame(translator, OP_LW);
    emit(translator, OP_ADDI, REG_SP, REG_SP, 0, FRAME_BYTES);
    emit(translator, OP_JALR, 0, REG_RA, 0, 0);
}

void emit_gates(Translator *translator) {
    translator->enter = (Gate *)(uintptr_t)translator->cursor;
    emit_enter(translator);
    translator->leave = translator->cursor;
    emit_leave(translator);
}

void emit_park(Translator *translator) {
    if (translator->facts.parked)
        return;
    move_values(translator, OP_SW, ~(uint32_t)CALLEE_SAVED);
    move_c_registers(translator, OP_LW);
    translator->facts.parked = true;
}

void emit_unpark(Translator *translator) {
    if (translator->facts.parked)
        move_values(translator, OP_LW, ~(uint32_t)CALLEE_SAVED);
    translator->facts.parked = false;
}
