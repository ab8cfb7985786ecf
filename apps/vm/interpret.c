// The interpreter: threaded code over the slots of block.h. Each handler ends by jumping straight
// to the next slot's. It does the common case and leaves the rest, faults included, to step.c.
#include "apps/vm/block.h"
#include "apps/vm/calls.h"
#include "apps/vm/fpu.h"
#include "apps/vm/windows.h"
#include "kernel/facts.h"
#include "kernel/lib/bytes.h"

// Why run_blocks returned, which says how the instruction at pc is to be run.
typedef enum { PAUSE_PLAIN, PAUSE_STEP, PAUSE_ECALL, PAUSE_NO_BLOCK, PAUSE_NO_FUEL } Pause;

// clang-format off
#define NEXT goto *(++slot)->handler // NOLINT(bugprone-macro-parentheses)

#define ENTER                                                                                      \
    slot = block->slots;                                                                           \
    if (UNLIKELY((left -= block->count) < 0))                                                      \
        goto spent;                                                                                \
    goto *slot->handler

#define FOLLOW(way)                                                                                \
    if (UNLIKELY(!block->way.next)) {                                                              \
        link = &block->way;                                                                        \
        goto unlinked;                                                                             \
    }                                                                                              \
    block = block->way.next;                                                                       \
    ENTER

#define LOCATE(size, store)                                                                        \
    windows_locate(guest, &windows, *slot->rs1 + slot->imm, size, store, &bytes)

#define PAIRED_ENTRY(op, immediate_op, ...) ENTRY(op) ENTRY(immediate_op)
#define ENTRY(op, ...) [OP_##op] = &&do_OP_##op,

#define COMPUTE(op, operand, result) do_OP_##op: a = *slot->rs1; b = (operand); *slot->rd = (result); NEXT;
#define REGISTER_HANDLER(op, result) COMPUTE(op, *slot->rs2, result)
#define PAIRED_HANDLER(op, immediate_op, result)                                                   \
    REGISTER_HANDLER(op, result) COMPUTE(immediate_op, slot->imm, result)

#define BRANCH_HANDLER(op, condition)                                                              \
    do_OP_##op: a = *slot->rs1; b = *slot->rd;                                                        \
    if (condition) { FOLLOW(taken); }                                                              \
    FOLLOW(straight);

// An access that no window serves goes to the label odd_load or odd_store, with `a` and `b` set for
// the function of that name.
#define LOAD_HANDLER(op, type, extended)                                                           \
    do_OP_##op: if (!LOCATE(sizeof(type), false)) { a = OP_##op; b = sizeof(type); goto odd_load; }   \
    *slot->rd = LOADED(type, extended, bytes); NEXT;

#define STORE_HANDLER(op, type)                                                                    \
    do_OP_##op: if (!LOCATE(sizeof(type), true)) { b = sizeof(type); goto odd_store; }                \
    *(type *)bytes = (type)*slot->rd; NEXT;

#define FLOAT_HANDLERS(load, store, size)                                                          \
    do_OP_##load: if (!LOCATE(size, false)) goto step;                                                \
    *(Float *)slot->rd = load_float_from(size, bytes); NEXT;                                       \
    do_OP_##store: if (!LOCATE(size, true)) goto step;                                                \
    store_float_to(size, bytes, *(Float *)slot->rd); NEXT;

// Half of a pair that is not simple goes to its own handler, and the slots go on from there.
#define HALF(handler) if (UNLIKELY(!run_simply(&windows, slot, handler))) goto do_##handler
#define PAIR_ENTRY(first, second) [PAIR_NUMBER(FIRST_##first, SECOND_##second)] = &&first##_##second,
#define PAIR_ENTRIES(first) PAIR_SECONDS(PAIR_ENTRY, first) PAIR_BRANCHES(PAIR_ENTRY, first)
#define PAIR_HANDLER(first, second) first##_##second: HALF(first); slot++; HALF(second); NEXT;
#define PAIR_BRANCH_HANDLER(first, branch)                                                         \
    first##_##branch: HALF(first); slot++;                                                         \
    if (is_taken(branch, *slot->rs1, *slot->rd)) { FOLLOW(taken); }                                \
    FOLLOW(straight);
#define PAIR_HANDLERS(first) PAIR_SECONDS(PAIR_HANDLER, first) PAIR_BRANCHES(PAIR_BRANCH_HANDLER, first)
// clang-format on

INLINE bool access_simply(Window window, const Slot *slot, unsigned op) {
    uint32_t address = *slot->rs1 + slot->imm;
    if ((op != OP_LBU && address % 4) || !window_holds(window, address))
        return false;
    uint8_t *bytes = window.bytes + (address - window.low);
    if (op == OP_SW)
        store_to(4, bytes, *slot->rd);
    else
        *slot->rd = load_from(op, bytes);
    return true;
}

