// The checker's state, shared by the files of this folder. It runs in the sandbox as an observer,
// and stops the guest at each finding for check.c to emit.
//
// Functions named check_ judge an instruction before it runs. They may be asked twice, and give
// false after a finding. Those named follow_ note what it did, and give false when RAM runs out.
#pragma once

#include "apps/analysis/check/check.h"
#include "apps/analysis/check/shadow.h"
#include "apps/machines/services/services.h"
#include "apps/vm/calls.h"

// Bit n of `files[0]` is xn, and bit n of `files[1]` is fn.
typedef struct RegisterSet {
    uint32_t files[2];
} RegisterSet;

static inline bool set_has(const RegisterSet *set, unsigned reg) {
    return set->files[reg / REG_F0] >> reg % REG_F0 & 1;
}

static inline void set_remove(RegisterSet *set, unsigned reg) {
    set->files[reg / REG_F0] &= ~(1u << reg % REG_F0);
}

// The saved registers, and most of the temporaries, have the same numbers in both files.
#define REGISTER_RANGE(first, last) ((2u << (last)) - (1u << (first)))
#define SAVED_OF_A_FILE (REGISTER_RANGE(8, 9) | REGISTER_RANGE(18, 27))
#define SAVED_REGISTERS ((RegisterSet){{SAVED_OF_A_FILE, SAVED_OF_A_FILE}})
#define INTEGER_TEMPORARIES (REGISTER_RANGE(5, 7) | REGISTER_RANGE(12, 17) | REGISTER_RANGE(28, 31))
#define FLOAT_TEMPORARIES (INTEGER_TEMPORARIES | REGISTER_RANGE(0, 4))

// In place of a register's writer. No instruction has an odd address.
enum {
    NEVER_WRITTEN = 1,
    RA_SPENT = 3, // ra has been returned through, and not written since
};

// An open call. Checker.frames holds each CheckFrame followed by its SavedValues. The outermost
// frame stands for the program itself.
typedef struct CheckFrame {
    RegisterSet unnoted; // the saved registers that the function has not written yet
    uint32_t link;       // NOT_A_CALL for a frame that does not return
    uint32_t entry;
    uint32_t sp, sp_writer;
    uint32_t grower;    // the instruction that last lowered sp
    uint32_t last_call; // the link of the last call that it made
    uint32_t caller;    // the offset of that frame
} CheckFrame;

enum { NOT_A_CALL = 1 }; // no jump goes to an odd address

// A saved register as a function found it, noted when the function first writes it.
typedef struct SavedValue {
    uint64_t bits;
    uint32_t writer;
    uint32_t reg;
} SavedValue;

typedef enum { BLOCK_FROM_SBRK, BLOCK_IN_USE, BLOCK_FREED } BlockState;

// A part of the heap that the program was given.
typedef struct HeapBlock {
    uint32_t address, size;
    uint32_t allocated_at, freed_at; // the calls
    uint8_t state;                   // BlockState
    bool is_reported;                // as a leak
} HeapBlock;

enum { ALLOCATOR_ENTRIES = 5 }; // malloc, calloc, realloc, free and memalign

typedef struct Heap {
    Buffer blocks;                       // HeapBlocks by address, without overlaps
    uint32_t entries[ALLOCATOR_ENTRIES]; // of the functions with those names, or 0
    uint32_t last_found;                 // the index of a block, which is tried first
    bool has_allocator;                  // the library's
    bool is_whole;                       // it has been followed since the program's start
    // The call to the allocator that is under way. Nothing is checked inside it.
    HeapCall call;
    uint32_t old_block, size; // its arguments
    uint32_t called_at, link;
} Heap;

