// The interpreter: threaded code over the slots of block.h. A handler does the common case and
// leaves the rest, faults included, to step.c.
#include "apps/vm/block.h"
#include "apps/vm/fpu.h"
#include "apps/vm/semantics.h"

// The two windows that most accesses fall in. Both allow loads and stores.
typedef struct Windows {
    Window data, stack;
} Windows;

INLINE uint8_t *find(const Guest *guest, Windows *windows, uint32_t address, bool store) {
    if (__builtin_expect(window_holds(windows->data, address), 1))
        return windows->data.bytes + (address - windows->data.low);
    if (__builtin_expect(window_holds(windows->stack, address), 1))
        return windows->stack.bytes + (address - windows->stack.low);
    Window window = memory_window(guest, address, true);
    if (window.size && address - guest->x[REG_SP] < 256)
        windows->stack = window;
    else if (window.size)
        windows->data = window;
    else if (!store)
        window = memory_window(guest, address, false);
    return window.size ? window.bytes + (address - window.low) : NULL;
}

// clang-format off
#define NEXT goto *(++slot)->handler // NOLINT(bugprone-macro-parentheses)

#define ENTER                                                                                      \
    slot = block->slots;                                                                           \
    if ((left -= block->count) < 0)                                                                \
        goto spent;                                                                                \
    goto *slot->handler

#define FOLLOW(way)                                                                                \
    if (!block->way.next) {                                                                        \
        link = &block->way;                                                                        \
        goto unlinked;                                                                             \
    }                                                                                              \
    block = block->way.next;                                                                       \
    ENTER

#define LOCATE(pointer, offset, size, store)                                                       \
    a = *slot->rs1 + slot->imm + (offset);                                                         \
    if ((a & ((size) - 1)) || !((pointer) = find(guest, &windows, a, store)))                      \
        goto step

#define PAIRED_ENTRY(op, immediate_op, ...) ENTRY(op) ENTRY(immediate_op)
#define ENTRY(op, ...) [OP_##op] = &&do_##op,

#define COMPUTE(op, operand, result) do_##op: a = *slot->rs1; b = (operand); *slot->rd = (result); NEXT;
#define REGISTER_HANDLER(op, result) COMPUTE(op, *slot->rs2, result)
#define PAIRED_HANDLER(op, immediate_op, result)                                                   \
    REGISTER_HANDLER(op, result) COMPUTE(immediate_op, slot->imm, result)

#define BRANCH_HANDLER(op, condition)                                                              \
    do_##op: a = *slot->rs1; b = *slot->rd;                                                        \
    if (condition) { FOLLOW(taken); }                                                              \
    FOLLOW(straight);

#define LOAD_HANDLER(op, type, extended)                                                           \
    do_##op: LOCATE(bytes, 0, sizeof(type), false);                                                \
    *slot->rd = LOADED(type, extended, bytes); NEXT;

#define STORE_HANDLER(op, type)                                                                    \
    do_##op: LOCATE(bytes, 0, sizeof(type), true); *(type *)bytes = (type)*slot->rd; NEXT;
// clang-format on

// Runs blocks until the fuel does not cover the next one; no fuel means one block. Answers as
// step_once does. Under QEMU a branch to another page is slow, so the function starts on one.
__attribute__((aligned(4096))) static bool run_blocks(Guest *guest, uint32_t fuel) {
    // clang-format off
    static const void *const handlers[HANDLER_COUNT] = {
        PAIRED_OPS(PAIRED_ENTRY) REGISTER_OPS(ENTRY) BRANCH_OPS(ENTRY) LOAD_OPS(ENTRY)
        STORE_OPS(ENTRY) ENTRY(JAL) ENTRY(JALR) ENTRY(FLW) ENTRY(FLD) ENTRY(FSW) ENTRY(FSD)
        [DO_STEP] = &&step, [DO_CONSTANT] = &&constant, [DO_FLOAT] = &&arithmetic,
        [DO_CONTINUE] = &&go_on, ENTRY(ECALL)
    };
    // clang-format on
    Block *block = block_at_pc(guest, handlers, NULL);
    if (!block)
        return step_once(guest);
    int32_t left = fuel ? (int32_t)fuel : block->count;
    guest->instructions += (uint32_t)left; // what is left is taken back on the way out
    Windows windows = {0};
    const Slot *slot;
    uint8_t *bytes, *upper;
    Link *link;
    uint32_t a, b, floor = memory_floor(guest);
    ENTER;

    PAIRED_OPS(PAIRED_HANDLER)
    REGISTER_OPS(REGISTER_HANDLER)
    BRANCH_OPS(BRANCH_HANDLER)
    LOAD_OPS(LOAD_HANDLER)
    STORE_OPS(STORE_HANDLER)
constant:
    *slot->rd = slot->imm;
    NEXT;
do_JAL:
    *slot->rd = block->straight.pc;
    FOLLOW(taken);
do_JALR:
    a = (*slot->rs1 + slot->imm) & ~1u;
    Block *target = block->taken.next;
    if (!target || target->pc != a)
        target = block->taken.next = blocks_find((Blocks *)guest->blocks.buffer.bytes, a);
    if (!target || a < floor)
        goto step;
    *slot->rd = block->straight.pc;
    block = target;
    ENTER;
go_on:
    FOLLOW(straight);
do_FLW:
    LOCATE(bytes, 0, 4, false);
    ((Word *)slot->rd)[0] = *(Word *)bytes;
    ((Word *)slot->rd)[1] = UINT32_MAX;
    NEXT;
do_FLD:
    LOCATE(bytes, 0, 4, false);
    LOCATE(upper, 4, 4, false);
    ((Word *)slot->rd)[0] = *(Word *)bytes;
    ((Word *)slot->rd)[1] = *(Word *)upper;
    NEXT;
do_FSW:
    LOCATE(bytes, 0, 4, true);
    *(Word *)bytes = *(Word *)slot->rd;
    NEXT;
do_FSD:
    LOCATE(bytes, 0, 4, true);
    LOCATE(upper, 4, 4, true);
    *(Word *)bytes = ((Word *)slot->rd)[0];
    *(Word *)upper = ((Word *)slot->rd)[1];
    NEXT;
arithmetic:
    if (!fpu_execute(guest, slot->imm))
        goto step;
    guest->x[0] = 0;
    NEXT;

do_ECALL:
    guest->pc = block->straight.pc - 4;
    guest->instructions -= (uint32_t)left + 1;
    return step_ecall(guest);
unlinked:
    guest->pc = link->pc;
    if (link->pc < platform_of(guest)->user_floor && block->pc >= platform_of(guest)->user_floor)
        link = NULL; // whether this way is open depends on the mode
    if (left == 0 || !(block = block_at_pc(guest, handlers, link))) {
        guest->instructions -= (uint32_t)left;
        return true;
    }
    windows = (Windows){0};
    ENTER;
spent:
    guest->pc = block->pc;
    guest->instructions -= (uint32_t)(left + block->count);
    return true;
step:
    guest->pc = block_pc_of(block, slot);
    guest->instructions -= (uint32_t)(left + block->count - (int32_t)(slot - block->slots));
    return step_once(guest);
}

bool interpret(Guest *guest, uint32_t fuel) {
    uint32_t end = (uint32_t)guest->instructions + fuel;
    for (; fuel >= LONGEST_BLOCK; fuel = end - (uint32_t)guest->instructions)
        if (!run_blocks(guest, fuel))
            return false;
    return true;
}

bool interpret_block(Guest *guest) {
    return run_blocks(guest, 0);
}
