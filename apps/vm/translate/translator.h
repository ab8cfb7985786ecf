// The translator's parts. It records the path that the guest takes from a hot instruction, and
// re-emits that trace as native code with guards. Whatever a guard rejects is left to the
// interpreter, so generated code never faults.
#pragma once

#include "apps/vm/engine.h"

enum { LONGEST_TRACE = 64, FRUGAL_FROM = 1000, ZONES = BY_RAM(1, 1, 256) };

// Host registers with a fixed job. The rest hold values, or pointers into guest memory.
enum { STATE = REG_S0, FUEL = REG_S1, TEMP0 = REG_T0, TEMP1 = REG_RA };

// What may be kept in a host register: x0 to x31, then these three for each extent.
enum { EXTENT_BASE, EXTENT_SIZE, EXTENT_BYTES, EXTENT_VALUES };
enum { FIRST_EXTENT_VALUE = 32, VALUE_COUNT = FIRST_EXTENT_VALUE + LIMIT_EXTENTS * EXTENT_VALUES };

// One mapping serves all traces, so that they can jump straight into each other.
typedef struct Registers {
    uint8_t host[VALUE_COUNT]; // 0 for a value that stays in the Guest
    uint16_t weight[VALUE_COUNT];
    uint32_t unused; // bit n: host register n is free to be a pointer
} Registers;

// The way out of a trace, as it lies in the code. Its first three words are instructions.
typedef struct Exit {
    uint32_t link[2]; // on to another trace if fuel is left; nops until there is one
    uint32_t leave;
    uint32_t pc;
    uint32_t variant;
} Exit;

// When a trace's first guard fails, the trace for its pc is no use: it is this one. The exit gets a
// variant of its own instead, and after so many of those the instruction is stepped. An exit
// in front of an instruction that is never translated says so too.
enum { VARIANT_STEP = 6, VARIANT_ECALL };

typedef struct Recorded {
    Step step;
    uint32_t result;
    uint8_t pointer; // the host register that its address has been checked into, or 0
} Recorded;

typedef struct Trace {
    Recorded steps[LONGEST_TRACE + 1]; // one more, for the pc that follows
    unsigned count, variant;
    unsigned exit_variant; // of the exit after the last step
} Trace;

// Generated code probes this table too: linearly, from slot pc / 2, until it finds key 0.
typedef struct Head {
    uint32_t key; // pc | 1
    uint32_t *code;
} Head;

// What is known of the instructions whose pc has one slot.
typedef struct Spot {
    uint8_t heat : 7;    // how often a block started here in the interpreter
    uint8_t covered : 1; // by some trace
} Spot;

// A branch that is waiting for its exit to be placed.
typedef struct Guard {
    uint32_t *branch;
    uint32_t pc;
    uint8_t completed, variant;
} Guard;

// What the emitter knows part-way through a trace. A mask has a bit for each guest register.
typedef struct Facts {
    uint32_t known;   // its value is constant[n]
    uint32_t pending; // and has not been put in the register yet
    uint32_t aligned; // its low two bits are as they were when recorded
    uint32_t constant[32];
    uint32_t anchor[32]; // the guest address, as recorded, that a host pointer stands for
    bool parked;         // after a call: values are in the Guest, not in registers that C may use
    unsigned guard_count;
    Guard guards[LONGEST_TRACE];
} Facts;

// Runs from `code` while the fuel is not negative. The low word of the result is the fuel that is
// left, and the high word is the address of the Exit's pc.
typedef uint64_t Gate(int32_t fuel, const uint32_t *code);

typedef struct Translator {
    struct Translator *self; // where it was before the arena moved it
    Guest *guest;
    Registers registers;
    uint64_t paid_until; // see has_credit
    uint32_t narrowings;
    unsigned remaps;
    uint32_t c_registers[3]; // sp, gp and tp, while generated code runs
    Gate *enter;
    uint32_t *leave;
    uint32_t *start, *unused, *end; // of the code
    uint32_t *zones[ZONES];
    uint32_t *cursor; // where the emitter writes
    Head *heads;
    Spot *spots;
    uint32_t slot_bits, head_count;
    uint32_t step_count; // in all the traces
    Trace trace;
    Facts facts;
} Translator;

