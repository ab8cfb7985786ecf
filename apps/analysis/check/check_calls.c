// The checks of the calling convention.
#include "apps/analysis/check/checker.h"
#include "apps/analysis/debug/place.h"

enum { NO_FRAME = -1, LOOPS_SEARCHED = 8 };

static const uint8_t integer_temporaries[] = {5, 6, 7, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31};
static const uint8_t float_temporaries[] = {32, 33, 34, 35, 36, 37, 38, 39, 44,
                                            45, 46, 47, 48, 49, 60, 61, 62, 63};

static const CheckFrame *caller_of(const Checker *checker, const CheckFrame *frame) {
    return frame->saved_at ? (const CheckFrame *)(checker->stack.bytes + frame->saved_at) - 1
                           : NULL;
}

static const SavedValue *first_saved(const Checker *checker) {
    return checker->frame.changed
               ? (const SavedValue *)(checker->stack.bytes + checker->frame.saved_at)
               : NULL;
}

static unsigned saved_count(const Checker *checker) {
    return (checker->stack.size - checker->frame.saved_at) / sizeof(SavedValue);
}

// How many frames lie inside the one that returns to `link`.
static int level_of(const Checker *checker, uint32_t link, int searched) {
    const CheckFrame *frame = &checker->frame;
    for (int level = 0; frame && level < searched; level++, frame = caller_of(checker, frame))
        if (frame->returns && frame->link == link)
            return level;
    return NO_FRAME;
}

static int level_ended(const Checker *checker, const Insn *insn, uint32_t target) {
    return level_of(checker, target, insn->rs1 == REG_RA ? CALLS_SEARCHED : 1);
}

uint32_t check_blamed_pc(const Checker *checker, uint32_t pc, const Program *program) {
    const CheckFrame *frame = &checker->frame;
    for (; frame && frame->returns && program_is_library(program, pc);
         frame = caller_of(checker, frame))
        pc = frame->link - 4;
    return pc;
}

uint32_t check_stack_owner(const Checker *checker, uint32_t address) {
    const CheckFrame *frame = &checker->frame;
    while (address >= frame->sp && caller_of(checker, frame))
        frame = caller_of(checker, frame);
    return frame->grower;
}

// A float that was saved and restored as a single comes back NaN-boxed.
static bool is_restored(const Guest *guest, const SavedValue *saved) {
    uint64_t bits = register_bits(guest, saved->reg);
    return bits == saved->bits ||
           (saved->state != REGISTER_USABLE && bits == (saved->bits | ~0ull << 32));
}

static bool check_sp(Checker *checker, const Guest *guest, uint32_t pc) {
    return guest->x[REG_SP] == checker->frame.sp ||
           checker_find(checker, (Finding){.kind = FINDING_STACK_POINTER,
                                           REG_SP,
                                           pc,
                                           checker->writers[REG_SP],
                                           checker->frame.sp,
                                           guest->x[REG_SP]});
}

static bool check_saved(Checker *checker, const Guest *guest, uint32_t pc) {
    const SavedValue *saved = first_saved(checker);
    for (unsigned i = 0; i < saved_count(checker); i++) {
        unsigned reg = saved[i].reg;
        if (!is_restored(guest, &saved[i]) &&
            !checker_find(checker, (Finding){.kind = FINDING_SAVED_REGISTER,
                                             reg,
                                             pc,
                                             checker->writers[reg],
                                             saved[i].bits,
                                             register_bits(guest, reg)}))
            return false;
    }
    return true;
}

// A return that matches no call is a fault only if it cannot be meant: programs also return to
// labels that they put in ra themselves.
static bool check_stray_return(Checker *checker, const Guest *guest, uint32_t pc, uint32_t target) {
    const CheckFrame *frame = &checker->frame;
    if (target == frame->last_call && target != 0 && !checker->shortened)
        return checker_find(
            checker, (Finding){.kind = FINDING_RETURN_LOST, REG_RA, pc, target - 4, 0, target});
    const Region *region = map_region_at(guest->program->map, target);
    if (!frame->returns || (region && region->access & REGION_EXECUTE))
        return true;
    return check_sp(checker, guest, pc) &&
           checker_find(checker, (Finding){.kind = FINDING_RETURN_WILD,
                                           REG_RA,
                                           pc,
                                           checker->writers[REG_RA],
                                           frame->link,
                                           target});
}

