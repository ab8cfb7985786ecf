// The translator turns hot guest code into the board's own instructions. Guest and board are both
// RISC-V, so an instruction mostly becomes itself, with other registers.
//
// It works on traces. A trace is the path that the guest took once from a hot instruction, through
// any branches and calls, recorded while it really ran. The generated code assumes the same path,
// and checks each assumption with a guard: a branch to an exit.
//
//     guest                 generated
//     loop: lw   a0, 0(a1)    blt  FUEL, zero, exit 0
//                             sub  t0, s3, s5         s3 holds a1; s5 to s7 describe a window
//                             rori t0, t0, 2
//                             bgeu t0, s6, exit 1     a guard: is it a word of that window?
//                             sh2add t0, t0, s7
//                             lw   s2, 0(t0)
//           bnez a0, loop     beq  s2, zero, exit 2   a guard: is the branch taken again?
//                             addi FUEL, FUEL, -2
//                             bge  FUEL, zero, loop
//
// An exit returns to the dispatcher with a pc. When a trace starts at that pc, the exit is linked:
// rewritten to jump straight there. Whatever a guard rejects is run some other way, so generated
// code never faults.
//
//     translate.c  the dispatcher                   compile.c    a trace, step by step
//     record.c     chooses a trace                  accesses.c   loads and stores
//     code.c       the cache                        call_outs.c  calls from generated code to C
//     registers.c  which value is in which register follow.c     the call stack and tallies
//     gates.h      the way in and out               exits.c      guards, exits and links
//                                                   emit.c       instructions and operands
#pragma once

#include "apps/vm/engine.h"
#include "kernel/facts.h"

// In instructions. Only a trace with a loop that counts from a constant is longer than USUAL_TRACE.
enum { USUAL_TRACE = 64, LONGEST_TRACE = 160, LONGEST_SKIP = 4 };

// No trace's code is longer, so that a branch reaches across it.
enum { TRACE_WORDS = 1024 };

// While there is little code, traces overlap freely so that each is long. Beyond this many steps
// the translator is frugal: making and finding so much code would cost more than it gains.
enum { FRUGAL_FROM = LIMIT_OVERLAPPING_STEPS };

// So many steps are quickly translated again.
enum { FEW_STEPS = 300 };

// Under QEMU a jump within a page is much quicker than one to another. So each page is given to a
// zone: the traces that start close together in the guest's text.
enum { PAGED = BOARD_CODE_PAGE_BYTES > 4, ZONES = PAGED ? 1024 : 1 };

// Host registers with a fixed job: the Guest's address, the fuel, and two for passing use. The rest
// hold values, or pointers into guest memory.
enum { STATE = REG_S0, FUEL = REG_S1, TEMP0 = REG_T0, TEMP1 = REG_RA };

// A value is what may be kept in a host register: x0 to x31, the top of the call stack, then five
// constants for each of the windows that traces use most. A window's limits are its size less
// WINDOW_MARGIN, in bytes, halves and words.
enum { WINDOW_LOW, WINDOW_BYTES, WINDOW_LIMIT, WINDOW_VALUES = WINDOW_LIMIT + 3 };
enum { MOST_WINDOWS = 8 };
enum { VALUE_CALLS_TOP = 32, FIRST_WINDOW_VALUE };
enum { VALUE_COUNT = FIRST_WINDOW_VALUE + MOST_WINDOWS * WINDOW_VALUES };

// One mapping serves all traces, so that they can jump straight into each other.
typedef struct Registers {
    uint8_t host[VALUE_COUNT];    // 0 for a value that stays in the Guest
    uint16_t weight[VALUE_COUNT]; // how much recent traces have used it
    uint32_t mapped;              // bit n: host register n holds a value
    uint32_t unused;              // bit n: host register n is free to be a pointer
    uint32_t floats;              // bit n: the guest's fn is in the CPU's fn
    uint32_t wanted_floats;
    bool is_crowded;    // the guest uses most of its registers, so few are spared for constants
    uint32_t stored_to; // bit n: windows[n] was found for a store
    Window windows[MOST_WINDOWS];
} Registers;

// The way out of a trace. In the code it is a call of the leaving gate, followed by the pc and
// `retries` in one word, and then by the variant unless that is 0. Linking writes a jump to another
// trace over the first two of these.
typedef struct Exit {
    uint32_t *link; // the call; NULL for no exit at all
    uint32_t variant;
    bool retries; // a guard found an address or a service other than the recorded one
} Exit;

