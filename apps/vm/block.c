// Decodes blocks into the interpreter's cache.
#include "apps/vm/block.h"

#include "kernel/lib/bytes.h"

#include <string.h>

enum {
    LARGEST_BLOCK = sizeof(Block) + (LONGEST_BLOCK + 1) * sizeof(Slot),
    LEAST_BYTES = sizeof(Blocks) + 4 * sizeof(Block *) + LARGEST_BLOCK,
    MOST_BYTES = BY_RAM(4 << 10, 160 << 10, 4 << 20),
    SLACK_BYTES = BY_RAM(0, 2 << 10, 16 << 10),
    BYTES_PER_INSTRUCTION = 4 * sizeof(Slot), // blocks overlap, and have a header
    BYTES_PER_BUCKET = 16 * sizeof(Slot),
    // A loop that does not fit would never find a block again if a full cache were emptied at once.
    // So that waits until this many times its size has been decoded in passing, or until a
    // short loop is found there.
    PATIENCE = 4,
    SHORT_LOOP_BYTES = 8 * LONGEST_BLOCK,
};

static void empty(Guest *guest) {
    const Buffer *buffer = &guest->blocks.buffer;
    Blocks *blocks = (Blocks *)buffer->bytes;
    uint32_t buckets = power_of_two_below(MAX_OF(buffer->size / BYTES_PER_BUCKET, 4u));
    memset(blocks->buckets, 0, buckets * sizeof(Block *));
    blocks->mask = buckets - 1;
    blocks->passing_pc = UINT32_MAX;
    blocks->patience = PATIENCE * buffer->size / sizeof(Slot);
    blocks->free = (uint8_t *)&blocks->buckets[buckets];
    blocks->end = buffer->bytes + buffer->size;
}

static unsigned handler_for(const Guest *guest, const Insn *insn) {
    switch (insn->kind) {
    case CLASS_UPPER: return DO_CONSTANT;
    case CLASS_ALU: return insn->op == OP_ADDI && insn->rs1 == 0 ? DO_CONSTANT : insn->op;
    case CLASS_BRANCH:
    case CLASS_JUMP:
        return insn->op != OP_JALR && is_special_jump(guest, insn) ? DO_STEP : insn->op;
    case CLASS_FENCE: return DO_CONSTANT;
    case CLASS_ATOMIC:
    case CLASS_CSR:
    case CLASS_SYSTEM: return insn->op == OP_ECALL ? OP_ECALL : DO_STEP;
    default: return insn->kind >= CLASS_FADD ? DO_FLOAT : insn->op;
    }
}

static uint32_t *register_at(Guest *guest, unsigned number) {
    return number < REG_F0 ? &guest->x[number] : (uint32_t *)&guest->f[number - REG_F0];
}

static void fill_operands(Guest *guest, Blocks *blocks, Slot *slot, const Insn *insn, uint32_t pc) {
    slot->rd = insn->rd ? register_at(guest, insn->rd) : &blocks->discard;
    slot->rs1 = register_at(guest, insn->rs1);
    slot->imm = (uint32_t)insn->imm + (insn->op == OP_AUIPC ? pc : 0);
    if (insn->kind >= CLASS_FADD)
        slot->imm = insn->word;
    else if (insn->kind == CLASS_STORE || insn->kind == CLASS_FSTORE || insn->kind == CLASS_BRANCH)
        slot->rd = register_at(guest, insn->rs2);
    else if (isa_ops[insn->op].form == FORM_REG)
        slot->rs2 = register_at(guest, insn->rs2);
}

static Block *decode(Guest *guest, Blocks *blocks, const void *const handlers[], uint8_t **end) {
    Block *block = (Block *)blocks->free;
    Slot *slot = block->slots;
    uint32_t pc = guest->pc;
    *block = (Block){.pc = pc};
    bool ended = false;
    for (Insn insn; !ended && block->count < LONGEST_BLOCK && memory_fetch(guest, pc, &insn);) {
        unsigned handler = handler_for(guest, &insn);
        slot->handler = handlers[handler];
        fill_operands(guest, blocks, slot++, &insn, pc);
        block->halves |= (uint32_t)(insn.size == 2) << block->count++;
        block->taken.pc = pc + (uint32_t)insn.imm;
        pc += insn.size;
        ended = handler == DO_STEP || handler == OP_ECALL || insn.kind == CLASS_BRANCH ||
                insn.kind == CLASS_JUMP;
    }
    if (block->count == 0)
        return NULL;
    if (!ended)
        slot++->handler = handlers[DO_CONTINUE];
    block->straight.pc = pc;
    *end = (uint8_t *)slot;
    return block;
}

// Room for one more block is always left, to decode in.
static bool keep(Blocks *blocks, Block *block, uint8_t *end) {
    if (blocks->end - end < LARGEST_BLOCK) {
        bool loops = blocks->passing_pc - block->pc < SHORT_LOOP_BYTES;
        blocks->patience -=
            loops ? blocks->patience : MIN_OF(blocks->patience, (uint32_t)block->count);
        blocks->passing_pc = block->pc;
        return false;
    }
    blocks->free = end;
    block->chain = *blocks_bucket(blocks, block->pc);
    *blocks_bucket(blocks, block->pc) = block;
    return true;
}

static CacheState refresh(Guest *guest) {
    if (cache_is_valid(guest, &guest->blocks))
        return CACHE_VALID;
    uint32_t instructions = MIN_OF(cache_code_estimate(guest), MOST_BYTES / BYTES_PER_INSTRUCTION);
    return cache_refresh(guest, &guest->blocks, (LEAST_BYTES + 7) & ~7u,
                         LEAST_BYTES + SLACK_BYTES + instructions * BYTES_PER_INSTRUCTION);
}

Block *block_at_pc(Guest *guest, const void *const handlers[HANDLER_COUNT], Link *from) {
    CacheState state = guest->pc < memory_floor(guest) ? CACHE_NONE : refresh(guest);
    if (state == CACHE_NONE)
        return NULL;
    Blocks *blocks = (Blocks *)guest->blocks.buffer.bytes;
    if (state != CACHE_VALID || blocks->patience == 0) {
        empty(guest);
        from = NULL;
    }
    Block *block = blocks_find(blocks, guest->pc);
    if (!block) {
        uint8_t *end;
        bool overwrites_from = from && (uint8_t *)from >= blocks->free;
        block = decode(guest, blocks, handlers, &end);
        if (!block || !keep(blocks, block, end) || overwrites_from)
            return block;
    }
    if (from)
        from->next = block;
    return block;
}

uint32_t block_pc_of(const Block *block, const Slot *slot) {
    uint32_t index = (uint32_t)(slot - block->slots), pc = block->pc + 4 * index;
    for (uint32_t halves = block->halves & ((1u << index) - 1); halves; halves &= halves - 1)
        pc -= 2;
    return pc;
}
