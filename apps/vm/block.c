// Decodes blocks into the interpreter's cache.
//
// A full cache keeps what it has, and the rest of the code runs without it. Emptying it at once
// would be the worst choice for a loop that does not fit: no block would ever be found again. It is
// emptied only when enough has run outside it to pay for filling it anew.
#include "apps/vm/block.h"

#include "kernel/lib/bytes.h"

#include <string.h>

enum {
    LARGEST_BLOCK = sizeof(Block) + (LONGEST_BLOCK + 1) * sizeof(Slot),
    LEAST_BYTES = sizeof(Blocks) + 4 * sizeof(Block *) + LARGEST_BLOCK,
    BYTES_PER_INSTRUCTION = 4 * sizeof(Slot), // blocks overlap, and have a header
    BYTES_PER_BUCKET = 16 * sizeof(Slot),
    // Patience is counted in instructions that have run outside a full cache. A loop that is not in
    // it is well worth caching, so each of its laps counts for many.
    PATIENCE_PER_SLOT = 512,
    LAP_WEIGHT = 512,
    UNCACHED_RUN = 2048,
};

_Static_assert(sizeof(Insn) <= sizeof(Slot), "a followed jump keeps its Insn in a slot");

static void empty(Guest *guest) {
    const Buffer *buffer = &guest->blocks.buffer;
    Blocks *blocks = blocks_of(guest);
    uint32_t buckets = power_of_two_below(MAX_OF(buffer->size / BYTES_PER_BUCKET, 4u));
    memset(blocks->buckets, 0, buckets * sizeof(Block *));
    blocks->mask = buckets - 1;
    blocks->patience = buffer->size / sizeof(Slot) * PATIENCE_PER_SLOT;
    blocks->free = (uint8_t *)&blocks->buckets[buckets];
    blocks->end = buffer->bytes + buffer->size;
}

static bool is_jump(const Insn *insn) {
    return insn->kind == CLASS_BRANCH || insn->kind == CLASS_JUMP;
}

static unsigned handler_for(const Guest *guest, const Insn *insn, uint32_t pc) {
    if (guest->breaks && step_breaks_at(guest, pc))
        return DO_STEP;
    if (!is_ordinary(guest, insn))
        return insn->op == OP_ECALL ? OP_ECALL : DO_STEP;
    if (is_jump(insn) && is_followed(guest, insn))
        return DO_FOLLOWED;
    if ((insn->op == OP_LW || insn->op == OP_SW) && memory_is_near_sp(guest, guest->x[insn->rs1]))
        return insn->op == OP_LW ? DO_LW_STACK : DO_SW_STACK;
    switch (insn->kind) {
    case CLASS_UPPER:
    case CLASS_FENCE: return DO_CONSTANT;
    case CLASS_ALU: return insn->op == OP_ADDI && insn->rs1 == 0 ? DO_CONSTANT : insn->op;
    case CLASS_BITS:
        return insn->op == OP_SH1ADD || insn->op == OP_SH2ADD || insn->op == OP_SH3ADD ? insn->op
                                                                                       : DO_BITS;
    default: return insn->kind >= CLASS_FADD ? DO_FLOAT : insn->op;
    }
}

// The handler for two instructions together, or 0.
static unsigned pair_for(unsigned first, unsigned second) {
#define FIRST_ENTRY(handler) [handler] = 1 + FIRST_##handler,
#define SECOND_ENTRY(unused, handler) [handler] = 1 + SECOND_##handler,
    static const uint8_t firsts[FIRST_PAIR] = {PAIR_FIRSTS(FIRST_ENTRY)};
    static const uint8_t seconds[FIRST_PAIR] = {PAIR_SECONDS(SECOND_ENTRY, )
                                                    PAIR_BRANCHES(SECOND_ENTRY, )};
    return HAS_PAIRS && firsts[first] && seconds[second]
               ? PAIR_NUMBER(firsts[first] - 1u, seconds[second] - 1u)
               : 0;
}

static uint32_t *register_at(Guest *guest, unsigned number) {
    return number < REG_F0 ? &guest->x[number] : (uint32_t *)&guest->f[number - REG_F0];
}