// An exit's variant is usually 0: any trace for its pc will do. But when the guard of a trace's
// first instruction fails, the trace for that pc is the very one that failed. That exit asks for
// variant 1, a second trace that only it leads to; and so on. The variants from VARIANT_STEP up say
// what the dispatcher is to do instead.
enum { VARIANT_STEP = 6, VARIANT_NO_FUEL };

// How a recorded instruction is to be compiled.
typedef enum {
    AS_NATIVE,
    AS_PAINT,     // a store to a REGION_TRANSPARENT
    AS_SKIP,      // a branch over a few instructions that only compute: both ways are in the trace
    AS_CSR_FIELD, // SHORTCUT_FIELD
    // The rest call C: see call_outs.c.
    AS_TIME,       // SHORTCUT_TIME
    AS_SERVICE,    // an ecall with a BoundService
    AS_DEVICE,     // a load or store of a device's register
    AS_ODD_ACCESS, // one of memory that no window serves
    AS_STEP,
    AS_TRAP_RETURN, // mret or uret, which ends the trace
} Treatment;

typedef struct Recorded {
    Step step;
    union {
        struct {
            uint32_t result;
            Window window; // of a load or store
        };
        struct {
            BoundService service;
            uint32_t number, writes; // the service's, and the registers that it sets
        };
        uint32_t skipped_writes; // for AS_SKIP: the registers that the skipped instructions set
        size_t field;            // for AS_CSR_FIELD
    };
    uint8_t treatment;
    uint8_t pointer; // the host register that its address has been checked into, or 0
    bool breaks;     // the guest's breaks have its address
    bool returns;    // it ended the innermost call
} Recorded;

typedef struct Trace {
    Recorded steps[LONGEST_TRACE + 1]; // one more, for the pc that follows
    unsigned count, variant;
    unsigned skippable; // instructions that its AS_SKIP branches may skip, which are no steps of it
    bool was_cut_short; // it ended only because of its length
    unsigned exit_variant; // of the exit after the last step
} Trace;

// An entry of the hash table of traces. Generated code searches it too: from slot pc / 2 upwards,
// until it finds key 0.
typedef struct Head {
    uint32_t key; // see head_key
    uint32_t *code;
} Head;

// What is known about an instruction, and any other that hashes to the same place.
typedef struct Spot {
    uint8_t heat;    // how often a block started here in the interpreter
    uint8_t covered; // equals Translator.generation if some trace has the instruction
} Spot;

enum { NOT_TAKEN = 1 }; // no pc is odd

// A guard whose exit has not been placed yet.
typedef struct Guard {
    uint32_t *branch;
    uint32_t pc;
    uint32_t taken_from; // the pc of a branch that is taken by leaving, or NOT_TAKEN
    uint8_t completed;   // instructions of the trace
    uint8_t variant;
    bool retries;  // as in Exit
    bool looks_up; // it is a jalr's, and generated code searches for the target's trace
} Guard;

// What is known part-way through compiling a trace. A mask has a bit for each guest register.
typedef struct Facts {
    uint32_t known;   // its value is constant[n]
    uint32_t pending; // and has not been put in the register yet
    uint32_t aligned; // its low two bits are as they were when recorded
    uint32_t stored;  // the Guest's copy is up to date
    uint32_t constant[32];
    uint32_t anchor[32]; // by host register: the guest address, as recorded, that it points to
    bool parked; // after a call of C: values are in the Guest, not in registers that C may use
    unsigned call_room;               // calls that the call stack is known to have room for
    unsigned guard_count, exit_words; // the most that their exits will take
    Guard guards[3 * LONGEST_TRACE + 4];
} Facts;

// The start of the cache's buffer. The heads, the spots and the code follow it.
typedef struct Translator {
    struct Translator *self; // differs from the real address once the arena has moved the buffer
    Guest *guest;
    uint64_t paid_until; // see has_credit
    uint32_t patience;   // once it is full: how much more may be interpreted before it is emptied
    uint32_t narrowings; // Memory.narrowings when it was emptied
    unsigned remaps;
    uint64_t mapped_at;              // guest->instructions when the registers were last mapped
    uint32_t *enter, *leave;         // the gates
    uint32_t *start, *unused;        // of the code, which grows upwards
    struct CallOut *call_outs, *end; // these grow downwards
    uint32_t *cursor;                // where the emitter writes
    uint32_t *destination;           // where that code is to run: see draft
    Head *heads;
    Spot *spots;
    uint32_t slot_mask, head_count;
    uint32_t spot_mask, spot_shift;
    uint32_t step_count;  // in all the traces
    uint32_t fresh_count; // of those, the ones that no earlier trace had
    uint32_t longest;     // the most steps in one trace
    uint32_t cold_blocks; // that have been run for the first time
    uint8_t generation;
    bool is_large; // it stays so when the cache is emptied
    Registers registers;
    Facts facts;
    uint32_t *zones[ZONES]; // each one's next free word
    Trace trace;
    // Under QEMU each store to a page that has run is very slow. So code is put together here, and
    // each word is stored there only once.
    uint32_t draft[PAGED ? TRACE_WORDS : 1];
} Translator;