bool check_return(Checker *checker, const Guest *guest, const Step *step) {
    uint32_t target = jump_target(guest, &step->insn, step->pc);
    bool through_ra = step->insn.rs1 == REG_RA;
    if (through_ra && checker->ra_spent)
        return checker_find(
            checker,
            (Finding){.kind = FINDING_RETURN_LOST, REG_RA, step->pc, target - 4, 0, target});
    int level = level_ended(checker, &step->insn, target);
    if (level == 0)
        return check_sp(checker, guest, step->pc) && check_saved(checker, guest, step->pc);
    return level != NO_FRAME || !through_ra || check_stray_return(checker, guest, step->pc, target);
}

bool check_note_saved(Checker *checker, Guest *guest, unsigned reg) {
    if (!checker->frame.returns || checker->frame.changed >> reg & 1)
        return true;
    SavedValue *saved = buffer_extend(guest->arena, &checker->stack, sizeof *saved);
    if (!saved)
        return false;
    *saved = (SavedValue){register_bits(guest, reg), checker->writers[reg], (uint8_t)reg,
                          checker->states[reg]};
    checker->frame.changed |= 1ull << reg;
    return true;
}

void check_drop_frames(Checker *checker) {
    checker->stack.size = 0;
    checker->frame = (CheckFrame){.entry = checker->frame.entry, .grower = checker->frame.grower};
    checker->shortened = true;
    checker->ra_spent = false;
}

// What a function put back has its earlier past again.
static void pop_frame(Checker *checker, const Guest *guest) {
    const SavedValue *saved = first_saved(checker);
    for (unsigned i = 0; i < saved_count(checker); i++) {
        if (is_restored(guest, &saved[i])) {
            checker->states[saved[i].reg] = saved[i].state;
            checker->writers[saved[i].reg] = saved[i].writer;
        }
    }
    if (guest->x[REG_SP] == checker->frame.sp)
        checker->writers[REG_SP] = checker->frame.sp_writer;
    const CheckFrame *caller = caller_of(checker, &checker->frame);
    if (!caller) {
        check_drop_frames(checker);
        return;
    }
    checker->stack.size = checker->frame.saved_at - sizeof *caller;
    checker->frame = *caller;
}

static void spoil(Checker *checker, const uint8_t *registers, size_t count, uint32_t call) {
    for (size_t i = 0; i < count; i++) {
        if (checker->states[registers[i]] != REGISTER_UNWRITTEN) {
            checker->states[registers[i]] = REGISTER_STALE;
            checker->writers[registers[i]] = call;
        }
    }
}

static void follow_return(Checker *checker, const Guest *guest, int level) {
    for (; level >= 0; level--)
        pop_frame(checker, guest);
    checker->ra_spent = guest->x[REG_RA] == guest->pc;
    spoil(checker, integer_temporaries, sizeof integer_temporaries, guest->pc - 4);
    if (checker->floats)
        spoil(checker, float_temporaries, sizeof float_temporaries, guest->pc - 4);
}

// A jal that closes a loop never returns: meeting it again with the same sp ends its frame.
static void forget_loop(Checker *checker, const Guest *guest, uint32_t link) {
    if (checker->frame.sp != guest->x[REG_SP])
        return;
    const CheckFrame *frame = &checker->frame;
    int level = level_of(checker, link, LOOPS_SEARCHED);
    for (int i = 0; i < level; i++)
        frame = caller_of(checker, frame);
    if (level == NO_FRAME || frame->sp != guest->x[REG_SP])
        return;
    for (; level >= 0; level--)
        pop_frame(checker, guest);
    checker->shortened = true;
}

static bool follow_call(Checker *checker, Guest *guest, uint32_t link) {
    forget_loop(checker, guest, link);
    checker->frame.last_call = link;
    CheckFrame *caller = buffer_extend(guest->arena, &checker->stack, sizeof *caller);
    if (!caller)
        return false;
    *caller = checker->frame;
    checker->frame = (CheckFrame){.link = link,
                                  .entry = guest->pc,
                                  .sp = guest->x[REG_SP],
                                  .sp_writer = checker->writers[REG_SP],
                                  .grower = guest->pc,
                                  .saved_at = checker->stack.size,
                                  .returns = true};
    return true;
}

// A call that links another register, as GCC's register-saving routines do, has no convention.
bool check_follow_jump(Checker *checker, Guest *guest, const Step *step) {
    if (step->insn.rd == REG_RA)
        return follow_call(checker, guest, guest->x[REG_RA]);
    int level =
        is_indirect_jump(&step->insn) ? level_ended(checker, &step->insn, guest->pc) : NO_FRAME;
    if (level != NO_FRAME)
        follow_return(checker, guest, level);
    return true;
}
