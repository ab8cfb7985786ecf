// The checker's quick hook. It passes an ordinary instruction that is plainly right, and keeps the
// books for it. At any doubt it changes nothing, and leaves the instruction to the full hooks.
#include "apps/analysis/check/frames.h"
#include "apps/vm/observe.h"
#include "kernel/lib/bytes.h"

// An entry's notes are sets of integer registers. x0 is in both, so that `special` can stop all.
enum { NOTE_USES, NOTE_READS };

#define BIT(reg) (1u << (reg))

// sp is never in NOTE_READS, so its bit is free. For an integer access, it says that this is to a
// whole word at or above sp. For a float instruction, it says that its operands are doubles.
#define IN_FRAME BIT(REG_SP)
#define AS_DOUBLE BIT(REG_SP)

static uint32_t integer_bit(unsigned reg) {
    return reg < REG_F0 ? BIT(reg) : 0;
}

// Putting a register on the stack is never a finding, and sp is always usable.
static void plan(Observer *self, Guest *guest, Decoded *entry) {
    (void)self;
    const Insn *insn = &entry->insn;
    bool is_push = entry->way == WAY_STORE && insn->rs1 == REG_SP;
    uint32_t reads =
        BIT(REG_ZERO) | integer_bit(insn->rs1) | (is_push ? 0 : integer_bit(insn->rs2));
    entry->note[NOTE_READS] = reads & ~BIT(REG_SP);
    entry->note[NOTE_USES] = entry->note[NOTE_READS] | integer_bit(insn->rd);
    if (entry->way >= WAY_FLOAT_LOAD)
        entry->note[NOTE_READS] |= reads_double(guest, insn) ? AS_DOUBLE : 0;
    else if (insn->access == 4 && insn->rs1 == REG_SP && insn->imm >= 0)
        entry->note[NOTE_READS] |= IN_FRAME;
    bool adjusts_sp = insn->op == OP_ADDI && insn->rs1 == REG_SP && insn->imm % 4 == 0;
    if (insn->rd == REG_SP && !adjusts_sp)
        entry->way = WAY_STEP;
}

// Memory

// The shadow's bits for an access that lies in one word.
INLINE unsigned access_bits(Quick quick) {
    return ((2u << quick.entry->constant) - 1) << quick.address % 4;
}

// A load passes if any of its bytes was written, and a store marks all of its own.
INLINE bool passes_word(Shadow *shadow, const Guest *guest, uint32_t address, unsigned bits,
                        bool stores) {
    uint32_t index = shadow_stack_index(shadow, address);
    uint8_t *byte;
    if (index < shadow->stack.size) {
        byte = &shadow->stack.bytes[index];
        if (UNLIKELY(address < guest->x[REG_SP]))
            return false;
    } else if ((index = shadow_heap_index(shadow, address)) < shadow->heap.size) {
        byte = &shadow->heap.bytes[index];
        if (UNLIKELY((*byte / SHADOW_IN_USE & bits) != bits))
            return false;
    } else {
        return false;
    }
    if (stores)
        *byte |= (uint8_t)bits;
    return stores || *byte & bits;
}

static __attribute__((noinline)) bool is_unchecked(const Checker *checker, uint32_t address) {
    const Shadow *shadow = &checker->shadow;
    if (shadow_on_stack(shadow, address))
        return address >= shadow->stack_top && address >= checker->sp;
    return checker->heap.call != HEAP_NONE || checker->heap.blocks.size == 0 ||
           address < shadow->heap_base || address >= MAX_OF(shadow->heap_end, shadow->heap_break);
}

INLINE bool passes_access(Checker *checker, const Guest *guest, Quick quick) {
    Shadow *shadow = &checker->shadow;
    bool stores = quick.way == WAY_STORE || quick.way == WAY_FLOAT_STORE;
    bool is_float = quick.way == WAY_FLOAT_LOAD || quick.way == WAY_FLOAT_STORE;
    uint32_t index = shadow_stack_index(shadow, quick.address);
    if (!is_float && quick.entry->note[NOTE_READS] & IN_FRAME &&
        LIKELY(index < shadow->stack.size)) {
        if (stores)
            shadow->stack.bytes[index] = 15;
        return stores || shadow->stack.bytes[index];
    }
    if (quick.address < shadow->unchecked_below)
        return true;
    unsigned bits = is_float ? 15 : access_bits(quick);
    if (passes_word(shadow, guest, quick.address, bits, stores) &&
        (!is_float || quick.entry->insn.access == 4 ||
         passes_word(shadow, guest, quick.address + 4, bits, stores)))
        return true;
    return is_unchecked(checker, quick.address);
}

// Registers

INLINE bool adjust_sp(Checker *checker, const Decoded *entry) {
    const Shadow *shadow = &checker->shadow;
    uint32_t sp = checker->sp + (uint32_t)entry->insn.imm;
    if (entry->insn.imm <= 0) {
        innermost_frame(checker)->grower = entry->pc;
    } else if (shadow->stack_end != 0) {
        uint32_t first = (shadow->stack_top - sp) / 4, end = first + (uint32_t)entry->insn.imm / 4;
        if (UNLIKELY(sp % 4 != 0 || first > shadow->stack.size))
            return false;
        uint8_t *bytes = shadow->stack.bytes;
        for (end = MIN_OF(end, shadow->stack.size); first < end; first++)
            bytes[first] = 0;
    }
    checker->sp = sp;
    return true;
}