// What call_outs.c keeps for each place where generated code calls C.
typedef struct CallOut {
    bool (*handler)(Guest *guest, const void *argument);
    const void *argument;
    uint32_t pc, address;
    uint32_t size; // how far it moves pc
    Insn insn;
} CallOut;

// Never 0, since U-mode code at address 0 is not translated.
static inline uint32_t head_key(const Guest *guest, uint32_t pc) {
    return cache_key(guest, pc) ^ 1;
}

// The head for a pc, or the empty one where it would go.
static inline Head *head_for(const Translator *translator, uint32_t pc) {
    Head *head = &translator->heads[pc / 2 & translator->slot_mask];
    while (head->key && head->key != head_key(translator->guest, pc))
        head++;
    return head;
}

static inline Spot *spot_for(const Translator *translator, uint32_t pc) {
    return &translator->spots[pc >> translator->spot_shift & translator->spot_mask];
}

static inline bool is_covered(const Translator *translator, uint32_t pc) {
    return spot_for(translator, pc)->covered == translator->generation;
}

static inline bool is_frugal(const Translator *translator) {
    return translator->is_large;
}

static inline bool trace_loops(const Trace *trace) {
    return trace->steps[trace->count].step.pc == trace->steps[0].step.pc;
}

static inline bool calls_c(const Recorded *recorded) {
    return recorded->breaks || recorded->treatment >= AS_TIME ||
           (!BOARD_HAS_FPU && recorded->step.insn.kind >= CLASS_FADD);
}

static inline bool is_store(const Insn *insn) {
    return insn->kind == CLASS_STORE || insn->kind == CLASS_FSTORE;
}

static inline uint32_t address_of(const void *pointer) {
    return (uint32_t)(uintptr_t)pointer;
}

// Where the emitter begins the code that is to run at Translator.destination.
static inline uint32_t *draft_start(Translator *translator) {
    return PAGED ? translator->draft : translator->destination;
}

// Where other code seems to be, seen from the draft.
static inline const uint32_t *seen_from_draft(Translator *translator, const uint32_t *code) {
    return draft_start(translator) + (code - translator->destination);
}

static inline bool has_bit(uint32_t mask, unsigned bit) {
    return mask >> bit & 1;
}

static inline bool inputs_are(uint32_t mask, const Insn *insn) {
    return has_bit(mask, insn->rs1) && has_bit(mask, insn->rs2);
}

// code.c

// The translator, if all its traces are still right; otherwise NULL.
static inline Translator *code_current(const Guest *guest) {
    Translator *translator = (Translator *)guest->traces.buffer.bytes;
    bool valid =
        cache_is_valid(guest, &guest->traces) && translator->narrowings == guest->memory.narrowings;
    return valid ? translator : NULL;
}

// Empties the cache, after making it if need be. NULL without RAM to spare.
Translator *code_refresh(Guest *guest);
bool code_is_full(const Translator *translator);

// Compiles the recorded trace, and links the exit that led to it, if any.
void code_install(Translator *translator, Exit from);
void code_link(uint32_t *link, const Head *to);

// record.c

// Decodes the instructions that a branch would skip, and gives their number; 0 unless AS_SKIP
// suits.
unsigned record_skipped(Guest *guest, const Step *branch, Insn skipped[LONGEST_SKIP]);

// Steps the guest along a trace, which may come out empty. Answers as step_once does. A step may
// have moved the translator, so ask code_current afterwards.
bool record_trace(Translator *translator, Exit from);

// registers.c

// After memory has changed: finds where the windows are now, so that they keep their weights.
void registers_follow_windows(Translator *translator);

// Adds the trace's uses to the weights. Returns how many of them find no host register.
typedef struct Misses {
    unsigned registers, constants;
} Misses;
Misses registers_weigh(Translator *translator);
bool registers_are_all_taken(const Registers *registers);

// Maps the heaviest values. Code emitted before this is useless after it.
void registers_assign(Translator *translator);

// compile.c

// About how many words the recorded trace will take. It is always enough for the first step.
unsigned compile_estimate(const Translator *translator);

// Emits as much of the recorded trace as fits in so many words at the cursor, and cuts it to that.
void compile_trace(Translator *translator, unsigned words);
