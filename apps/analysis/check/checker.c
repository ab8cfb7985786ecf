// The checker's full hooks, which see every instruction that quick.c does not settle by itself.
#include "apps/analysis/check/checker.h"

#include "apps/analysis/debug/place.h"

bool checker_report(Checker *checker, Finding finding) {
    uint32_t key = finding.pc ^ (uint32_t)finding.kind << 28 ^ finding.reg << 22;
    for (unsigned i = 0; i < LIMIT_FINDINGS_REMEMBERED && i < checker->findings; i++)
        if (checker->reported[i] == key)
            return true;
    checker->reported[checker->findings++ % LIMIT_FINDINGS_REMEMBERED] = key;
    checker->finding = finding;
    checker->refused = true;
    return false;
}

static unsigned rule_of(FindingKind kind) {
    switch (kind) {
    case FINDING_OUTSIDE_BLOCK:
    case FINDING_FREED_BLOCK:
    case FINDING_DOUBLE_FREE:
    case FINDING_WILD_FREE: return RULE_BLOCKS;
    default: return RULE_HABITS;
    }
}

bool checker_find(Checker *checker, Finding finding) {
    finding.pc = check_blamed_pc(checker, finding.pc);
    finding.function = innermost_frame(checker)->entry;
    return !(checker->rules & rule_of(finding.kind)) || checker_report(checker, finding);
}

static bool give_up(Checker *checker, uint32_t pc) {
    checker->finding = (Finding){.kind = FINDING_NO_ROOM, .pc = pc};
    checker->refused = true;
    return false;
}

// Before an instruction

static bool check_bounds(Checker *checker, const Guest *guest, uint32_t address, uint32_t size,
                         bool loads) {
    const Shadow *shadow = &checker->shadow;
    uint32_t sp = guest->x[REG_SP];
    if (!shadow_on_stack(shadow, address))
        return check_heap_access(checker, guest, address, size, loads);
    return address >= sp || !shadow_on_stack(shadow, sp - 1) ||
           checker_find(
               checker,
               (Finding){
                   .kind = FINDING_BELOW_SP, 0, guest->pc, checker->writers[REG_SP], sp, address});
}

// One written byte is enough: a word may hold the end of a string, or a structure's padding.
static bool check_written(Checker *checker, const Guest *guest, uint32_t address, uint32_t size) {
    if (shadow_any_written(&checker->shadow, address, size) ||
        program_is_compiled(guest->program, guest->pc))
        return true;
    Finding finding = {.kind = FINDING_UNWRITTEN_STACK, .pc = guest->pc, .found = address};
    if (shadow_on_stack(&checker->shadow, address)) {
        finding.cause = check_stack_owner(checker, address);
        return address < guest->x[REG_SP] || checker_find(checker, finding);
    }
    const HeapBlock *block = heap_block_at(&checker->heap, address);
    if (!block || block->state == BLOCK_FREED || address - block->address >= block->size)
        return true; // check_bounds has reported that
    finding.kind = FINDING_UNWRITTEN_HEAP;
    finding.cause = block->allocated_at;
    return checker_find(checker, finding);
}

static bool check_access(Checker *checker, const Guest *guest, const Step *step) {
    const Insn *insn = &step->insn;
    bool loads = insn_loads(insn);
    if (!insn->access || checker->heap.call != HEAP_NONE)
        return true;
    return check_bounds(checker, guest, step->address, insn->access, loads) &&
           (!loads || check_written(checker, guest, step->address, insn->access));
}

// After `back`, the guest is left alone until it is where the checker stopped. If it has taken
// another way there, what the checker knew is wrong.
static bool has_caught_up(Checker *checker, Guest *guest) {
    if (guest->instructions < checker->next)
        checker->rewound = true;
    else if (checker->rewound && guest->pc != checker->next_pc)
        checker_begin(checker, guest, true, false);
    else
        checker->rewound = false;
    return !checker->rewound;
}

static bool before(Observer *self, Guest *guest, const Step *step) {
    Checker *checker = (Checker *)self;
    if (!has_caught_up(checker, guest) || checker->in_handler)
        return true;
    if (guest->instructions >= checker->deadline) {
        checker->refused = true;
        return false;
    }
    if (!check_reads(checker, guest, step) || !check_access(checker, guest, step) ||
        (is_indirect_jump(&step->insn) && !check_return(checker, guest, step)))
        return false;
    return follow_saved(checker, guest, step->insn.rd) || give_up(checker, guest->pc);
}

// After it

// Coroutines, longjmp and schedulers: other stacks are live, below sp and above it.
static void follow_stack_switch(Checker *checker) {
    drop_frames(checker);
    shadow_forget_stack(&checker->shadow);
    if (checker->writers[REG_RA] == RA_SPENT)
        checker->writers[REG_RA] = checker->last_return - 4;
}

