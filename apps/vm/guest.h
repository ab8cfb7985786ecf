// A guest: one running program. All of it lives in its arena. The code that runs it uses no global
// variable, because it runs in the sandbox, which cannot reach them.
#pragma once

#include "apps/isa/isa.h"
#include "apps/program/program.h"
#include "apps/vm/csr.h"
#include "apps/vm/extent.h"

typedef enum __attribute__((packed)) {
    STOP_NONE,
    // The guest can go on.
    STOP_SLICE,    // `preempt` was set
    STOP_STEPS,    // `instructions` reached `stop_at`
    STOP_INPUT,    // a read has nothing yet; the instruction runs again
    STOP_SLEEP,    // resume when the machine timer reaches `wake_at_us`, or, if
                   // `wake_on_input`, a key comes
    STOP_OBSERVER, // an observer, a breakpoint or Calls.stop_depth asked for it
    STOP_EBREAK,   // counted; pc is past it
    STOP_PROCESS,  // a process service: the ecall is counted, and the scheduler sets its result
    // It cannot.
    STOP_EXIT,
    STOP_FAULT, // pc is at the instruction, which had no effect
} Stop;

// mcause values, then faults that are ours alone.
typedef enum {
    CAUSE_FETCH_MISALIGNED = 0,
    CAUSE_FETCH_ACCESS = 1,
    CAUSE_ILLEGAL = 2,
    CAUSE_BREAKPOINT = 3,
    CAUSE_LOAD_MISALIGNED = 4,
    CAUSE_LOAD_ACCESS = 5,
    CAUSE_STORE_MISALIGNED = 6,
    CAUSE_STORE_ACCESS = 7,
    CAUSE_ECALL_U = 8,
    CAUSE_ECALL_M = 11,
    CAUSE_SERVICE = 24,   // a service refused; see `detail`
    CAUSE_NO_MEMORY = 25, // the arena is full; no handler sees this
    CAUSE_ENDLESS = 26,   // an instruction leads to itself for ever, and was not meant as the end
} Cause;

typedef struct Fault {
    Cause cause;
    uint32_t value;     // the address, the instruction word or the service number
    const char *detail; // a constant sentence, or NULL
} Fault;

typedef enum { ENGINE_TRANSLATE, ENGINE_INTERPRET } Engine;

// What a global main finds in ra. Reaching it exits with a0.
#define GUEST_RETURN_ADDRESS 0xfffffff0u

// What an engine has worked out from the guest's code. Its buffer is spare: the arena takes it away
// when the guest needs the RAM.
typedef struct Cache {
    Buffer buffer;
    uint32_t stamp; // memory_stamp when it was last emptied
} Cache;

typedef struct Guest Guest;

// One instruction, as observers see it.
typedef struct Step {
    Insn insn;
    uint32_t pc;
    uint32_t
        address; // x[rs1] + imm before it ran: that of its load or store, if insn.access is not 0
    uint32_t operand; // x[rs2] before it ran
} Step;

// Sees every instruction: for debugging, checks and timing models. Hooks may be NULL. They run in
// the sandbox, so an observer lives in the arena and prints nothing.
typedef struct Observer {
    // False stops before the instruction; the hook is asked again on resuming.
    bool (*before)(struct Observer *self, Guest *guest, const Step *step);
    // Only if the instruction completed; guest->pc is the next one. False stops.
    bool (*after)(struct Observer *self, Guest *guest, const Step *step);
    // Before guest_write changes memory for a service. Stores are seen through `before`.
    void (*write)(struct Observer *self, Guest *guest, uint32_t address, uint32_t size);
    // Before an exception or interrupt enters the guest's own handler.
    void (*trap)(struct Observer *self, Guest *guest);
    struct Observer *next;
    // A quicker way to run when this is the only observer: see observe.h.
    void (*run)(struct Observer *self, Guest *guest, uint32_t fuel);
} Observer;

// Addresses at which a guest that has no observer is looked at. The rest runs at full speed.
typedef struct Breaks {
    // Called before the instruction, with registers, pc and count up to date. False stops with
    // STOP_OBSERVER. It may be asked more than once at one count, and is asked again on resuming.
    bool (*reached)(struct Breaks *self, Guest *guest);
    const uint32_t *addresses;
    uint32_t count;
} Breaks;

// The calls that have not returned: see calls.h.
struct CallStack {
    struct Call *top;         // the next free place; NULL while calls are not followed
    struct Call *first, *end; // of the storage
    int32_t forgotten;        // calls outside `first`; below zero after returns from unseen calls
    int32_t stop_depth;       // a return to this depth or less stops with STOP_OBSERVER
    bool partial;             // the program's start was not seen
};

// What generated code shares with the C code that entered it. See translate/gates.h.
typedef struct Native {
    uint32_t sp, gp, tp, resume; // C's registers, and where it goes on
    uint32_t count_at_no_fuel;   // the low word of guest->instructions when the fuel reaches 0
    uint32_t called_size;        // of the instruction that generated code has called C for
    uint32_t fuel, left;         // that the run loop gave last, and at the start of a recording
} Native;

// Loads from devices that said they would read the same for a while. See device_expect_same.
typedef struct Polls {
    struct Poll {
        uint32_t address, value;
        uint32_t read_at; // the low word of guest->instructions
        uint32_t size;
    } each[LIMIT_POLLED_REGISTERS];
    uint8_t valid; // bit n: each[n] is
    bool stays;
} Polls;

