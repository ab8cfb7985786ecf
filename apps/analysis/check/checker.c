// The checker's hooks, and its checks on the registers that an instruction reads.
#include "apps/analysis/check/checker.h"

#include "apps/analysis/debug/place.h"
#include "kernel/lib/bytes.h"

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
    finding.pc = check_blamed_pc(checker, finding.pc, checker->program);
    finding.function = checker->frame.entry;
    return !(checker->rules & rule_of(finding.kind)) || checker_report(checker, finding);
}

static bool give_up(Checker *checker, uint32_t pc) {
    checker->finding = (Finding){.kind = FINDING_NO_ROOM, .pc = pc};
    checker->refused = true;
    return false;
}

// `xor t0, t0, t0`, `andi t0, t0, 0` and the like give the same whatever the register holds.
static bool ignores_operands(const Insn *insn) {
    switch (insn->op) {
    case OP_XOR:
    case OP_SUB: return insn->rs1 == insn->rs2;
    case OP_AND:
    case OP_MUL: return insn->rs1 == REG_ZERO || insn->rs2 == REG_ZERO;
    case OP_ANDI: return insn->imm == 0;
    case OP_BEQ: return insn->rs1 == insn->rs2;
    default: return false;
    }
}

static bool is_move(const Insn *insn) {
    return (insn->op == OP_ADDI && insn->imm == 0) ||
           (insn->op == OP_ADD && (insn->rs1 == REG_ZERO || insn->rs2 == REG_ZERO)) ||
           ((insn->op == OP_FSGNJ_S || insn->op == OP_FSGNJ_D) && insn->rs1 == insn->rs2);
}

// Code may put a register away for its owner without knowing whether it holds anything.
static bool only_preserves(const Checker *checker, const Insn *insn, unsigned reg) {
    bool stored = insn_stores(insn) && reg == insn->rs2 && reg != insn->rs1;
    if (checker->states[reg] == REGISTER_ARGUMENT)
        return stored || is_move(insn) || insn->kind == CLASS_BRANCH;
    if (stored && (insn->rs1 == REG_SP || reg == REG_RA))
        return true;
    return (stored || is_move(insn)) &&
           (reg == REG_RA || (is_saved_register(reg) && checker->frame.returns));
}

// Whether an instruction takes its float operands as doubles.
static bool reads_double(const Guest *guest, const Insn *insn) {
    if (insn->op == OP_ECALL)
        return service_reads_double(guest);
    if (insn->op == OP_FCVT_S_D || insn->op == OP_FCVT_D_S)
        return insn->op == OP_FCVT_S_D;
    return insn->kind == CLASS_FSTORE ? insn->access == sizeof(double) : insn->word >> 25 & 1;
}

// A single fills the upper half of its register with ones, which makes a NaN of it as a double. The
// other way round, the instruction sees a NaN or half of the bits.
static bool check_precision(Checker *checker, const Guest *guest, const Step *step, unsigned reg) {
    const Insn *insn = &step->insn;
    bool holds_single = register_bits(guest, reg) >> 32 == UINT32_MAX;
    bool copies_all = insn->op == OP_FSGNJ_D && is_move(insn);
    bool is_fresh = register_bits(guest, reg) == 0 && checker->writers[reg] == checker->began_pc;
    if (holds_single != reads_double(guest, insn) || is_fresh || copies_all ||
        insn->op == OP_FMV_X_W || program_is_compiled(guest->program, step->pc))
        return true;
    FindingKind kind = holds_single ? FINDING_SINGLE_AS_DOUBLE : FINDING_DOUBLE_AS_SINGLE;
    return checker_find(checker, (Finding){.kind = kind, reg, step->pc, checker->writers[reg]});
}

// A compiler knows which temporaries a callee leaves alone, and copies padding.
static bool check_read(Checker *checker, const Guest *guest, const Step *step, unsigned reg) {
    RegisterState state = checker->states[reg];
    if ((state == REGISTER_USABLE && reg < REG_F0) || only_preserves(checker, &step->insn, reg) ||
        ignores_operands(&step->insn))
        return true;
    if (state == REGISTER_USABLE)
        return check_precision(checker, guest, step, reg);
    checker->states[reg] = REGISTER_USABLE;
    if (program_is_compiled(guest->program, step->pc))
        return true;
    FindingKind kind = state == REGISTER_STALE ? FINDING_TEMPORARY : FINDING_UNWRITTEN_REGISTER;
    return checker_find(checker,
                        (Finding){.kind = kind, reg, step->pc, checker->writers[reg], 0, 0});
}

static bool check_service_reads(Checker *checker, const Guest *guest, const Step *step) {
    uint64_t reads = 0;
    if (!guest->csr.user_mode)
        service_registers(guest, &reads, &checker->service_writes);
    for (; reads; reads &= reads - 1)
        if (!check_read(checker, guest, step, (unsigned)__builtin_ctzll(reads)))
            return false;
    heap_note_service(checker, guest);
    return !checker->refused;
}