// Runs a slot whose handler is a constant. False, with nothing done, if its access is not in the
// window that was expected.
INLINE bool run_simply(const Windows *windows, const Slot *slot, unsigned handler) {
    switch (handler) {
    case DO_LW_STACK: return access_simply(windows->stack, slot, OP_LW);
    case DO_SW_STACK: return access_simply(windows->stack, slot, OP_SW);
    case OP_LW:
    case OP_LBU:
    case OP_SW: return access_simply(windows->data, slot, handler);
    case DO_CONSTANT: *slot->rd = slot->imm; return true;
    case OP_ADDI:
    case OP_SLLI:
    case OP_SRLI:
    case OP_ANDI: *slot->rd = compute(handler, *slot->rs1, slot->imm); return true;
    default: *slot->rd = compute(handler, *slot->rs1, *slot->rs2); return true;
    }
}

typedef uint64_t __attribute__((may_alias)) Float;

__attribute__((noinline)) static bool odd_load(const Guest *guest, const Slot *slot, unsigned op,
                                               unsigned size) {
    uint64_t value;
    if (!memory_try_load(guest, *slot->rs1 + slot->imm, size, &value))
        return false;
    *slot->rd = load_from(op, (const uint8_t *)&value);
    return true;
}

__attribute__((noinline)) static void run_bits(Guest *guest, const Slot *slot) {
    guest->x[slot->bits.rd] = compute_bits(slot->bits.op, guest->x[slot->bits.rs1],
                                           guest->x[slot->bits.rs2] + slot->bits.imm);
    guest->x[REG_ZERO] = 0;
}

// The block that a jalr goes to, or NULL. One that jumps to itself is left to step.c.
INLINE Block *jalr_target(const Guest *guest, Block *block, uint32_t target) {
    uint32_t key = (target & ~1u) | (block->key & 1);
    if (LIKELY(block->taken.next && block->taken.next->key == key))
        return block->taken.next;
    bool may_be_itself = block->straight.pc - (target & ~1u) - 1 < 4;
    return may_be_itself ? NULL : (block->taken.next = blocks_find(blocks_of(guest), key));
}

// Runs the DO_FOLLOWED that ends a block, and gives the way out. NULL if it must be stepped.
__attribute__((noinline)) static Link *run_followed(Guest *guest, Block *block, const Slot *slot) {
    const Insn *insn = (const Insn *)(slot + 1);
    uint32_t a = guest->x[insn->rs1], target = a + (uint32_t)insn->imm;
    if (insn->kind == CLASS_BRANCH && !is_taken(insn->op, a, guest->x[insn->rs2]))
        return &block->straight;
    if (insn->op == OP_JALR) {
        bool may_stop = guest->calls.top && guest->calls.stop_depth != CALLS_NO_STOP &&
                        calls_depth(&guest->calls) -
                                (int32_t)calls_ended_by(&guest->calls, insn, target & ~1u) <=
                            guest->calls.stop_depth;
        if (may_stop || !jalr_target(guest, block, target))
            return NULL;
        block->taken.pc = target & ~1u;
    }
    step_follow(guest, insn, block->straight.pc - insn->size, block->taken.pc);
    if (insn->rd)
        guest->x[insn->rd] = block->straight.pc;
    return &block->taken;
}