static inline uint32_t slot_of(const Translator *translator, uint32_t pc) {
    return pc / 2 & ((1u << translator->slot_bits) - 1);
}

static inline Spot *spot_for(const Translator *translator, uint32_t pc) {
    return &translator->spots[slot_of(translator, pc)];
}

// While there is little code, traces overlap freely so that each is long. Beyond that, making and
// finding so much code costs more than it gains.
static inline bool is_frugal(const Translator *translator) {
    return translator->step_count > FRUGAL_FROM;
}

static inline Head *head_for(const Translator *translator, uint32_t pc) {
    Head *head = &translator->heads[slot_of(translator, pc)];
    while (head->key && head->key != (pc | 1))
        head++;
    return head;
}

static inline bool trace_loops(const Trace *trace) {
    return trace->steps[trace->count].step.pc == trace->steps[0].step.pc;
}

static inline uint32_t address_of(const void *pointer) {
    return (uint32_t)(uintptr_t)pointer;
}

static inline bool has_bit(uint32_t mask, unsigned bit) {
    return mask >> bit & 1;
}

// code.c

// Empties the cache, after making it if need be. NULL without RAM to spare.
Translator *code_refresh(Guest *guest);

// Compiles the recorded trace, and links the exit that led to it, if any.
void code_install(Translator *translator, Exit *from);
void code_link(Exit *from, const Head *to);

// record.c

// Steps the guest along a trace. Answers as step_once does; the trace may be empty.
bool record_trace(Translator *translator, unsigned variant);

// registers.c

// Adds the trace's uses to the weights. Returns how many of them find no host register.
unsigned registers_weigh(Translator *translator);
bool registers_are_all_taken(const Registers *registers);

// Maps the heaviest values. Code emitted before this is useless after it.
void registers_assign(Registers *registers);
void emit_gates(Translator *translator);

// Moves values out of the registers that C may use, and back.
void emit_park(Translator *translator);
void emit_unpark(Translator *translator);

// The host register that holds a value now, or 0; and where the Guest has it.
unsigned host_of(const Translator *translator, unsigned value);
int32_t home_of(unsigned value);

// emit.c

void emit(Translator *translator, Op op, unsigned rd, unsigned rs1, unsigned rs2, int32_t imm);
void emit_constant(Translator *translator, unsigned host, uint32_t constant);

// Puts all but the low 12 bits of a constant in a register, and returns what is to be added.
int32_t emit_upper(Translator *translator, unsigned host, uint32_t constant);

// The host register to read a value from, which may be `temporary`.
unsigned emit_source(Translator *translator, unsigned value, unsigned temporary);

// The host register to compute a guest register in, which may be TEMP0; then call emit_result.
unsigned destination(const Translator *translator, unsigned rd);
void emit_result(Translator *translator, unsigned rd);
void set_constant(Translator *translator, unsigned rd, uint32_t constant);

// Puts a guest register in the Guest, for C to read.
void emit_spill(Translator *translator, unsigned number);

// Puts everything where other traces expect it. It comes before any guard, and uses TEMP0.
void emit_settle(Translator *translator);

// exits.c

// A branch that leaves the trace for `pc`, with so many instructions completed.
void emit_guard(Translator *translator, Op branch, unsigned rs1, unsigned rs2, uint32_t pc,
                unsigned completed);

// The same, to try step `index` some other way.
void emit_retry_guard(Translator *translator, Op branch, unsigned rs1, unsigned rs2,
                      unsigned index);

// The trace's own end, then the exits of its guards.
void emit_exits(Translator *translator, unsigned completed);
void exit_link(Exit *exit, const uint32_t *code);

// accesses.c

// The window that lets generated code make this access. Empty if there is none.
Window window_for(const Guest *guest, const Step *step);

// The first of the three values that describe the window, or 0 if it is not a whole extent.
unsigned window_values(const Guest *guest, Window window);
void emit_access(Translator *translator, unsigned index);

// compile.c

// No trace is longer than TRACE_WORDS, so that a branch reaches across it. RESERVE_WORDS is the
// most that one more step, settling after it, the last exit and a lookup can come to.
enum { TRACE_WORDS = 1024, RESERVE_WORDS = 240, USUAL_STEP_WORDS = 6 };

// Emits as much of the recorded trace as fits in so many words at the cursor.
void compile_trace(Translator *translator, unsigned words);