// `used` is the special registers that the instruction uses. Any that is not a saved one, and
// passes the first test, is its rd.
INLINE bool passes_special(Checker *checker, const Guest *guest, const Decoded *entry,
                           uint32_t used) {
    uint32_t unusable = checker->unusable.files[0];
    if (UNLIKELY(used & entry->note[NOTE_READS] & (unusable | BIT(REG_ZERO))))
        return false;
    if (used & BIT(REG_SP))
        return adjust_sp(checker, entry);
    if (used & SAVED_OF_A_FILE) {
        unsigned rd = entry->insn.rd;
        if (rd >= REG_F0 || !(used &= BIT(rd)))
            return true;
        if (innermost_frame(checker)->unnoted.files[0] & used) {
            if (UNLIKELY(!frames_have_room(checker, sizeof(SavedValue))))
                return false;
            frames_note_saved(checker, guest, rd);
        }
    }
    checker->special ^= used;
    checker->unusable.files[0] = unusable & ~used;
    return true;
}

INLINE bool is_fit_source(const Checker *checker, const Guest *guest, unsigned reg,
                          bool as_double) {
    return reg < REG_F0 ||
           (!(checker->unusable.files[1] >> reg % 32 & 1) && holds_single(guest, reg) != as_double);
}

INLINE bool passes_floats(const Checker *checker, const Guest *guest, Quick quick) {
    const Insn *insn = &quick.entry->insn;
    bool as_double = quick.entry->note[NOTE_READS] & AS_DOUBLE;
    if (quick.way == WAY_FLOAT_STORE)
        return insn->rs1 == REG_SP || is_fit_source(checker, guest, insn->rs2, as_double);
    if (insn->rd >= REG_F0 && innermost_frame(checker)->unnoted.files[1] >> insn->rd % 32 & 1)
        return false;
    return quick.way == WAY_FLOAT_LOAD || (is_fit_source(checker, guest, insn->rs1, as_double) &&
                                           is_fit_source(checker, guest, insn->rs2, as_double) &&
                                           is_fit_source(checker, guest, insn->rs3, as_double));
}

// Calls

INLINE bool passes_call(Checker *checker, const Guest *guest, const Decoded *entry,
                        uint32_t target) {
    uint32_t link = entry->pc + entry->insn.size, sp = guest->x[REG_SP];
    if (!frames_have_room(checker, sizeof(CheckFrame)) ||
        (innermost_frame(checker)->sp == sp && may_close_loop(checker, link, sp)))
        return false;
    frames_push(checker, guest, link, target);
    checker->special |= SAVED_OF_A_FILE;
    return true;
}

INLINE bool passes_return(Checker *checker, const Guest *guest, const Decoded *entry,
                          uint32_t target) {
    const CheckFrame *frame = innermost_frame(checker);
    if (frame->link != target)
        return entry->insn.rs1 != REG_RA;
    if (frame->sp != guest->x[REG_SP] || checker->frame == 0 ||
        checker->writers[REG_RA] == RA_SPENT)
        return false;
    if (!frames_restore_saved(checker, guest))
        return false;
    frames_pop(checker, true);
    spoil_temporaries(checker, guest, target);
    checker->special =
        checker->unusable.files[0] | innermost_frame(checker)->unnoted.files[0] | BIT(REG_SP);
    return true;
}

INLINE bool passes_jump(Checker *checker, const Guest *guest, Quick quick) {
    const Insn *insn = &quick.entry->insn;
    if (UNLIKELY(checker->heap.has_allocator) && heap_cares_about(&checker->heap, quick.next_pc))
        return false;
    if (insn->rd == REG_RA)
        return passes_call(checker, guest, quick.entry, quick.next_pc);
    return !is_indirect_jump(insn) || passes_return(checker, guest, quick.entry, quick.next_pc);
}

// An instruction that is left to the full hooks must not seem to have written its register yet, so
// passes_special comes after the tests for a load.
INLINE bool quick_before(Observer *self, Guest *guest, Quick quick) {
    Checker *checker = (Checker *)self;
    const Decoded *entry = quick.entry;
    uint32_t *writers = checker->writers;
    bool is_float = quick.way >= WAY_FLOAT_LOAD;
    bool stores = quick.way == WAY_STORE || quick.way == WAY_FLOAT_STORE;
    bool loads = quick.way == WAY_LOAD || quick.way == WAY_FLOAT_LOAD;
    if ((is_float && !passes_floats(checker, guest, quick)) ||
        (loads && !passes_access(checker, guest, quick)))
        return false;
    uint32_t used = entry->note[NOTE_USES] & checker->special;
    if (UNLIKELY(used) && !passes_special(checker, guest, entry, used))
        return false;
    if (stores)
        return passes_access(checker, guest, quick);
    if (quick.way == WAY_JUMP && !passes_jump(checker, guest, quick))
        return false;
    if (is_float)
        follow_register(checker, entry->insn.rd, entry->pc);
    else if (quick.way != WAY_BRANCH)
        writers[entry->insn.rd] = entry->pc;
    return true;
}

__attribute__((aligned(BOARD_CODE_PAGE_BYTES))) void checker_run(Observer *self, Guest *guest,
                                                                 uint32_t fuel) {
    Checker *checker = (Checker *)self;
    checker->rewound |= guest->instructions < checker->next;
    checker_prepare_quick(checker);
    if (guest->instructions >= checker->deadline)
        checker->special |= BIT(REG_ZERO);
    observe_run(guest, fuel, self, plan, quick_before, NULL);
    if (!checker->rewound && guest->instructions != checker->next) {
        checker->next = guest->instructions;
        checker->next_pc = guest->pc;
    }
}
