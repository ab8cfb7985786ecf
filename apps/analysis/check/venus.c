// The calling convention as Venus's -cc checks it, so that a program passes here exactly when it
// passes there. A call is a jal to a global label. A function may read only the registers that it
// has set and the arguments that its caller had set; it must `sw` an s register before it writes
// it; and only a0 comes back.
#include "apps/analysis/check/checker.h"

#define KEPT_REGISTERS (SAVED_OF_A_FILE | 1u << REG_SP)
#define ARGUMENT_REGISTERS REGISTER_RANGE(REG_A0, REG_A7)

enum { KEPT_COUNT = 13 };

typedef struct VenusCall {
    uint32_t link, entry;
    uint32_t set, stored;      // the caller's
    uint32_t kept[KEPT_COUNT]; // the values of KEPT_REGISTERS, in order
} VenusCall;

typedef struct VenusChecker {
    Observer observer;
    Checker *checker;
    uint32_t set, stored; // bit n: register n
    Buffer globals;       // the addresses of the global labels
    Buffer calls;
} VenusChecker;

static VenusCall *innermost(const VenusChecker *venus) {
    return venus->calls.size ? (VenusCall *)(venus->calls.bytes + venus->calls.size) - 1 : NULL;
}

static void find(VenusChecker *venus, Finding finding) {
    if (!venus->checker->refused) {
        finding.function = innermost(venus) ? innermost(venus)->entry : 0;
        checker_report(venus->checker, finding);
    }
}

static bool is_global(const VenusChecker *venus, uint32_t address) {
    for (size_t i = 0; i < venus->globals.size / sizeof address; i++)
        if (((const uint32_t *)venus->globals.bytes)[i] == address)
            return true;
    return false;
}

static void follow_call(VenusChecker *venus, Guest *guest, uint32_t link) {
    VenusCall call = {link, guest->pc, venus->set, venus->stored, {0}};
    for (unsigned reg = 0, count = 0; reg < REG_F0; reg++)
        if (KEPT_REGISTERS >> reg & 1)
            call.kept[count++] = guest->x[reg];
    if (!buffer_append(guest->arena, &venus->calls, &call, sizeof call))
        find(venus, (Finding){.kind = FINDING_NO_ROOM});
    venus->set = (venus->set & ARGUMENT_REGISTERS) | 1u << REG_SP;
    venus->stored = 0;
}

static void follow_return(VenusChecker *venus, const Guest *guest, uint32_t pc) {
    const VenusCall *call = innermost(venus);
    const uint32_t *kept = call->kept;
    for (unsigned reg = 0; reg < REG_F0; reg++)
        if (KEPT_REGISTERS >> reg & 1 && guest->x[reg] != *kept++)
            find(venus,
                 (Finding){.kind = reg == REG_SP ? FINDING_STACK_POINTER : FINDING_SAVED_REGISTER,
                           reg,
                           pc,
                           venus->checker->writers[reg],
                           kept[-1],
                           guest->x[reg]});
    uint32_t survivors = KEPT_REGISTERS | 1u << REG_GP | 1u << REG_TP;
    venus->set = (call->set & survivors) | (venus->set & 1u << REG_A0);
    venus->stored = call->stored;
    venus->calls.size -= sizeof *call;
}

static void check_read(VenusChecker *venus, unsigned reg, uint32_t pc) {
    if (reg != REG_ZERO && reg < REG_F0 && !(venus->set >> reg & 1))
        find(venus, (Finding){.kind = FINDING_UNSET_READ, reg, pc});
}

static bool after(Observer *self, Guest *guest, const Step *step) {
    VenusChecker *venus = (VenusChecker *)self;
    const Insn *insn = &step->insn;
    uint32_t link = step->pc + insn->size, written = insn->rd < REG_F0 ? 1u << insn->rd : 0;
    check_read(venus, insn->rs1, step->pc);
    if (insn->kind != CLASS_STORE)
        check_read(venus, insn->rs2, step->pc);
    if (is_indirect_jump(insn) && insn->rs1 == REG_RA && innermost(venus) &&
        innermost(venus)->link == guest->pc)
        follow_return(venus, guest, step->pc);
    else if (insn->op == OP_JAL && guest->pc != link && is_global(venus, guest->pc))
        follow_call(venus, guest, link);
    if (written & SAVED_OF_A_FILE & ~venus->stored)
        find(venus, (Finding){.kind = FINDING_UNSAVED_WRITE, insn->rd, step->pc});
    venus->set |= written;
    if (insn->op == OP_SW)
        venus->stored |= 1u << insn->rs2;
    return !venus->checker->refused;
}

bool venus_attach(Checker *checker, Guest *guest) {
    VenusChecker *venus = checker->venus = arena_alloc(guest->arena, sizeof *venus);
    if (!venus)
        return false;
    *venus = (VenusChecker){.observer.after = after,
                            .checker = checker,
                            .set = 1u << REG_A0 | 1u << REG_A1 | 1u << REG_SP | 1u << REG_RA,
                            .stored = KEPT_REGISTERS};
    guest_observe(guest, &venus->observer);
    SymbolInfo symbol;
    for (const Symbol *cursor = NULL; program_next_symbol(guest->program, &cursor, &symbol);)
        if (symbol.global &&
            !buffer_append(guest->arena, &venus->globals, &symbol.value, sizeof symbol.value))
            return false;
    return true;
}

void venus_detach(Checker *checker, Guest *guest) {
    if (!checker->venus)
        return;
    guest_unobserve(guest, &checker->venus->observer);
    buffer_free(guest->arena, &checker->venus->globals);
    buffer_free(guest->arena, &checker->venus->calls);
    checker->venus = NULL;
}