static void fill_operands(Guest *guest, Slot *slot, unsigned handler, const Insn *insn,
                          uint32_t pc) {
    slot->rd = insn->rd ? register_at(guest, insn->rd) : &guest->discard;
    slot->rs1 = register_at(guest, insn->rs1);
    slot->imm = (uint32_t)insn->imm + (insn->op == OP_AUIPC ? pc : 0);
    if (handler == DO_FOLLOWED)
        memcpy(slot + 1, insn, sizeof *insn);
    else if (handler == DO_BITS)
        slot->bits =
            (__typeof__(slot->bits)){insn->op, insn->rd, insn->rs1, insn->rs2, (uint32_t)insn->imm};
    else if (handler == DO_FLOAT)
        slot->imm = insn->word;
    else if (insn->kind == CLASS_STORE || insn->kind == CLASS_FSTORE || insn->kind == CLASS_BRANCH)
        slot->rd = register_at(guest, insn->rs2);
    else if (isa_ops[insn->op].form == FORM_REG)
        slot->rs2 = register_at(guest, insn->rs2);
}

// There is room for the largest block. NULL if pc holds no code.
static Block *decode(Guest *guest, Blocks *blocks, const void *const handlers[]) {
    Block *block = (Block *)blocks->free;
    Slot *slot = block->slots;
    uint32_t pc = guest->pc;
    *block = (Block){.key = cache_key(guest, pc)};
    bool ended = false;
    unsigned previous = DO_STEP;
    for (Insn insn; !ended && block->count < LONGEST_BLOCK && memory_fetch(guest, pc, &insn);) {
        unsigned handler = handler_for(guest, &insn, pc);
        slot->handler = handlers[handler];
        if (pair_for(previous, handler))
            slot[-1].handler = handlers[pair_for(previous, handler)];
        previous = handler;
        fill_operands(guest, slot, handler, &insn, pc);
        slot += handler == DO_FOLLOWED ? 2 : 1;
        block->halves |= (uint32_t)(insn.size == 2) << block->count++;
        block->taken.pc = pc + (uint32_t)insn.imm;
        pc += insn.size;
        ended = handler == DO_STEP || handler == OP_ECALL || is_jump(&insn);
    }
    if (block->count == 0)
        return NULL;
    if (!ended)
        slot++->handler = handlers[DO_CONTINUE];
    block->straight.pc = pc;
    block->chain = *blocks_bucket(blocks, block->key);
    *blocks_bucket(blocks, block->key) = block;
    blocks->free = (uint8_t *)slot;
    return block;
}

static CacheState refresh(Guest *guest) {
    if (cache_is_valid(guest, &guest->blocks))
        return CACHE_VALID;
    uint32_t instructions =
        MIN_OF(cache_code_estimate(guest), LIMIT_BLOCK_CACHE_BYTES / BYTES_PER_INSTRUCTION);
    return cache_refresh(guest, &guest->blocks, (LEAST_BYTES + 7) & ~7u,
                         LEAST_BYTES + LIMIT_BLOCK_CACHE_SLACK +
                             instructions * BYTES_PER_INSTRUCTION);
}

static bool is_full(const Blocks *blocks) {
    return blocks->end - blocks->free < LARGEST_BLOCK;
}

Block *block_at_pc(Guest *guest, const void *const handlers[HANDLER_COUNT], Link *from) {
    CacheState state = refresh(guest);
    if (state == CACHE_NONE)
        return NULL;
    Blocks *blocks = blocks_of(guest);
    if (state != CACHE_VALID || blocks->patience == 0) {
        empty(guest);
        from = NULL;
    }
    Block *block = blocks_find(blocks, cache_key(guest, guest->pc));
    if (!block && !is_full(blocks))
        block = decode(guest, blocks, handlers);
    if (from)
        from->next = block;
    return block;
}

bool block_run_uncached(Guest *guest, uint32_t fuel) {
    bool has_cache = cache_is_valid(guest, &guest->blocks);
    Blocks *blocks = blocks_of(guest);
    uint32_t began = (uint32_t)guest->instructions;
    Ending ending = interpret_directly(guest, MIN_OF(fuel, (uint32_t)UNCACHED_RUN));
    if (has_cache && is_full(blocks)) {
        uint32_t count = (uint32_t)guest->instructions - began + (ending == ENDS_AT_STEP);
        if (ending == ENDS_AT_LOOP && !blocks_find(blocks, cache_key(guest, guest->pc)))
            count += LAP_WEIGHT;
        blocks->patience -= MIN_OF(blocks->patience, count);
    }
    return ending != ENDS_AT_STEP || step_once(guest);
}

uint32_t block_pc_of(const Block *block, const Slot *slot) {
    uint32_t index = (uint32_t)(slot - block->slots), pc = (block->key & ~1u) + 4 * index;
    for (uint32_t halves = block->halves & ((1u << index) - 1); halves; halves &= halves - 1)
        pc -= 2;
    return pc;
}