static void follow_sp(Checker *checker, const Guest *guest, const Step *step) {
    CheckFrame *frame = innermost_frame(checker);
    uint32_t sp = guest->x[REG_SP];
    if (step->insn.kind == CLASS_LOAD && frame_returns(frame) && sp != frame->sp)
        follow_stack_switch(checker);
    else if (sp < checker->sp)
        frame->grower = step->pc;
    else if (shadow_on_stack(&checker->shadow, checker->sp))
        shadow_clear(&checker->shadow, checker->sp, sp);
    checker->sp = sp;
}

static bool follow_system(Checker *checker, Guest *guest, const Step *step) {
    if (step->insn.op == OP_MRET || step->insn.op == OP_URET) {
        if (!checker->in_handler || guest->x[REG_SP] != checker->trap_sp)
            follow_stack_switch(checker);
        checker->in_handler = false;
        checker->sp = guest->x[REG_SP];
    }
    for (uint64_t writes = checker->service_writes; writes; writes &= writes - 1)
        follow_register(checker, (unsigned)__builtin_ctzll(writes), step->pc);
    checker->service_writes = 0;
    return follow_break(checker, guest, step->pc) && follow_heap_service(checker, guest);
}

static bool follow_write(Checker *checker, Guest *guest, uint32_t address, uint32_t size) {
    if (!shadow_on_stack(&checker->shadow, address))
        return follow_heap_write(checker, guest, address, size);
    return shadow_set(&checker->shadow, guest->arena, address, address + size, SHADOW_WRITTEN);
}

static bool follow(Checker *checker, Guest *guest, const Step *step) {
    const Insn *insn = &step->insn;
    follow_register(checker, insn->rd, step->pc);
    if (insn->rd == REG_SP && !checker->in_handler)
        follow_sp(checker, guest, step);
    if (insn->kind == CLASS_JUMP)
        return (checker->in_handler || follow_jump(checker, guest, step)) &&
               follow_heap_jump(checker, guest, step->pc);
    if (insn_stores(insn))
        return follow_write(checker, guest, step->address, insn->access);
    return insn->kind != CLASS_SYSTEM || follow_system(checker, guest, step);
}

static bool after(Observer *self, Guest *guest, const Step *step) {
    Checker *checker = (Checker *)self;
    if (checker->rewound)
        return true;
    checker->next = guest->instructions;
    checker->next_pc = guest->pc;
    bool fits = follow(checker, guest, step);
    checker_prepare_quick(checker);
    return fits ? !checker->refused : give_up(checker, step->pc);
}

static void before_write(Observer *self, Guest *guest, uint32_t address, uint32_t size) {
    Checker *checker = (Checker *)self;
    if (checker->rewound || checker->heap.call != HEAP_NONE)
        return;
    if (!follow_write(checker, guest, address, size))
        give_up(checker, guest->pc);
    else if (!checker->in_handler && !checker->refused)
        check_bounds(checker, guest, address, size, false);
}

// A handler follows no calling convention, so it is only watched for what it writes.
static void before_trap(Observer *self, Guest *guest) {
    Checker *checker = (Checker *)self;
    if (guest->instructions < checker->next || checker->in_handler)
        return;
    checker->in_handler = true;
    checker->trap_sp = guest->x[REG_SP];
}

bool checker_begin(Checker *checker, Guest *guest, bool midway, bool in_call) {
    if (!buffer_reserve(guest->arena, &checker->frames, sizeof(CheckFrame)))
        return false;
    checker->observer = (Observer){.before = before,
                                   .after = after,
                                   .write = before_write,
                                   .trap = before_trap,
                                   .run = checker_run,
                                   .next = checker->observer.next};
    checker->program = guest->program;
    checker->next = guest->instructions;
    checker->rewound = checker->in_handler = false;
    checker->shortened = midway && !in_call;
    checker->sp = guest->x[REG_SP];
    checker->frame = 0;
    checker->frames.size = sizeof(CheckFrame);
    *innermost_frame(checker) =
        (CheckFrame){.unnoted = in_call ? SAVED_REGISTERS : (RegisterSet){{0}},
                     .link = in_call ? guest->x[REG_RA] : NOT_A_CALL,
                     .entry = guest->pc,
                     .sp = checker->sp,
                     .grower = guest->pc};
    registers_begin(checker, guest, midway);
    shadow_begin(&checker->shadow, guest, midway);
    heap_begin(&checker->heap, guest->program, midway);
    return true;
}

void checker_release(Checker *checker, Arena *arena) {
    buffer_free(arena, &checker->frames);
    buffer_free(arena, &checker->shadow.stack);
    buffer_free(arena, &checker->shadow.heap);
    buffer_free(arena, &checker->heap.blocks);
}
