// The ways to run instructions, as the run loop and each other call them.
// docs/internals/run-to-result.md shows how they fit together.
//
// "Fuel" is the number of instructions that an engine may run. Each keeps guest->instructions
// exact, and uses no more fuel than it was given. An engine that answers with a bool gives false
// when the run loop must look at the guest before the next instruction.
#pragma once

#include "apps/vm/memory.h"

// step.c: one instruction at a time. This defines the guest machine.

// Runs the instruction at pc without observers, and hands a fault to the guest's handler.
bool step_once(Guest *guest);

// The same, for an instruction that memory_fetch has decoded, and for one known to be an ecall.
// These two do not look for a break.
bool step_decoded(Guest *guest, const Insn *insn);
bool step_ecall(Guest *guest);

// The same with the observers' hooks. `insn` is NULL if pc holds no code.
bool step_observed(Guest *guest, const Insn *insn);

// The two halves of step_decoded. The first gives whether the instruction completed; if so it has
// been counted, and pc has moved on.
bool step_execute(Guest *guest, const Insn *insn);
bool step_fail(Guest *guest); // hands a fault to the guest's handler; false
static inline bool step_conclude(Guest *guest, bool completed) {
    return completed ? !guest->attention : step_fail(guest);
}

// Whether the guest's breaks have this address; and, at such a pc, whether the guest may go on.
bool step_breaks_at(const Guest *guest, uint32_t pc);
bool step_passes_break(Guest *guest);

// Whether the other engines may run an instruction themselves. If so it cannot fail, except through
// the address that it uses or jumps to.
bool is_ordinary(const Guest *guest, const Insn *insn);

// Keeps the guest's calls and tallies for a branch or jump that is about to go to `target`. False
// if the guest must pause after it.
bool step_follow(Guest *guest, const Insn *insn, uint32_t pc, uint32_t target);

static inline bool is_followed(const Guest *guest, const Insn *insn) {
    return guest->tallies || (guest->calls.top && insn->kind == CLASS_JUMP);
}

// run.c: looks at the devices, interrupts and limits. Gives the fuel for what comes next, or 0 if
// the guest has stopped.
uint32_t run_refuel(Guest *guest);

// observe.c: runs with all the observers.
void observe_all(Guest *guest, uint32_t fuel);

// direct.c: an interpreter that needs no cache. It also ends at an instruction that it leaves to
// step.c, and at the top of a loop, where a cache may serve better.
typedef enum { ENDS_OUT_OF_FUEL, ENDS_AT_STEP, ENDS_AT_LOOP } Ending;
Ending interpret_directly(Guest *guest, uint32_t fuel);

// Less fuel than this is used up sooner without looking for a block. Some may be left.
enum { LITTLE_FUEL = 8 };
static inline bool interpret_last_few(Guest *guest, uint32_t fuel) {
    return interpret_directly(guest, fuel) != ENDS_AT_STEP || step_once(guest);
}

// interpret.c: blocks of threaded code. `interpret` uses all its fuel. interpret_blocks ends where
// a block does, or after one instruction that is stepped; given no fuel it runs one block. Either
// way it may use LONGEST_BLOCK.

enum { LONGEST_BLOCK = LIMIT_BLOCK_INSTRUCTIONS };

bool interpret(Guest *guest, uint32_t fuel);
bool interpret_blocks(Guest *guest, uint32_t fuel);

// translate/: traces of native code. False if it cannot run here or now; then it has run nothing.
bool translate(Guest *guest, uint32_t fuel);

// cache.c

// Gives the cache a buffer of `wanted` bytes, or of as many as can be spared, but `least` at least.
// The caller must fill in a new one, and empty a stale one.
typedef enum { CACHE_NONE, CACHE_NEW, CACHE_STALE, CACHE_VALID } CacheState;
CacheState cache_refresh(Guest *guest, Cache *cache, size_t least, size_t wanted);

static inline bool cache_is_valid(const Guest *guest, const Cache *cache) {
    return cache->stamp == memory_stamp(guest) && cache->buffer.size;
}

// What cached code is filed under. The two privilege modes may not be allowed the same things, so
// each has its own copy. A pc is even.
static inline uint32_t cache_key(const Guest *guest, uint32_t pc) {
    return pc | guest->csr.user_mode;
}

// About how many instructions the program has.
uint32_t cache_code_estimate(const Guest *guest);

// The largest power of two that is at most n, which is not 0.
static inline uint32_t power_of_two_below(uint32_t n) {
    while (n & (n - 1))
        n &= n - 1;
    return n;
}
