// The checks of the calling convention.
#include "apps/analysis/check/frames.h"

enum { NO_FRAME = -1, LOOPS_SEARCHED = 8 };

static const CheckFrame *caller_of(const Checker *checker, const CheckFrame *frame) {
    const uint8_t *first = checker->frames.bytes;
    return (const uint8_t *)frame == first ? NULL : (const CheckFrame *)(first + frame->caller);
}

// How many frames lie inside the one that an indirect jump returns from.
static int level_ended(const Checker *checker, const Insn *insn, uint32_t target) {
    const CheckFrame *frame = innermost_frame(checker);
    int searched = insn->rs1 == REG_RA ? CALLS_SEARCHED : 1;
    for (int level = 0; frame && level < searched; level++, frame = caller_of(checker, frame))
        if (frame->link == target)
            return level;
    return NO_FRAME;
}

uint32_t check_blamed_pc(const Checker *checker, uint32_t pc) {
    const CheckFrame *frame = innermost_frame(checker);
    for (; frame && frame_returns(frame) && program_is_library(checker->program, pc);
         frame = caller_of(checker, frame))
        pc = frame->link - 4;
    return pc;
}

uint32_t check_stack_owner(const Checker *checker, uint32_t address) {
    const CheckFrame *frame = innermost_frame(checker);
    while (address >= frame->sp && caller_of(checker, frame))
        frame = caller_of(checker, frame);
    return frame->grower;
}

static uint32_t last_writer(const Checker *checker, unsigned reg) {
    return checker->writers[reg] == NEVER_WRITTEN ? checker->began_pc : checker->writers[reg];
}

static bool find_changed(Checker *checker, FindingKind kind, unsigned reg, uint32_t pc,
                         uint64_t expected, uint64_t found) {
    return checker_find(
        checker, (Finding){.kind = kind, reg, pc, last_writer(checker, reg), expected, found});
}

static bool check_sp(Checker *checker, const Guest *guest, uint32_t pc) {
    uint32_t expected = innermost_frame(checker)->sp;
    return guest->x[REG_SP] == expected ||
           find_changed(checker, FINDING_STACK_POINTER, REG_SP, pc, expected, guest->x[REG_SP]);
}

static bool check_saved(Checker *checker, const Guest *guest, uint32_t pc) {
    EACH_SAVED(saved, checker) {
        if (!is_restored(guest, saved) &&
            !find_changed(checker, FINDING_SAVED_REGISTER, saved->reg, pc, saved->bits,
                          register_bits(guest, saved->reg)))
            return false;
    }
    return true;
}

static bool find_lost_return(Checker *checker, uint32_t pc, uint32_t target) {
    return checker_find(checker,
                        (Finding){.kind = FINDING_RETURN_LOST, .pc = pc, .cause = target - 4});
}

// A return that matches no call is a fault only if it cannot be meant: programs also return to
// labels that they put in ra themselves.
static bool check_stray_return(Checker *checker, const Guest *guest, uint32_t pc, uint32_t target) {
    const CheckFrame *frame = innermost_frame(checker);
    if (target == frame->last_call && target != 0 && !checker->shortened)
        return find_lost_return(checker, pc, target);
    const Region *region = map_region_at(guest->program->map, target);
    bool is_code = region && region->access & REGION_EXECUTE && target != 0;
    if (!frame_returns(frame) || is_code)
        return true;
    return check_sp(checker, guest, pc) &&
           find_changed(checker, FINDING_RETURN_WILD, REG_RA, pc, frame->link, target);
}

bool check_return(Checker *checker, const Guest *guest, const Step *step) {
    uint32_t target = jump_target(guest, &step->insn, step->pc);
    bool through_ra = step->insn.rs1 == REG_RA;
    if (through_ra && checker->writers[REG_RA] == RA_SPENT)
        return find_lost_return(checker, step->pc, target);
    int level = level_ended(checker, &step->insn, target);
    if (level == 0)
        return check_sp(checker, guest, step->pc) && check_saved(checker, guest, step->pc);
    return level != NO_FRAME || !through_ra || check_stray_return(checker, guest, step->pc, target);
}

static bool make_room(Checker *checker, Arena *arena, size_t size) {
    return buffer_reserve(arena, &checker->frames, checker->frames.size + size);
}

bool follow_saved(Checker *checker, Guest *guest, unsigned reg) {
    if (!set_has(&innermost_frame(checker)->unnoted, reg))
        return true;
    if (!make_room(checker, guest->arena, sizeof(SavedValue)))
        return false;
    frames_note_saved(checker, guest, reg);
    return true;
}

void drop_frames(Checker *checker) {
    const CheckFrame *inner = innermost_frame(checker);
    CheckFrame only = {.link = NOT_A_CALL, .entry = inner->entry, .grower = inner->grower};
    checker->frame = 0;
    checker->frames.size = sizeof only;
    *innermost_frame(checker) = only;
    checker->shortened = true;
}

static void pop_frames(Checker *checker, const Guest *guest, int level) {
    for (; level >= 0; level--) {
        frames_restore_saved(checker, guest);
        if (checker->frame == 0)
            drop_frames(checker);
        else
            frames_pop(checker, innermost_frame(checker)->sp == guest->x[REG_SP]);
    }
}

// A jal that closes a loop never returns: it is met again, with the same sp, while its frame is
// still open. Gives that frame's level.
static int level_of_loop(const Checker *checker, uint32_t link, uint32_t sp) {
    const CheckFrame *frame = innermost_frame(checker);
    for (int level = 0; frame && frame->sp == sp && level < LOOPS_SEARCHED;
         level++, frame = caller_of(checker, frame))
        if (frame->link == link)
            return level;
    return NO_FRAME;
}

bool may_close_loop(const Checker *checker, uint32_t link, uint32_t sp) {
    return level_of_loop(checker, link, sp) != NO_FRAME;
}

static bool follow_call(Checker *checker, Guest *guest, uint32_t link) {
    int level = level_of_loop(checker, link, guest->x[REG_SP]);
    pop_frames(checker, guest, level);
    checker->shortened |= level != NO_FRAME;
    if (!make_room(checker, guest->arena, sizeof(CheckFrame)))
        return false;
    frames_push(checker, guest, link, guest->pc);
    return true;
}

// A call that links another register, as GCC's register-saving routines do, has no convention.
bool follow_jump(Checker *checker, Guest *guest, const Step *step) {
    if (step->insn.rd == REG_RA)
        return follow_call(checker, guest, guest->x[REG_RA]);
    int level =
        is_indirect_jump(&step->insn) ? level_ended(checker, &step->insn, guest->pc) : NO_FRAME;
    if (level != NO_FRAME) {
        pop_frames(checker, guest, level);
        spoil_temporaries(checker, guest, guest->pc);
    }
    return true;
}
