// The observer behind `check`. It runs in the sandbox, and stops the guest at each finding for
// check.c to emit. Its `before` only judges, since it may be asked twice; its `after` keeps the
// books.
#pragma once

#include "apps/analysis/check/check.h"
#include "apps/analysis/debug/calls.h"
#include "apps/machines/services/services.h"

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

typedef struct Allocation {
    uint32_t end, pc;
} Allocation;

// One bit for each byte that was written, counted from the stack's top or the heap's base.
typedef struct Shadow {
    Buffer stack, heap, allocations;
    uint32_t stack_floor, stack_end; // the region; both 0 if the stack is not checked
    uint32_t stack_top;
    uint32_t heap_base, heap_break, heap_end;
} Shadow;

typedef struct Checker {
    Observer observer;
    Finding finding;
    uint64_t next;           // instructions below this have been checked once, before a `back`
    uint64_t deadline;       // the run ends here
    uint64_t service_writes; // the registers that the ecall under way sets
    uint32_t next_pc;
    uint32_t sp, trap_sp;
    bool rewound, in_handler;
    bool wary;      // rewound, or there is a deadline
    bool ra_spent;  // ra has been returned through, and not written since
    bool floats;    // a float register has been written
    bool shortened; // frames were dropped, so a return without one means nothing
    bool refused;
    unsigned findings;
    uint32_t reported[LIMIT_FINDINGS_REMEMBERED];
    CheckFrame frame;
    Buffer stack;
    Shadow shadow;
    uint8_t states[REG_COUNT];
    uint32_t writers[REG_COUNT]; // the last instruction to write each, or the call that spoilt it
} Checker;

// checker.c. At the program's start, or `midway`, when nothing is known of the past.
void checker_begin(Checker *checker, Guest *guest, bool midway);

// Gives its tables' RAM back.
void checker_release(Checker *checker, Arena *arena);

// Records a finding unless it has been made before. Gives false, to stop the guest, if it is new.
bool checker_find(Checker *checker, Finding finding);

// check_calls.c
bool check_return(Checker *checker, const Guest *guest, const Step *step);
bool check_note_saved(Checker *checker, Guest *guest, unsigned reg);
bool check_follow_jump(Checker *checker, Guest *guest, const Step *step);
void check_drop_frames(Checker *checker);

// The instruction that made room on the stack for an address.
uint32_t check_stack_owner(const Checker *checker, uint32_t address);

// check_memory.c
void shadow_begin(Shadow *shadow, const Guest *guest, bool midway);
bool check_bounds(Checker *checker, const Guest *guest, uint32_t address, uint32_t size);
bool check_written(Checker *checker, const Guest *guest, uint32_t address, uint32_t size);
bool shadow_write(Shadow *shadow, Arena *arena, uint32_t address, uint32_t size);
void shadow_release_stack(Shadow *shadow, uint32_t from, uint32_t to);
bool shadow_follow_break(Shadow *shadow, Guest *guest, uint32_t pc);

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
