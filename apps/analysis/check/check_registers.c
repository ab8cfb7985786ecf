// The checks on the registers that an instruction reads.
#include "apps/analysis/check/checker.h"
#include "apps/analysis/debug/place.h"

void registers_begin(Checker *checker, const Guest *guest, bool midway) {
    checker->unusable = (RegisterSet){{UINT32_MAX, UINT32_MAX}};
    for (unsigned reg = 0; reg < REG_COUNT; reg++) {
        checker->writers[reg] = NEVER_WRITTEN;
        if (midway || reg == REG_ZERO || (reg < REG_F0 && guest->x[reg] != 0))
            follow_register(checker, reg, guest->pc);
    }
    checker->began_pc = guest->pc;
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

// Code may put a register away for its owner without knowing whether it holds anything. A program
// may also test argc and argv, though it was given none.
static bool only_preserves(const Checker *checker, const Insn *insn, unsigned reg) {
    bool stored = insn_stores(insn) && reg == insn->rs2 && reg != insn->rs1;
    if ((reg == REG_A0 || reg == REG_A1) && checker->writers[reg] == NEVER_WRITTEN)
        return stored || is_move(insn) || insn->kind == CLASS_BRANCH;
    if (stored && (insn->rs1 == REG_SP || reg == REG_RA))
        return true;
    bool is_callers = set_has(&SAVED_REGISTERS, reg) && frame_returns(innermost_frame(checker));
    return (stored || is_move(insn)) && (reg == REG_RA || is_callers);
}

bool reads_double(const Guest *guest, const Insn *insn) {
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
    bool is_single = holds_single(guest, reg);
    bool copies_all = insn->op == OP_FSGNJ_D && is_move(insn);
    bool is_fresh = register_bits(guest, reg) == 0 && checker->writers[reg] == checker->began_pc;
    if (is_single != reads_double(guest, insn) || is_fresh || copies_all ||
        insn->op == OP_FMV_X_W || program_is_compiled(guest->program, step->pc))
        return true;
    FindingKind kind = is_single ? FINDING_SINGLE_AS_DOUBLE : FINDING_DOUBLE_AS_SINGLE;
    return checker_find(checker, (Finding){.kind = kind, reg, step->pc, checker->writers[reg]});
}

// A compiler knows which temporaries a callee leaves alone, and copies padding.
static bool check_read(Checker *checker, const Guest *guest, const Step *step, unsigned reg) {
    bool is_usable = !set_has(&checker->unusable, reg);
    if ((is_usable && reg < REG_F0) || only_preserves(checker, &step->insn, reg) ||
        ignores_operands(&step->insn))
        return true;
    if (is_usable)
        return check_precision(checker, guest, step, reg);
    Finding finding = {.kind = FINDING_TEMPORARY, reg, step->pc, checker->last_return - 4};
    if (checker->writers[reg] == NEVER_WRITTEN)
        finding = (Finding){.kind = FINDING_UNWRITTEN_REGISTER, reg, step->pc, checker->began_pc};
    follow_register(checker, reg, checker->began_pc); // so that it is reported once
    return program_is_compiled(guest->program, step->pc) || checker_find(checker, finding);
}

static bool check_service_reads(Checker *checker, const Guest *guest, const Step *step) {
    uint64_t reads = 0;
    if (guest->csr.user_mode)
        return true;
    service_registers(guest, &reads, &checker->service_writes);
    for (; reads; reads &= reads - 1)
        if (!check_read(checker, guest, step, (unsigned)__builtin_ctzll(reads)))
            return false;
    return check_heap_service(checker, guest);
}

bool check_reads(Checker *checker, const Guest *guest, const Step *step) {
    const Insn *insn = &step->insn;
    if (insn->op == OP_ECALL)
        return check_service_reads(checker, guest, step);
    return check_read(checker, guest, step, insn->rs1) &&
           check_read(checker, guest, step, insn->rs2) &&
           check_read(checker, guest, step, insn->rs3);
}