typedef struct Checker {
    Observer observer;
    // The integer registers at which the quick hook must look closer: those that are unusable or
    // unnoted, sp, and x0 while every instruction needs the full hooks.
    uint32_t special;
    uint32_t frame; // the offset of the innermost
    Buffer frames;
    RegisterSet unusable;        // never written, or a temporary since a call
    uint32_t writers[REG_COUNT]; // the last instruction to write each
    uint32_t last_return;        // the link of the call that spoilt the temporaries
    Shadow shadow;
    Heap heap;
    const Program *program;
    struct VenusChecker *venus; // or NULL
    uint64_t next;              // instructions below this have been checked once, before a `back`
    uint64_t deadline;          // the run ends here
    uint64_t service_writes;    // the registers that the ecall under way sets
    uint32_t next_pc, began_pc;
    uint32_t sp, trap_sp;
    bool rewound, in_handler;
    bool shortened; // frames were dropped, so a return without one means nothing
    bool refused;
    uint8_t rules;
    unsigned findings;
    uint32_t reported[LIMIT_FINDINGS_REMEMBERED];
    Finding finding;
} Checker;

static inline CheckFrame *innermost_frame(const Checker *checker) {
    return (CheckFrame *)(checker->frames.bytes + checker->frame);
}

static inline bool frame_returns(const CheckFrame *frame) {
    return frame->link != NOT_A_CALL;
}

// checker.c

// At the program's start, or `midway`, when nothing is known of the past. With `in_call`, the guest
// has just been called from ra. False if there is no room.
bool checker_begin(Checker *checker, Guest *guest, bool midway, bool in_call);
void checker_release(Checker *checker, Arena *arena);

// Records a finding unless it has been made before. Gives false, to stop the guest, if it is new.
bool checker_report(Checker *checker, Finding finding);

// The same, if the finding's rule is in force.
bool checker_find(Checker *checker, Finding finding);

// After anything that changes what `special` is made from.
static inline void checker_prepare_quick(Checker *checker) {
    checker->special = checker->unusable.files[0] | innermost_frame(checker)->unnoted.files[0] |
                       1u << REG_SP |
                       (checker->rewound || checker->in_handler ? 1u << REG_ZERO : 0);
}

// quick.c
void checker_run(Observer *self, Guest *guest, uint32_t fuel);

// check_registers.c
void registers_begin(Checker *checker, const Guest *guest, bool midway);
bool check_reads(Checker *checker, const Guest *guest, const Step *step);

// Whether an instruction takes its float operands as doubles.
bool reads_double(const Guest *guest, const Insn *insn);

static inline bool holds_single(const Guest *guest, unsigned reg) {
    return guest->f[reg - REG_F0] >> 32 == UINT32_MAX;
}

static inline void follow_register(Checker *checker, unsigned reg, uint32_t pc) {
    set_remove(&checker->unusable, reg);
    checker->writers[reg] = pc;
}

// check_calls.c
bool check_return(Checker *checker, const Guest *guest, const Step *step);
bool follow_jump(Checker *checker, Guest *guest, const Step *step);

// Before a function first writes a saved register.
bool follow_saved(Checker *checker, Guest *guest, unsigned reg);

// Leaves only a frame that does not return.
void drop_frames(Checker *checker);

// Whether a call from here could be a jal that closes a loop.
bool may_close_loop(const Checker *checker, uint32_t link, uint32_t sp);

// For an instruction of the C library, the program's own call that led to it.
uint32_t check_blamed_pc(const Checker *checker, uint32_t pc);

// The instruction that made room on the stack for an address.
uint32_t check_stack_owner(const Checker *checker, uint32_t address);

// check_heap.c. A finding while following sets checker->refused.
void heap_begin(Heap *heap, const Program *program, bool midway);
bool check_heap_access(Checker *checker, const Guest *guest, uint32_t address, uint32_t size,
                       bool loads);
bool follow_heap_write(Checker *checker, Guest *guest, uint32_t address, uint32_t size);
bool follow_break(Checker *checker, Guest *guest, uint32_t pc);
bool follow_heap_jump(Checker *checker, Guest *guest, uint32_t pc);
bool check_heap_service(Checker *checker, const Guest *guest);
bool follow_heap_service(Checker *checker, Guest *guest);

// Whether a jump there enters or leaves the library's allocator.
bool heap_cares_about(const Heap *heap, uint32_t target);

// The last block that starts at or below an address, or NULL.
HeapBlock *heap_block_at(Heap *heap, uint32_t address);

// Gives the leaks one call after another, and then false.
bool heap_next_leak(Heap *heap, Finding *finding);

// venus.c. False if there is no room.
bool venus_attach(Checker *checker, Guest *guest);
void venus_detach(Checker *checker, Guest *guest);
