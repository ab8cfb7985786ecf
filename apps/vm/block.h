// The interpreter's form of a program: blocks of predecoded slots, one for each instruction. A
// block ends at its first branch or jump, and its fuel is charged as a whole.
#pragma once

#include "apps/vm/engine.h"
#include "kernel/facts.h"

// A slot's handler is numbered as its instruction is in the table. These stand for no one row.
enum {
    DO_STEP = OP_ILLEGAL,   // leave this instruction to step.c
    DO_CONSTANT = OP_COUNT, // rd = imm
    DO_LW_STACK,            // lw and sw whose address is probably on the stack
    DO_SW_STACK,
    DO_BITS,     // an instruction of CLASS_BITS that has no handler of its own
    DO_FLOAT,    // any floating-point arithmetic
    DO_FOLLOWED, // a branch or jump, while calls or tallies are kept
    DO_CONTINUE, // no instruction: the block was too long, so go on in the next
    FIRST_PAIR,
};

// Where nothing is quicker than the interpreter, and there is room, the commonest instructions also
// have a handler for each pair of them. It runs two slots with one jump.
#define HAS_PAIRS (!BOARD_HAS_TRANSLATOR && !BOARD_FAVOURS_SIZE)

// clang-format off
#define PAIR_FIRSTS(ROW) \
    ROW(OP_ADDI) ROW(OP_ADD) ROW(OP_SLLI) ROW(OP_SRLI) ROW(OP_ANDI) ROW(OP_XOR) ROW(OP_MUL) \
    ROW(DO_CONSTANT) ROW(OP_LW) ROW(DO_LW_STACK) ROW(DO_SW_STACK)
#define PAIR_SECONDS(ROW, first) \
    ROW(first, OP_ADDI) ROW(first, OP_ADD) ROW(first, OP_SLLI) ROW(first, OP_ANDI) \
    ROW(first, OP_XOR) ROW(first, OP_SUB) ROW(first, DO_CONSTANT) ROW(first, OP_LW) \
    ROW(first, OP_LBU) ROW(first, OP_SW) ROW(first, DO_LW_STACK) ROW(first, DO_SW_STACK)
#define PAIR_BRANCHES(ROW, first) \
    ROW(first, OP_BEQ) ROW(first, OP_BNE) ROW(first, OP_BLT) ROW(first, OP_BGE)

#define FIRST_RANK(first) FIRST_##first,
#define SECOND_RANK(unused, second) SECOND_##second,
enum { PAIR_FIRSTS(FIRST_RANK) FIRST_COUNT };
enum { PAIR_SECONDS(SECOND_RANK, ) PAIR_BRANCHES(SECOND_RANK, ) SECOND_COUNT };
// clang-format on

#define PAIR_NUMBER(first_rank, second_rank)                                                       \
    (FIRST_PAIR + (first_rank)*SECOND_COUNT + (second_rank))
enum { HANDLER_COUNT = HAS_PAIRS ? PAIR_NUMBER(FIRST_COUNT, 0) : FIRST_PAIR };

typedef struct Block Block;

typedef struct Slot {
    const void *handler;
    union {
        struct {
            uint32_t *rd; // for a store or a branch, rs2; never x0 if it is written
            uint32_t *rs1;
            union {
                uint32_t *rs2;
                uint32_t imm; // for DO_FLOAT, the instruction's word
            };
        };
        struct { // for DO_BITS
            uint8_t op, rd, rs1, rs2;
            uint32_t imm;
        } bits;
    };
} Slot;

// One of the two ways out of a block. `next` is NULL until the guest has gone that way.
typedef struct Link {
    Block *next;
    uint32_t pc;
} Link;

struct Block {
    uint32_t key;         // cache_key of its first instruction
    int32_t count;        // of instructions
    uint32_t halves;      // bit n: instruction n is two bytes long
    Block *chain;         // the next in its bucket
    Link taken, straight; // after a jalr, taken.next is the block that it went to last
    Slot slots[];         // a DO_FOLLOWED has its Insn in the place of the next slot
};

// The start of the cache's buffer: a hash table of blocks. The blocks themselves follow it.
typedef struct Blocks {
    uint8_t *free, *end;
    uint32_t mask;
    uint32_t patience; // once it is full: how much more may run outside it before it is emptied
    Block *buckets[];
} Blocks;

static inline Blocks *blocks_of(const Guest *guest) {
    return (Blocks *)guest->blocks.buffer.bytes;
}

static inline Block **blocks_bucket(Blocks *blocks, uint32_t key) {
    return &blocks->buckets[key >> 2 & blocks->mask];
}

static inline Block *blocks_find(Blocks *blocks, uint32_t key) {
    Block *block = *blocks_bucket(blocks, key);
    while (block && block->key != key)
        block = block->chain;
    return block;
}

// The block at guest->pc; `from`, if given, is linked to it. NULL if there is no code there, or no
// room for it.
Block *block_at_pc(Guest *guest, const void *const handlers[HANDLER_COUNT], Link *from);

// Runs some of the code that block_at_pc had no block for. Answers as step_once does.
bool block_run_uncached(Guest *guest, uint32_t fuel);

uint32_t block_pc_of(const Block *block, const Slot *slot);
