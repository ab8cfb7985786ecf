// Which host register holds which value, and the code that moves them between there and the Guest.
#include "apps/vm/translate/emit.h"

#include "kernel/lib/bytes.h"

#include <string.h>

// In the order that they are handed out: those that survive a call first, and C's own last.
static const uint8_t hosts[] = {18, 19, 20, 21, 22, 23, 24, 25, 26, 27,     12,     13,    14,
                                15, 16, 17, 6,  7,  28, 29, 30, 31, REG_TP, REG_GP, REG_SP};

enum {
    C_REGISTERS = 1 << REG_SP | 1 << REG_GP | 1 << REG_TP,
    CALLEE_SAVED = 0x3ff << 18 | 1 << STATE | 1 << FUEL,
    ALWAYS_POINTERS = 1 << REG_A0 | 1 << REG_A1,
    CSR_FFLAGS = 0x001,
    CSR_FCSR = 0x003,
};

_Static_assert(!BOARD_HAS_TRANSLATOR || offsetof(Guest, decoded) < 2048,
               "a load reaches all of it from STATE");

int32_t home_of(unsigned value) {
    static const uint8_t fields[EXTENT_VALUES] = {
        [EXTENT_BASE] = offsetof(Extent, base),
        [EXTENT_SIZE] = offsetof(Extent, bytes.size),
        [EXTENT_BYTES] = offsetof(Extent, bytes.bytes),
    };
    if (value < VALUE_CALLS_TOP)
        return (int32_t)(offsetof(Guest, x) + value * sizeof(uint32_t));
    if (value == VALUE_CALLS_TOP)
        return offsetof(Guest, calls.top);
    value -= FIRST_EXTENT_VALUE;
    return (int32_t)(offsetof(Guest, memory.extents) + value / EXTENT_VALUES * sizeof(Extent) +
                     fields[value % EXTENT_VALUES]);
}

unsigned host_of(const Translator *translator, unsigned value) {
    unsigned host = translator->registers.host[value];
    return translator->facts.parked && !has_bit(CALLEE_SAVED, host) ? 0 : host;
}

unsigned window_values(const Guest *guest, Window window) {
    for (unsigned i = 0; i < guest->memory.count; i++) {
        const Buffer *bytes = &guest->memory.extents[i].bytes;
        if (bytes->bytes == window.bytes && bytes->size == window.size)
            return FIRST_EXTENT_VALUE + i * EXTENT_VALUES;
    }
    return 0;
}

// These two give how many of the uses find no host register.
static unsigned count_use(Registers *registers, unsigned value, unsigned weight) {
    registers->weight[value] = (uint16_t)MIN_OF(registers->weight[value] + weight, 0xffffu);
    return !registers->host[value];
}

static inline unsigned count_operand(Registers *registers, unsigned number, unsigned weight) {
    if (number < REG_F0)
        return number ? count_use(registers, number, weight) : 0;
    registers->wanted_floats |= (uint32_t)BOARD_HAS_FPU << (number - REG_F0);
    return 0;
}

static unsigned weigh_step(Translator *translator, const Recorded *recorded, unsigned weight) {
    Registers *registers = &translator->registers;
    const Insn *insn = &recorded->step.insn;
    unsigned misses =
        count_operand(registers, insn->rd, weight) + count_operand(registers, insn->rs1, weight) +
        count_operand(registers, insn->rs2, weight) + count_operand(registers, insn->rs3, weight);
    if (!insn->access || recorded->treatment > AS_PAINT)
        return misses;
    // Several accesses often share one check, so its values count for less.
    unsigned first = window_values(translator->guest, recorded->window);
    for (unsigned i = 0; first && i < EXTENT_VALUES; i++)
        misses += count_use(registers, first + i, weight / 2);
    return misses;
}

static unsigned values_in_use(const Translator *translator) {
    return FIRST_EXTENT_VALUE + translator->guest->memory.count * EXTENT_VALUES;
}

// Older traces count for ever less.
unsigned registers_weigh(Translator *translator) {
    const Trace *trace = &translator->trace;
    unsigned misses = 0, weight = trace_loops(trace) ? 64 : 16;
    for (unsigned value = 0; translator->head_count % 8 == 0 && value < values_in_use(translator);
         value++)
        translator->registers.weight[value] -= translator->registers.weight[value] / 5;
    for (unsigned i = 0; i < trace->count; i++)
        misses += weigh_step(translator, &trace->steps[i], weight);
    return misses;
}

bool registers_are_all_taken(const Registers *registers) {
    return has_bit(registers->mapped, hosts[COUNT_OF(hosts) - 1]);
}

// 0 if every value that is used has a register.
static unsigned heaviest_unmapped(const Translator *translator) {
    const Registers *registers = &translator->registers;
    unsigned heaviest = 0;
    for (unsigned value = 1; value < values_in_use(translator); value++)
        if (!registers->host[value] && registers->weight[value] > registers->weight[heaviest])
            heaviest = value;
    return heaviest;
}

