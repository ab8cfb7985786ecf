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

// A guest that has come to need more than CROWDED_FROM host registers will probably want them all.
enum { CROWDED_FROM = 15, CONSTANTS_IN_CROWD = 6 };

_Static_assert(!BOARD_HAS_TRANSLATOR || offsetof(Guest, decoded) < 2048,
               "a load reaches all of it from STATE");

int32_t home_of(unsigned value) {
    if (value == VALUE_CALLS_TOP)
        return offsetof(Guest, calls.top);
    return (int32_t)(offsetof(Guest, x) + value * sizeof(uint32_t));
}

unsigned host_of(const Translator *translator, unsigned value) {
    unsigned host = translator->registers.host[value];
    return translator->facts.parked && !has_bit(CALLEE_SAVED, host) ? 0 : host;
}

uint32_t window_constant(Window window, unsigned which) {
    if (which >= WINDOW_LIMIT)
        return window.size > WINDOW_MARGIN ? (window.size - WINDOW_MARGIN) >> (which - WINDOW_LIMIT)
                                           : 0;
    return which == WINDOW_LOW ? window.low : address_of(window.bytes);
}

static unsigned first_value(unsigned window) {
    return FIRST_WINDOW_VALUE + window * WINDOW_VALUES;
}

// The first of a window's values, or 0 if it has none.
static unsigned find_window(const Registers *registers, Window window) {
    for (unsigned i = 0; i < MOST_WINDOWS; i++)
        if (registers->windows[i].bytes == window.bytes &&
            registers->windows[i].size == window.size && registers->windows[i].low == window.low)
            return first_value(i);
    return 0;
}

unsigned window_host(const Translator *translator, Window window, unsigned which) {
    unsigned first = find_window(&translator->registers, window);
    return first ? host_of(translator, first + which) : 0;
}

// The same as find_window, but it may take the values of the least used window, unless existing
// code relies on them.
static unsigned admit_window(Registers *registers, Window window, bool store) {
    static const uint8_t unmapped[WINDOW_VALUES];
    unsigned first = find_window(registers, window), lightest = 0;
    if (first)
        return first;
    for (unsigned i = 1; i < MOST_WINDOWS; i++)
        if (registers->weight[first_value(i)] < registers->weight[first_value(lightest)])
            lightest = i;
    first = first_value(lightest);
    if (memcmp(&registers->host[first], unmapped, sizeof unmapped) != 0)
        return 0;
    memset(&registers->weight[first], 0, WINDOW_VALUES * sizeof *registers->weight);
    registers->windows[lightest] = window;
    registers->stored_to = (registers->stored_to & ~(1u << lightest)) | (uint32_t)store << lightest;
    return first;
}