// Runs blocks until the fuel does not cover the next one; no fuel means one block.
//
// It makes no indirect call and does not reach the port, since WebAssembly's build would slow it
// down for either. It starts on a page, since a branch to another page is slow under QEMU.
// NOLINTNEXTLINE(readability-function-size): computed gotos need all handlers in one function
__attribute__((noinline, aligned(BOARD_CODE_PAGE_BYTES))) static Pause run_blocks(Guest *guest,
                                                                                  uint32_t fuel) {
    // clang-format off
    static const void *const handlers[HANDLER_COUNT] = {
        PAIRED_OPS(PAIRED_ENTRY) REGISTER_OPS(ENTRY) SHIFTED_ADD_OPS(ENTRY) BRANCH_OPS(ENTRY)
        LOAD_OPS(ENTRY) STORE_OPS(ENTRY) ENTRY(JAL) ENTRY(JALR) ENTRY(ECALL)
        ENTRY(FLW) ENTRY(FLD) ENTRY(FSW) ENTRY(FSD)
        [DO_STEP] = &&step, [DO_CONSTANT] = &&do_DO_CONSTANT, [DO_BITS] = &&bits,
        [DO_FLOAT] = &&arithmetic, [DO_FOLLOWED] = &&followed, [DO_CONTINUE] = &&go_on,
        [DO_LW_STACK] = &&do_DO_LW_STACK, [DO_SW_STACK] = &&do_DO_SW_STACK,
#if HAS_PAIRS
        PAIR_FIRSTS(PAIR_ENTRIES)
#endif
    };
    // clang-format on
    Block *block = block_at_pc(guest, handlers, NULL), *target;
    if (!block)
        return PAUSE_NO_BLOCK;
    int32_t left = fuel ? (int32_t)fuel : block->count;
    guest->instructions += (uint32_t)left; // what is left is taken back on the way out
    Windows windows = {0};
    const Slot *slot;
    uint8_t *bytes;
    Link *link;
    uint32_t a, b;
    ENTER;

    PAIRED_OPS(PAIRED_HANDLER)
    REGISTER_OPS(REGISTER_HANDLER)
    SHIFTED_ADD_OPS(REGISTER_HANDLER)
    BRANCH_OPS(BRANCH_HANDLER)
    LOAD_OPS(LOAD_HANDLER)
    STORE_OPS(STORE_HANDLER)
    FLOAT_HANDLERS(FLW, FSW, 4)
    FLOAT_HANDLERS(FLD, FSD, 8)
#if HAS_PAIRS
    PAIR_FIRSTS(PAIR_HANDLERS)
#endif
do_DO_LW_STACK:
    if (UNLIKELY(!run_simply(&windows, slot, DO_LW_STACK)))
        goto do_OP_LW;
    NEXT;
do_DO_SW_STACK:
    if (UNLIKELY(!run_simply(&windows, slot, DO_SW_STACK)))
        goto do_OP_SW;
    NEXT;
do_DO_CONSTANT:
    *slot->rd = slot->imm;
    NEXT;
do_OP_JAL:
    *slot->rd = block->straight.pc;
    FOLLOW(taken);
do_OP_JALR:
    if (UNLIKELY(!(target = jalr_target(guest, block, *slot->rs1 + slot->imm))))
        goto step;
    *slot->rd = block->straight.pc;
    block = target;
    ENTER;
go_on:
    FOLLOW(straight);
bits:
    run_bits(guest, slot);
    NEXT;
arithmetic:
    fpu_execute(guest, slot->imm);
    NEXT;
odd_load:
    if (!odd_load(guest, slot, a, b))
        goto step;
    NEXT;
odd_store:
    if (!memory_try_store(guest, *slot->rs1 + slot->imm, b, *slot->rd))
        goto step;
    NEXT;
followed:
    if (!(link = run_followed(guest, block, slot)))
        goto step;
    if (!link->next)
        goto unlinked;
    block = link->next;
    ENTER;

unlinked:
    guest->pc = link->pc;
    if (left == 0 || !(block = block_at_pc(guest, handlers, link))) {
        guest->instructions -= (uint32_t)left;
        return left == 0 ? PAUSE_PLAIN : PAUSE_NO_BLOCK;
    }
    windows = (Windows){0};
    ENTER;
spent:
    guest->pc = block->key & ~1u;
    guest->instructions -= (uint32_t)(left + block->count);
    return PAUSE_NO_FUEL;
do_OP_ECALL:
    guest->pc = block->straight.pc - 4;
    guest->instructions -= (uint32_t)left + 1;
    return PAUSE_ECALL;
step:
    guest->pc = block_pc_of(block, slot);
    guest->instructions -= (uint32_t)(left + block->count - (int32_t)(slot - block->slots));
    return PAUSE_STEP;
}

INLINE bool resume(Guest *guest, Pause pause, uint32_t fuel) {
    if (pause == PAUSE_ECALL)
        return step_ecall(guest);
    if (pause == PAUSE_STEP)
        return step_once(guest);
    return pause != PAUSE_NO_BLOCK || block_run_uncached(guest, fuel);
}

bool interpret(Guest *guest, uint32_t fuel) {
    const uint32_t end = (uint32_t)guest->instructions + fuel;
    for (; fuel; fuel = end - (uint32_t)guest->instructions) {
        Pause pause = fuel < LITTLE_FUEL ? PAUSE_NO_FUEL : run_blocks(guest, fuel);
        fuel = end - (uint32_t)guest->instructions;
        if (fuel && !(pause == PAUSE_NO_FUEL ? interpret_last_few(guest, fuel)
                                             : resume(guest, pause, fuel)))
            return false;
    }
    return true;
}

bool interpret_blocks(Guest *guest, uint32_t fuel) {
    const uint32_t end = (uint32_t)guest->instructions + MAX_OF(fuel, (uint32_t)LONGEST_BLOCK);
    Pause pause = run_blocks(guest, fuel);
    return resume(guest, pause, end - (uint32_t)guest->instructions);
}
