// The observer behind `check`. It runs in the sandbox, and stops the guest at each finding for
// check.c to emit. Its `before` only judges, since it may be asked twice; its `after` keeps the
// books.
#pragma once

#include "apps/analysis/check/check.h"
#include "apps/machines/services/services.h"
#include "apps/vm/calls.h"

typedef enum {
    REGISTER_USABLE,
    REGISTER_UNWRITTEN,
    REGISTER_ARGUMENT, // argc or argv of a program with no arguments: it may look, and no more
    REGISTER_STALE,    // a temporary, after a call
} RegisterState;

// An open call. The outermost frame stands for the program itself.
typedef struct CheckFrame {
    uint64_t changed; // bit n: saved register n has a SavedValue
    uint32_t link, entry;
    uint32_t sp, sp_writer;
    uint32_t grower;    // the instruction that last lowered sp
    uint32_t last_call; // the link of the last call that it made
    uint32_t saved_at;  // where in `stack` its SavedValues start; its caller's frame lies before
    bool returns;       // it is a call
} CheckFrame;

// A saved register as a function found it, noted when the function first writes it.
typedef struct SavedValue {
    uint64_t bits;
    uint32_t writer;
    uint8_t reg, state;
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
    bool is_whole;                       // it has been followed since the program's start
    // The call to the allocator that is under way. Nothing is checked inside it.
    HeapCall call;
    uint32_t old_block, size; // its arguments
    uint32_t called_at, link;
} Heap;

// One bit for each byte that was written, counted from the stack's top or the heap's base.
typedef struct Shadow {
    Buffer stack, heap;
    uint32_t stack_floor, stack_end; // the region; both 0 if the stack is not checked
    uint32_t stack_top;
    uint32_t heap_base, heap_break, heap_end;
} Shadow;

typedef struct Checker {
    Observer observer;
    const Program *program;
    Finding finding;
    uint64_t next;           // instructions below this have been checked once, before a `back`
    uint64_t deadline;       // the run ends here
    uint64_t service_writes; // the registers that the ecall under way sets
    uint32_t next_pc, began_pc;
    uint32_t sp, trap_sp;
    bool rewound, in_handler;
    bool wary;      // rewound, or there is a deadline
    bool ra_spent;  // ra has been returned through, and not written since
    bool floats;    // a float register has been written
    bool shortened; // frames were dropped, so a return without one means nothing
    bool refused;
    uint8_t rules;
    unsigned findings;
    uint32_t reported[LIMIT_FINDINGS_REMEMBERED];
    CheckFrame frame;
    Buffer stack;
    Shadow shadow;
    Heap heap;
    struct VenusChecker *venus; // or NULL
    uint8_t states[REG_COUNT];
    uint32_t writers[REG_COUNT]; // the last instruction to write each, or the call that spoilt it
} Checker;

// checker.c. At the program's start, or `midway`, when nothing is known of the past.
void checker_begin(Checker *checker, Guest *guest, bool midway);

// Gives its tables' RAM back.
void checker_release(Checker *checker, Arena *arena);

// Records a finding unless it has been made before. Gives false, to stop the guest, if it is new.
bool checker_report(Checker *checker, Finding finding);

// The same, if the finding's rule is in force.
bool checker_find(Checker *checker, Finding finding);

// check_calls.c
bool check_return(Checker *checker, const Guest *guest, const Step *step);
bool check_note_saved(Checker *checker, Guest *guest, unsigned reg);
bool check_follow_jump(Checker *checker, Guest *guest, const Step *step);
void check_drop_frames(Checker *checker);

// For an instruction of the C library, the program's own call that led to it.
uint32_t check_blamed_pc(const Checker *checker, uint32_t pc, const Program *program);

// The instruction that made room on the stack for an address.
uint32_t check_stack_owner(const Checker *checker, uint32_t address);

// check_memory.c
void shadow_begin(Shadow *shadow, const Guest *guest, bool midway);
bool check_bounds(Checker *checker, const Guest *guest, uint32_t address, uint32_t size,
                  bool loads);
bool check_written(Checker *checker, const Guest *guest, uint32_t address, uint32_t size);
bool shadow_write(Shadow *shadow, Arena *arena, uint32_t address, uint32_t size);
void shadow_release_stack(Shadow *shadow, uint32_t from, uint32_t to);
void shadow_release_heap(Shadow *shadow, uint32_t from, uint32_t to);

// check_heap.c. Those that follow give false when RAM runs out; a finding sets checker->refused.
void heap_begin(Heap *heap, const Program *program, bool midway);
bool heap_follow_break(Checker *checker, Guest *guest, uint32_t pc);
bool heap_follow_jump(Checker *checker, Guest *guest, uint32_t pc);
void heap_note_service(Checker *checker, const Guest *guest);
bool heap_follow_service(Checker *checker, Guest *guest);
bool check_heap_access(Checker *checker, const Guest *guest, uint32_t address, uint32_t size,
                       bool loads);

// The last block that starts at or below an address, or NULL.
HeapBlock *heap_block_at(Heap *heap, uint32_t address);

// Gives the leaks one call after another, and then false.
bool heap_next_leak(Heap *heap, Finding *finding);

// venus.c. False if there is no room.
bool venus_attach(Checker *checker, Guest *guest);
void venus_detach(Checker *checker, Guest *guest);

static inline bool shadow_on_stack(const Shadow *shadow, uint32_t address) {
    return address - shadow->stack_floor < shadow->stack_end - shadow->stack_floor;
}

// Static data, for which there is no check.
static inline bool shadow_ignores(const Shadow *shadow, uint32_t address) {
    return address < shadow->heap_base && !shadow_on_stack(shadow, address);
}

// The four bits of a word; `byte` is NULL unless all of it is within the stack's or the heap's
// bits.
typedef struct WordBits {
    uint8_t *byte;
    unsigned mask;
} WordBits;

static inline __attribute__((always_inline)) WordBits shadow_word(const Shadow *shadow,
                                                                  uint32_t address) {
    bool stack = shadow_on_stack(shadow, address);
    const Buffer *bits = stack ? &shadow->stack : &shadow->heap;
    uint32_t word = address & ~3u;
    uint32_t first = stack ? shadow->stack_top - 4 - word : word - shadow->heap_base;
    if (first / 8 >= bits->size || first % 4 != 0 || (!stack && word + 4 > shadow->heap_break))
        return (WordBits){0};
    return (WordBits){&bits->bytes[first / 8], 15u << first % 8};
}

#define REGISTER_RANGE(first, last) ((2ull << (last)) - (1ull << (first)))
#define SAVED_OF_A_FILE (REGISTER_RANGE(8, 9) | REGISTER_RANGE(18, 27))

// s0 to s11 and fs0 to fs11, which have the same numbers in their files.
static inline bool is_saved_register(unsigned reg) {
    return (uint32_t)SAVED_OF_A_FILE >> reg % 32 & 1;
}