void registers_follow_windows(Translator *translator) {
    Registers *registers = &translator->registers;
    for (unsigned i = 0; i < MOST_WINDOWS; i++) {
        Window *window = &registers->windows[i];
        if (window->size)
            *window = memory_window(translator->guest, window->low + window->size / 2,
                                    has_bit(registers->stored_to, i));
    }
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

// Several accesses often share one check, and a constant is quickly made, so these count for less.
// An address that is known to be aligned is checked against the limit in bytes.
static unsigned weigh_access(Registers *registers, const Recorded *recorded, unsigned weight) {
    const Insn *insn = &recorded->step.insn;
    unsigned first = admit_window(registers, recorded->window, is_store(insn));
    if (!first)
        return 0;
    count_use(registers, first + WINDOW_LIMIT, weight / 16);
    return count_use(registers, first + WINDOW_LOW, weight / 4) +
           count_use(registers, first + WINDOW_BYTES, weight / 4) +
           count_use(registers, first + WINDOW_LIMIT + MIN_OF(insn->access / 2, 2), weight / 4);
}

static void weigh_step(Registers *registers, const Recorded *recorded, unsigned weight,
                       Misses *misses) {
    const Insn *insn = &recorded->step.insn;
    misses->registers +=
        count_operand(registers, insn->rd, weight) + count_operand(registers, insn->rs1, weight) +
        count_operand(registers, insn->rs2, weight) + count_operand(registers, insn->rs3, weight);
    if (insn->access && recorded->treatment <= AS_PAINT)
        misses->constants += weigh_access(registers, recorded, weight);
}

// Older traces count for ever less.
Misses registers_weigh(Translator *translator) {
    const Trace *trace = &translator->trace;
    Misses misses = {0};
    unsigned weight = trace_loops(trace) ? 64 : 16;
    for (unsigned value = 0; translator->head_count % 8 == 0 && value < VALUE_COUNT; value++)
        translator->registers.weight[value] -= translator->registers.weight[value] / 5;
    for (unsigned i = 0; i < trace->count; i++)
        weigh_step(&translator->registers, &trace->steps[i], weight, &misses);
    return misses;
}

bool registers_are_all_taken(const Registers *registers) {
    return has_bit(registers->mapped, hosts[COUNT_OF(hosts) - 1]);
}

// Of the values below `end`. 0 if every one that is used has a register.
static unsigned heaviest_unmapped(const Registers *registers, unsigned end) {
    unsigned heaviest = 0;
    for (unsigned value = 1; value < end; value++)
        if (!registers->host[value] && registers->weight[value] > registers->weight[heaviest])
            heaviest = value;
    return heaviest;
}

// Mapping only what is used keeps the gates short. But each new mapping throws the code away, so a
// large program gets all that it may come to want at once.
static void expect_every_register(Registers *registers) {
    for (unsigned number = 1; number < 32; number++)
        if (number != REG_TP)
            count_use(registers, number, number >= REG_S0 && number <= REG_A7 ? 2 : 1);
    if (registers->wanted_floats)
        registers->wanted_floats = UINT32_MAX;
}

void registers_assign(Translator *translator) {
    Registers *registers = &translator->registers;
    int constants = 0;
    bool maps_many = has_bit(registers->mapped, hosts[CROWDED_FROM]);
    registers->is_crowded |=
        is_frugal(translator) || (translator->step_count > FEW_STEPS && maps_many);
    if (registers->is_crowded)
        expect_every_register(registers);
    memset(registers->host, 0, sizeof registers->host);
    registers->unused = ALWAYS_POINTERS;
    registers->mapped = 0;
    registers->floats = registers->wanted_floats;
    for (unsigned i = 0; i < COUNT_OF(hosts); i++) {
        bool takes_constants = !registers->is_crowded || constants < CONSTANTS_IN_CROWD;
        unsigned value = heaviest_unmapped(registers, takes_constants ? VALUE_COUNT : 32);
        if (i == 0 && translator->guest->calls.top) // follow.c has no temporary to spare for it
            value = VALUE_CALLS_TOP;
        constants += value >= FIRST_WINDOW_VALUE;
        if (value) {
            registers->host[value] = hosts[i];
            registers->mapped |= 1u << hosts[i];
        } else {
            registers->unused |= 1u << hosts[i] & ~(uint32_t)(C_REGISTERS | CALLEE_SAVED);
        }
    }
}

static void load_values(Translator *translator, uint32_t hosts_mask) {
    for (unsigned value = 1; value < VALUE_COUNT; value++) {
        unsigned host = translator->registers.host[value], index = value - FIRST_WINDOW_VALUE;
        if (!host || !has_bit(hosts_mask, host))
            continue;
        if (value < FIRST_WINDOW_VALUE)
            emit(translator, OP_LW, host, STATE, 0, home_of(value));
        else
            emit_constant(translator, host,
                          window_constant(translator->registers.windows[index / WINDOW_VALUES],
                                          index % WINDOW_VALUES));
    }
}

// A window's values never change, so they need no storing.
static void store_values(Translator *translator, uint32_t hosts_mask, uint32_t skipped) {
    for (unsigned value = 1; value < FIRST_WINDOW_VALUE; value++) {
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

// The entering gate has the trace's address in a1, and the leaving gate that of an exit's pc.
void emit_gates(Translator *translator) {
    translator->facts.parked = false;
    translator->enter = translator->destination;
    emit_load_floats(translator);
    emit_load_values(translator);
    emit(translator, OP_JALR, 0, REG_A1, 0, 0);

    translator->leave = translator->enter + (translator->cursor - draft_start(translator));
    emit(translator, OP_ORI, REG_A1, REG_A1, 0, 1);
    emit_store_floats(translator);
    emit_store_values(translator);
    emit(translator, OP_LW, TEMP1, STATE, 0, offsetof(Guest, native.resume));
    emit(translator, OP_JALR, 0, TEMP1, 0, 0);
}