struct Guest {
    uint32_t x[32];
    uint32_t pc;
    uint64_t f[32]; // singles are NaN-boxed
    uint64_t instructions;
    uint64_t stop_at;
    uint64_t stall_cycles; // the cycle counter is instructions + this, kept by a timing model
    uint64_t wake_at_us;
    union {
        struct {
            Stop stop;
            volatile bool preempt; // set from outside: the time slice is over
            bool resync;           // set by a CSR write or a device: call trap_poll before going on
            bool pausing;          // stop with STOP_OBSERVER once this instruction is complete
        };
        volatile uint32_t attention; // not 0 if any of the four is set
    };
    bool update_owed; // see devices_changed
    bool wake_on_input;
    bool muted;    // output is dropped and sleeps are skipped, while history replays
    bool smc;      // text may be written; fixed by guest_create
    Engine engine; // a wish: the interpreter runs where the translator cannot
    Fault fault;
    int32_t exit_code;
    bool ran_off_end; // STOP_EXIT without an exit call
    Csrs csr;
    struct Services *services;
    struct Devices *devices; // NULL until one is used
    Observer *observers;
    struct Journal *journal; // or NULL; see journal.h
    // Call guest_forget_code after changing any of these three, but for pushing and popping calls.
    Breaks *breaks;          // or NULL
    struct Tallies *tallies; // or NULL; see tallies.h
    struct CallStack calls;
    Arena *arena;
    const Program *program;
    // The rest is the engines' own.
    Memory memory;
    Cache steps, blocks, traces;
    Native native;
    Polls polls;
    uint32_t waits; // events that have passed in the present wfi
    Readings readings;
    uint32_t discard;            // stands for x0 as a destination
    uint32_t decoded_mode;       // the CSR state that those caches were filled under
    uint32_t jump_from, jump_to; // the last jalr that was stepped, to blame for a wild jump
    uint32_t *generated;         // the translator's code, see guest_discard
    uint32_t generated_words;
    Insn decoded[LIMIT_RECENT_DECODES]; // the latest, by a hash of their words
};

static inline bool guest_has_ended(const Guest *guest) {
    return guest->stop == STOP_EXIT || guest->stop == STOP_FAULT;
}

// Whether a STOP_FAULT is an endless loop, which counts as reaching the step limit.
static inline bool guest_is_stuck(const Guest *guest) {
    return guest->stop == STOP_FAULT && guest->fault.cause == CAUSE_ENDLESS;
}

// Empties the engines' caches, which have breakpoints, calls and tallies built in.
static inline void guest_forget_code(Guest *guest) {
    guest->memory.changes++;
}

// The guest has used the outside world, in a way that a replay could not repeat. If it runs with
// breaks it pauses, so that the debugger can start to record.
static inline void guest_note_outside(Guest *guest) {
    guest->csr.outside_calls++;
    if (guest->breaks && !guest->observers)
        guest->pausing = true;
}

// A guest at its program's entry, in the program's arena. NULL if that is full.
Guest *guest_create(const Program *program, bool smc);

// A copy of a guest and its memory, text included, in another arena, without observers or devices.
Guest *guest_fork(const Guest *parent, Arena *arena);

// Call before a guest's memory is released. QEMU is slow to write to a page that once held code
// until all of that code has been overwritten.
void guest_discard(Guest *guest);

// The sandbox's entry: runs until guest->stop is set. Output has been flushed by then. A stop that
// the guest can go on from is cleared first; STOP_SLICE clears `preempt`.
void guest_run(void *guest);

// Executes one word as if it stood at pc, then moves on only if it jumped. Not counted. For `do`.
// A fault sets STOP_FAULT, and is not offered to the guest's handler.
void guest_execute(Guest *guest, uint32_t word);

static inline Step guest_step_at_pc(const Guest *guest, const Insn *insn) {
    return (Step){*insn, guest->pc, guest->x[insn->rs1 % 32] + (uint32_t)insn->imm,
                  guest->x[insn->rs2 % 32]};
}

void guest_observe(Guest *guest, Observer *observer);
void guest_unobserve(Guest *guest, Observer *observer);

// Records an exception and returns false. The instruction must have had no effect; the run loop
// offers the exception to the guest's handler, and otherwise stops with STOP_FAULT.
bool guest_raise(Guest *guest, Cause cause, uint32_t value, const char *detail);

// Memory as a service sees it: any alignment, no devices. False after guest_raise. `bytes` must not
// lie in a Buffer, since memory may grow.
bool guest_read(Guest *guest, uint32_t address, void *bytes, size_t size);
bool guest_write(Guest *guest, uint32_t address, const void *bytes, size_t size);

// Memory as the debugger sees it: no fault, no observer. guest_peek never allocates; guest_poke
// also writes text. False if unmapped or out of memory.
bool guest_peek(const Guest *guest, uint32_t address, void *bytes, size_t size);
bool guest_poke(Guest *guest, uint32_t address, const void *bytes, size_t size);

// The same for an instruction. OP_ILLEGAL where there is no memory.
Insn guest_instruction_at(const Guest *guest, uint32_t address);

// The cause of guest->fault in words, with the address and its nearest label or segment. Returns
// a line of advice, or NULL.
const char *guest_explain_fault(const Guest *guest, char *text, size_t size);

// For a guest that was stopped from outside: why it may never have ended by itself, or NULL.
const char *guest_advise_on_loop(const Guest *guest);

// The instruction to show for a fault: pc, or the jump that led there if pc holds no code.
uint32_t guest_fault_pc(const Guest *guest);