// Mapping only what is used keeps the gates short. But each new mapping throws the code away, so a
// large program gets all that it may come to want at once.
static void expect_every_register(Registers *registers) {
    for (unsigned number = 1; number < 32; number++)
        count_use(registers, number, number >= REG_S0 && number <= REG_A7 ? 2 : 1);
    if (registers->wanted_floats)
        registers->wanted_floats = UINT32_MAX;
}

void registers_assign(Translator *translator) {
    Registers *registers = &translator->registers;
    if (is_frugal(translator))
        expect_every_register(registers);
    memset(registers->host, 0, sizeof registers->host);
    registers->unused = ALWAYS_POINTERS;
    registers->mapped = 0;
    registers->floats = registers->wanted_floats;
    for (unsigned i = 0; i < COUNT_OF(hosts); i++) {
        // follow.c has no temporary to spare for the top of the call stack.
        unsigned value = i == 0 && translator->guest->calls.top ? VALUE_CALLS_TOP
                                                                : heaviest_unmapped(translator);
        if (value) {
            registers->host[value] = hosts[i];
            registers->mapped |= 1u << hosts[i];
        } else {
            registers->unused |= 1u << hosts[i] & ~(uint32_t)(C_REGISTERS | CALLEE_SAVED);
        }
    }
}

static void load_values(Translator *translator, uint32_t hosts_mask) {
    for (unsigned value = 1; value < values_in_use(translator); value++) {
        unsigned host = translator->registers.host[value];
        if (host && has_bit(hosts_mask, host))
            emit(translator, OP_LW, host, STATE, 0, home_of(value));
    }
}

// An extent's values never change in generated code, so they need no storing.
static void store_values(Translator *translator, uint32_t hosts_mask, uint32_t skipped) {
    for (unsigned value = 1; value < FIRST_EXTENT_VALUE; value++) {
        unsigned host = translator->registers.host[value];
        if (host && has_bit(hosts_mask, host) &&
            (value == VALUE_CALLS_TOP || !has_bit(skipped, value)))
            emit(translator, OP_SW, 0, STATE, host, home_of(value));
    }
    for (unsigned host = REG_SP; host <= REG_TP; host++)
        if (has_bit(translator->registers.mapped, host))
            emit(translator, OP_LW, host, STATE, 0,
                 (int32_t)(offsetof(Guest, native.sp) + 4 * (host - REG_SP)));
}

void emit_load_values(Translator *translator) {
    load_values(translator, UINT32_MAX);
}

void emit_store_values(Translator *translator) {
    store_values(translator, UINT32_MAX, 0);
}

static void move_floats(Translator *translator, Op op) {
    for (unsigned number = 0; number < 32; number++)
        if (has_bit(translator->registers.floats, number))
            emit(translator, op, number, STATE, number, (int32_t)(offsetof(Guest, f) + 8 * number));
}

// The CPU's fcsr stands for the guest's too. The firmware itself has no use for either.
void emit_load_floats(Translator *translator) {
    if (!translator->registers.floats)
        return;
    move_floats(translator, OP_FLD);
    emit(translator, OP_LBU, TEMP0, STATE, 0, offsetof(Guest, csr.frm));
    emit(translator, OP_LBU, TEMP1, STATE, 0, offsetof(Guest, csr.fflags));
    emit(translator, OP_SLLI, TEMP0, TEMP0, 0, 5);
    emit(translator, OP_OR, TEMP0, TEMP0, TEMP1, 0);
    emit(translator, OP_CSRRW, 0, TEMP0, 0, CSR_FCSR);
}

void emit_store_floats(Translator *translator) {
    if (!translator->registers.floats)
        return;
    move_floats(translator, OP_FSD);
    emit(translator, OP_CSRRS, TEMP0, 0, 0, CSR_FFLAGS);
    emit(translator, OP_SB, 0, STATE, TEMP0, offsetof(Guest, csr.fflags));
}

// A pending constant is not in its register, so there is nothing of it to store.
void emit_park(Translator *translator) {
    Facts *facts = &translator->facts;
    if (!facts->parked)
        store_values(translator, ~(uint32_t)CALLEE_SAVED, facts->stored | facts->pending);
    facts->parked = true;
}

void emit_unpark(Translator *translator) {
    if (translator->facts.parked)
        load_values(translator, ~(uint32_t)CALLEE_SAVED);
    translator->facts.parked = false;
}

// The entering gate has the trace's address in a1, and the leaving gate an Exit's.
void emit_gates(Translator *translator) {
    translator->facts.parked = false;
    translator->enter = translator->cursor;
    emit_load_floats(translator);
    emit_load_values(translator);
    emit(translator, OP_JALR, 0, REG_A1, 0, 0);

    translator->leave = translator->cursor;
    emit_store_floats(translator);
    emit_store_values(translator);
    emit(translator, OP_LW, TEMP1, STATE, 0, offsetof(Guest, native.resume));
    emit(translator, OP_JALR, 0, TEMP1, 0, 0);
}
