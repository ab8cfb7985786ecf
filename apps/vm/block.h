// The interpreter's form of a program: blocks of predecoded slots. A block ends at its first branch
// or jump, and is charged for as a whole.
#pragma once

#include "apps/vm/engine.h"

// Handlers that stand for no instruction of the table, numbered after those that do.
enum {
    DO_STEP = OP_ILLEGAL, // leave this instruction to step.c
    DO_CONSTANT = OP_COUNT,
    DO_FLOAT,
    DO_CONTINUE, // the block was too long: go on in the next
    HANDLER_COUNT
};

typedef struct Block Block;

typedef struct Slot {
    const void *handler;
    uint32_t *rd; // for a store or a branch, rs2; never x0 if it is written
    uint32_t *rs1;
    union {
        uint32_t *rs2;
        uint32_t imm;
    };
} Slot;

// `next` is NULL until the way has been taken.
typedef struct Link {
    Block *next;
    uint32_t pc;
} Link;

struct Block {
    uint32_t pc;
    int32_t count;   // of instructions
    uint32_t halves; // bit n: instruction n is two bytes long
    Block *chain;    // the next in its bucket
    Link taken, straight;
    Slot slots[];
};

typedef struct Blocks {
    uint8_t *free, *end;
    uint32_t mask;
    uint32_t patience; // once it is full: how many more instructions to decode without keeping them
    uint32_t passing_pc; // of the last such block
    uint32_t discard;    // stands for x0 as a destination
    Block *buckets[];
} Blocks;

static inline Block **blocks_bucket(Blocks *blocks, uint32_t pc) {
    return &blocks->buckets[pc >> 2 & blocks->mask];
}

static inline Block *blocks_find(Blocks *blocks, uint32_t pc) {
    Block *block = *blocks_bucket(blocks, pc);
    while (block && block->pc != pc)
        block = block->chain;
    return block;
}

// The block at guest->pc, which `from`, if given, is linked to. NULL if there is no code there or
// no RAM to spare.
Block *block_at_pc(Guest *guest, const void *const handlers[HANDLER_COUNT], Link *from);

uint32_t block_pc_of(const Block *block, const Slot *slot);
