// The three ways to run instructions, as the run loop and each other call them. Each keeps
// guest->instructions exact and runs no more than `fuel` instructions.
#pragma once

#include "apps/vm/memory.h"

// step.c: one instruction at a time. This defines the guest machine.

// Runs the instruction at pc without observers, and hands a fault to the guest's handler. False if
// the run loop must look at the guest before the next one.
bool step_once(Guest *guest);

// The same for an instruction that memory_fetch has decoded, and for one known to be an ecall.
bool step_decoded(Guest *guest, const Insn *insn);
bool step_ecall(Guest *guest);

// Runs with observers, until the fuel is spent or the run loop is needed.
void step_many(Guest *guest, uint32_t fuel);

enum { LAST_ROUNDING_MODE = 4 };

// Whether the guest is in a rare mode that only step.c knows about.
static inline bool needs_stepping(const Guest *guest) {
    return guest->csr.float_off || guest->csr.frm > LAST_ROUNDING_MODE;
}

// Whether a branch or jal needs more than a change of pc if it is taken.
bool is_special_jump(const Guest *guest, const Insn *insn);

// interpret.c: blocks of threaded code.

enum { LONGEST_BLOCK = BY_RAM(16, 32, 32) };

// Runs until the next block would need more fuel than is left, which must be LONGEST_BLOCK at
// least. interpret_block stops at the end of the first block. Both answer as step_once does.
bool interpret(Guest *guest, uint32_t fuel);
bool interpret_block(Guest *guest);

// translate/: traces of native code.

// As interpret. False if it cannot run here or now, and then it has run nothing.
bool translate(Guest *guest, uint32_t fuel);

// cache.c

// Gives the cache a buffer of `wanted` bytes, or of as many as can be spared, but `least` at least.
// The caller must fill in a new one, and empty a stale one.
typedef enum { CACHE_NONE, CACHE_NEW, CACHE_STALE, CACHE_VALID } CacheState;
CacheState cache_refresh(Guest *guest, Cache *cache, size_t least, size_t wanted);

static inline bool cache_is_valid(const Guest *guest, const Cache *cache) {
    return cache->stamp == memory_stamp(guest) && cache->buffer.size;
}

// About how many instructions the program has.
uint32_t cache_code_estimate(const Guest *guest);

// The largest power of two that is at most n, which is not 0.
static inline uint32_t power_of_two_below(uint32_t n) {
    while (n & (n - 1))
        n &= n - 1;
    return n;
}