static bool check_reads(Checker *checker, const Guest *guest, const Step *step) {
    const Insn *insn = &step->insn;
    const uint8_t *states = checker->states;
    if (insn->op == OP_ECALL)
        return check_service_reads(checker, guest, step);
    return ((states[insn->rs1] | states[insn->rs2]) == REGISTER_USABLE &&
            (insn->rs1 | insn->rs2) < REG_F0) ||
           (check_read(checker, guest, step, insn->rs1) &&
            check_read(checker, guest, step, insn->rs2) &&
            check_read(checker, guest, step, insn->rs3));
}

static bool check_access(Checker *checker, const Guest *guest, const Step *step) {
    const Insn *insn = &step->insn;
    bool loads = insn->kind != CLASS_STORE && insn->kind != CLASS_FSTORE && insn->op != OP_SC_W;
    if (checker->heap.call != HEAP_NONE)
        return true;
    return check_bounds(checker, guest, step->address, insn->access, loads) &&
           (!loads || check_written(checker, guest, step->address, insn->access));
}

// After `back`, the guest is left alone until it is where the checker stopped.
static bool has_caught_up(Checker *checker, Guest *guest) {
    if (guest->instructions < checker->next) {
        checker->rewound = checker->wary = true;
        return false;
    }
    if (checker->rewound && guest->pc != checker->next_pc)
        checker_begin(checker, guest, true);
    checker->rewound = false;
    checker->wary = checker->deadline != UINT64_MAX;
    return true;
}

static __attribute__((noinline)) bool judge(Checker *checker, Guest *guest, const Step *step) {
    if (!has_caught_up(checker, guest) || checker->in_handler)
        return true;
    if (guest->instructions >= checker->deadline)
        return !(checker->refused = true);
    const Insn *insn = &step->insn;
    if (!check_reads(checker, guest, step) ||
        (insn->access && !check_access(checker, guest, step)) ||
        (is_indirect_jump(insn) && !check_return(checker, guest, step)))
        return false;
    return !is_saved_register(insn->rd) || check_note_saved(checker, guest, insn->rd) ||
           give_up(checker, guest->pc);
}

// Whether an integer load or store plainly needs no judging.
static inline bool is_safe_access(const Shadow *shadow, const Guest *guest, const Step *step) {
    if (shadow_ignores(shadow, step->address))
        return true;
    WordBits word = shadow_word(shadow, step->address);
    bool is_written = word.byte && (*word.byte & word.mask) == word.mask;
    if (!shadow_on_stack(shadow, step->address))
        return is_written;
    return step->address >= guest->x[REG_SP] && (step->insn.kind == CLASS_STORE || is_written);
}

// Most instructions pass here, without a call, which costs QEMU more than the checks do.
static bool before(Observer *self, Guest *guest, const Step *step) {
    Checker *checker = (Checker *)self;
    const Insn *insn = &step->insn;
    bool plain = insn->kind <= CLASS_STORE && insn->op != OP_JALR && !checker->wary &&
                 (uint32_t)guest->instructions == (uint32_t)checker->next &&
                 (checker->states[insn->rs1] | checker->states[insn->rs2]) == REGISTER_USABLE &&
                 !(((uint32_t)SAVED_OF_A_FILE & ~(uint32_t)checker->frame.changed) >> insn->rd &
                   checker->frame.returns) &&
                 (!insn->access || is_safe_access(&checker->shadow, guest, step));
    return plain || judge(checker, guest, step);
}

// Coroutines, longjmp and schedulers: other stacks are live, below sp and above it.
static void follow_stack_switch(Checker *checker) {
    check_drop_frames(checker);
    checker->shadow.stack_floor = checker->shadow.stack_end = 0;
}

static void follow_sp(Checker *checker, const Guest *guest, const Step *step) {
    uint32_t sp = guest->x[REG_SP];
    if (step->insn.kind == CLASS_LOAD && checker->frame.returns && sp != checker->frame.sp)
        follow_stack_switch(checker);
    else if (sp < checker->sp)
        checker->frame.grower = step->pc;
    else
        shadow_release_stack(&checker->shadow, checker->sp, sp);
    checker->sp = sp;
}

static void note_write(Checker *checker, unsigned reg, uint32_t pc) {
    checker->states[reg] = REGISTER_USABLE;
    checker->writers[reg] = pc;
    checker->floats |= reg >= REG_F0;
    checker->ra_spent &= reg != REG_RA;
}

static bool follow_system(Checker *checker, Guest *guest, const Step *step) {
    if (step->insn.op == OP_MRET || step->insn.op == OP_URET) {
        if (!checker->in_handler || guest->x[REG_SP] != checker->trap_sp)
            follow_stack_switch(checker);
        checker->in_handler = false;
        checker->sp = guest->x[REG_SP];
    }
    for (uint64_t writes = checker->service_writes; writes; writes &= writes - 1)
        note_write(checker, (unsigned)__builtin_ctzll(writes), step->pc);
    checker->service_writes = 0;
    return heap_follow_break(checker, guest, step->pc) && heap_follow_service(checker, guest);
}

// Bytes outside the blocks in use must stay unwritten in the shadow: see check_heap.c.
static bool follow_write(Checker *checker, Guest *guest, uint32_t address, uint32_t size) {
    if (shadow_on_stack(&checker->shadow, address))
        return shadow_write(&checker->shadow, guest->arena, address, size);
    const HeapBlock *block = heap_block_at(&checker->heap, address);
    if (!block || block->state == BLOCK_FREED || checker->heap.call != HEAP_NONE)
        return true;
    uint32_t end = block->state == BLOCK_FROM_SBRK ? address + size : block->address + block->size;
    return address >= end ||
           shadow_write(&checker->shadow, guest->arena, address, MIN_OF(size, end - address));
}

static __attribute__((noinline)) bool keep_books(Checker *checker, Guest *guest, const Step *step) {
    const Insn *insn = &step->insn;
    bool fits = true;
    note_write(checker, insn->rd, step->pc);
    if (insn->rd == REG_SP && !checker->in_handler)
        follow_sp(checker, guest, step);
    if (insn->kind == CLASS_JUMP)
        fits = (checker->in_handler || check_follow_jump(checker, guest, step)) &&
               heap_follow_jump(checker, guest, step->pc);
    else if (insn_stores(insn))
        fits = follow_write(checker, guest, step->address, insn->access);
    else if (insn->kind == CLASS_SYSTEM)
        fits = follow_system(checker, guest, step);
    return fits ? !checker->refused : give_up(checker, step->pc);
}

static bool note_plain_store(Shadow *shadow, const Step *step) {
    if (shadow_ignores(shadow, step->address))
        return true;
    WordBits word = shadow_word(shadow, step->address);
    if (!word.byte || step->insn.op != OP_SW || !shadow_on_stack(shadow, step->address))
        return word.byte && (*word.byte & word.mask) == word.mask;
    *word.byte |= word.mask;
    return true;
}

static bool after(Observer *self, Guest *guest, const Step *step) {
    Checker *checker = (Checker *)self;
    unsigned kind = step->insn.kind, rd = step->insn.rd;
    if (checker->rewound)
        return true;
    checker->next = guest->instructions;
    checker->next_pc = guest->pc;
    if (kind == CLASS_STORE)
        return note_plain_store(&checker->shadow, step) || keep_books(checker, guest, step);
    if (kind > CLASS_LOAD || kind == CLASS_JUMP || rd == REG_RA || rd == REG_SP)
        return keep_books(checker, guest, step);
    checker->states[rd] = REGISTER_USABLE;
    checker->writers[rd] = step->pc;
    return true;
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

static void begin_registers(Checker *checker, const Guest *guest, bool midway) {
    for (unsigned reg = 0; reg < REG_COUNT; reg++) {
        bool given = midway || reg == REG_ZERO || (reg < REG_F0 && guest->x[reg] != 0);
        bool argument = reg == REG_A0 || reg == REG_A1;
        checker->states[reg] = given      ? REGISTER_USABLE
                               : argument ? REGISTER_ARGUMENT
                                          : REGISTER_UNWRITTEN;
        checker->writers[reg] = guest->pc;
    }
    checker->began_pc = guest->pc;
    checker->floats = midway;
    checker->ra_spent = false;
}

void checker_begin(Checker *checker, Guest *guest, bool midway) {
    checker->observer = (Observer){.before = before,
                                   .after = after,
                                   .write = before_write,
                                   .trap = before_trap,
                                   .next = checker->observer.next};
    checker->program = guest->program;
    heap_begin(&checker->heap, guest->program, midway);
    checker->next = guest->instructions;
    checker->rewound = checker->in_handler = false;
    checker->sp = guest->x[REG_SP];
    begin_registers(checker, guest, midway);
    shadow_begin(&checker->shadow, guest, midway);
    checker->stack.size = 0;
    checker->shortened = midway;
    checker->frame = (CheckFrame){.link = guest->x[REG_RA],
                                  .entry = guest->pc,
                                  .sp = checker->sp,
                                  .grower = guest->pc,
                                  .returns = !midway && guest->program->entry_is_function};
}

void checker_release(Checker *checker, Arena *arena) {
    buffer_free(arena, &checker->stack);
    buffer_free(arena, &checker->shadow.stack);
    buffer_free(arena, &checker->shadow.heap);
    buffer_free(arena, &checker->heap.blocks);
}
