// Zicsr: which CSRs exist, who may use them, and which of their bits can be written.
#include "apps/vm/clock.h"
#include "apps/vm/csr_access.h"
#include "apps/vm/protection.h"
#include "apps/vm/trap.h"

#include <stddef.h>

enum {
    CSR_USTATUS = 0x000,
    CSR_FFLAGS = 0x001,
    CSR_FRM = 0x002,
    CSR_FCSR = 0x003,
    CSR_UIP = 0x044,
    CSR_MSTATUS = 0x300,
    CSR_MISA = 0x301,
    CSR_MIE = 0x304,
    CSR_MTVEC = 0x305,
    CSR_MCOUNTEREN = 0x306,
    CSR_MEPC = 0x341,
    CSR_MIP = 0x344,
    CSR_MCYCLE = 0xb00,
    CSR_CYCLE = 0xc00,
    CSR_MACHINE = 0x300, // set in the number of every M-mode CSR
};

// The funct3 field of a CSR instruction.
enum { FUNCTION_WRITE = 1, FUNCTION_SET = 2, FUNCTION_CLEAR = 3, FUNCTION_IMMEDIATE = 4 };

enum { COUNTER_CYCLE, COUNTER_TIME, COUNTER_INSTRET };

#define MSTATUS_SD 0x80000000u
#define MISA_RV32IMAFDU 0x40101129u
#define MISA_C 0x4u

// A user trap CSR and its M-mode twin differ only in CSR_MACHINE. Gives -1 for any other CSR.
static int trap_csr_offset(uint32_t number) {
    switch (number >= CSR_MACHINE ? number - CSR_MACHINE : number) {
    case 0x00: return offsetof(TrapCsrs, status);
    case 0x04: return offsetof(TrapCsrs, enabled);
    case 0x05: return offsetof(TrapCsrs, vector);
    case 0x40: return offsetof(TrapCsrs, scratch);
    case 0x41: return offsetof(TrapCsrs, epc);
    case 0x42: return offsetof(TrapCsrs, cause);
    case 0x43: return offsetof(TrapCsrs, value);
    case 0x44: return offsetof(TrapCsrs, pending);
    default: return -1;
    }
}

static uint32_t *trap_csr(const Csrs *csr, uint32_t number) {
    int offset = trap_csr_offset(number);
    const TrapCsrs *bank = number >= CSR_MACHINE ? &csr->machine : &csr->user;
    return offset < 0 ? NULL : (uint32_t *)((const char *)bank + offset);
}

// Features that start-up code commonly sets up, and that the guest lacks. Each CSR reads as zero
// and ignores writes.
static bool is_always_zero(uint32_t number) {
    uint32_t low_half = number & ~CSR_HIGH_HALF;
    return number == 0x180 || number == 0x302 || number == 0x303 || // satp, medeleg, mideleg
           number == 0x30a || number == 0x31a ||                    // menvcfg
           number == 0x310 || number == 0x320 ||                    // mstatush, mcountinhibit
           (number >= 0x323 && number <= 0x33f) ||                  // mhpmevent
           (number >= 0x3a0 && number <= 0x3ef) ||                  // pmpcfg, pmpaddr
           (number >= 0x7a0 && number <= 0x7a3) ||                  // tselect, tdata
           (low_half >= 0xb03 && low_half <= 0xb1f) ||              // mhpmcounter
           (number >= 0xf11 && number <= 0xf15);                    // identity, mhartid
}

// The COUNTER_ that a CSR is half of, or -1.
static int counter_of(uint32_t number) {
    uint32_t low_half = number & ~CSR_HIGH_HALF;
    if (low_half - CSR_CYCLE <= COUNTER_INSTRET)
        return (int)(low_half - CSR_CYCLE);
    if (low_half == CSR_MCYCLE + COUNTER_CYCLE || low_half == CSR_MCYCLE + COUNTER_INSTRET)
        return (int)(low_half - CSR_MCYCLE);
    return -1;
}

static uint64_t counter_value(const Guest *guest, int counter) {
    if (counter == COUNTER_TIME)
        return devices_mtime(guest);
    if (counter == COUNTER_INSTRET)
        return guest->instructions + guest->csr.instret_offset;
    return guest->instructions + guest->stall_cycles + guest->csr.cycle_offset;
}

// `increment` is what the counter is about to gain, which the written value overrides.
static void write_counter(Guest *guest, uint32_t number, uint32_t half, unsigned increment) {
    int counter = counter_of(number);
    uint64_t old = counter_value(guest, counter);
    uint64_t value =
        number & CSR_HIGH_HALF ? (uint64_t)half << 32 | (uint32_t)old : old >> 32 << 32 | half;
    Csrs *csr = &guest->csr;
    *(counter == COUNTER_CYCLE ? &csr->cycle_offset : &csr->instret_offset) +=
        value - old - increment;
}

// RARS programs use floats without turning them on. So floats become illegal only when FS is
// cleared after it has been set.
static void write_mstatus(Csrs *csr, uint32_t value) {
    uint32_t old = csr->machine.status;
    uint32_t previous_mode = value & MSTATUS_MPP;
    if (previous_mode != 0 && previous_mode != MSTATUS_MPP)
        previous_mode = old & MSTATUS_MPP;
    value &= MSTATUS_MIE | MSTATUS_MPIE | MSTATUS_FS | MSTATUS_MPRV | MSTATUS_TW;
    if ((value & MSTATUS_FS) == MSTATUS_FS)
        value |= MSTATUS_SD;
    if ((old | value) & MSTATUS_FS)
        csr->float_off = !(value & MSTATUS_FS);
    csr->machine.status = value | previous_mode;
}

static uint32_t writable_bits(const Guest *guest, uint32_t number, uint32_t value) {
    switch (number) {
    case CSR_USTATUS: return USTATUS_UIE | USTATUS_UPIE;
    case CSR_MIE:
        return MIP_SOFTWARE | MIP_TIMER | MIP_EXTERNAL | platform_of(guest)->local_interrupts;
    case CSR_MTVEC: return value & 2 ? 0 : ~0u; // modes 2 and 3 are reserved
    case CSR_MEPC: return guest->program->compressed ? ~1u : ~3u;
    case CSR_MIP: return 0;
    default: return ~0u;
    }
}

static bool is_read_only(uint32_t number) {
    return number >= CSR_CYCLE;
}

static void write_csr(Guest *guest, uint32_t number, uint32_t value, unsigned increment) {
    Csrs *csr = &guest->csr;
    uint32_t *field = trap_csr(csr, number);
    bool had_floats = csr_floats_work(csr);
    if (number == CSR_MSTATUS) {
        write_mstatus(csr, value);
        guest->resync |= trap_needs_poll(guest);
    } else if (field) {
        *field ^= (*field ^ value) & writable_bits(guest, number, value);
        const TrapCsrs *bank = number >= CSR_MACHINE ? &csr->machine : &csr->user;
        guest->resync |=
            field == &bank->status || field == &bank->enabled || field == &bank->pending;
    } else if (number == CSR_FFLAGS) {
        csr->fflags = value & 0x1f;
    } else if (number == CSR_FRM) {
        csr->frm = value & 7;
    } else if (number == CSR_FCSR) {
        csr->fflags = value & 0x1f;
        csr->frm = value >> 5 & 7;
    } else if (number == CSR_MCOUNTEREN) {
        csr->mcounteren = value & 7;
    } else if (counter_of(number) >= 0) {
        write_counter(guest, number, value, increment);
    } else {
        protection_write(guest, number, value);
    }
    guest->resync |= csr_floats_work(csr) != had_floats;
}

static bool peek_standard(const Guest *guest, uint32_t number, uint32_t *value) {
    const Csrs *csr = &guest->csr;
    const uint32_t *field = trap_csr(csr, number);
    if (field)
        *value = *field;
    else if (number == CSR_FFLAGS)
        *value = csr->fflags;
    else if (number == CSR_FRM)
        *value = csr->frm;
    else if (number == CSR_FCSR)
        *value = (uint32_t)csr->frm << 5 | csr->fflags;
    else if (number == CSR_MISA)
        *value = MISA_RV32IMAFDU | (guest->program->compressed ? MISA_C : 0);
    else if (number == CSR_MCOUNTEREN)
        *value = csr->mcounteren;
    else if (counter_of(number) >= 0)
        *value = half_of(counter_value(guest, counter_of(number)), number);
    else if (protection_peek(guest, number, value))
        return true;
    else if (is_always_zero(number))
        *value = 0;
    else
        return false;
    return true;
}

static bool peek_own(const Guest *guest, uint32_t number, uint32_t operand, uint32_t *value) {
    const Platform *platform = platform_of(guest);
    return platform->peek_csr && platform->peek_csr(guest, number, operand, value);
}

static void write_own(Guest *guest, uint32_t number, uint32_t operand, uint32_t value) {
    if (platform_of(guest)->write_csr)
        platform_of(guest)->write_csr(guest, number, operand, value);
    guest->resync = true;
}

bool csr_peek(const Guest *guest, uint32_t number, uint32_t *value) {
    return peek_own(guest, number, 0, value) || peek_standard(guest, number, value);
}

bool csr_poke(Guest *guest, uint32_t number, uint32_t value) {
    uint32_t old;
    if (is_read_only(number) || !csr_peek(guest, number, &old))
        return false;
    if (peek_own(guest, number, value, &old))
        write_own(guest, number, value, value);
    else
        write_csr(guest, number, value, 0);
    return true;
}

// Why the guest may not use a CSR that exists, or NULL.
static const char *refusal(const Csrs *csr, uint32_t number, bool writes) {
    if (writes && is_read_only(number))
        return "this CSR is read-only";
    if (csr->float_off && number >= CSR_FFLAGS && number <= CSR_FCSR)
        return "floating point is turned off in mstatus.FS";
    if (!csr->user_mode)
        return NULL;
    if (number & CSR_MACHINE)
        return "this CSR needs M-mode, and the program is in U-mode";
    if (counter_of(number) >= 0 && !(csr->mcounteren >> counter_of(number) & 1))
        return "mcounteren does not open this counter to U-mode";
    return NULL;
}

// The instruction's rs1 field: a register's number, or the operand itself.
static uint32_t source_field(const Guest *guest, const Insn *insn) {
    uint32_t source = insn->word >> 15 & 31;
    if (insn->word >> 12 & FUNCTION_IMMEDIATE && !insn->rd) // RARS runs these with all twelve bits
        program_wide_immediate(guest->program, guest->pc, &source);
    return source;
}

bool csr_execute(Guest *guest, const Insn *insn) {
    uint32_t number = insn->word >> 20, source = source_field(guest, insn), old;
    uint32_t function = insn->word >> 12 & 7, operation = function & ~FUNCTION_IMMEDIATE;
    uint32_t operand = function & FUNCTION_IMMEDIATE ? source : guest->x[source];
    bool writes = operation == FUNCTION_WRITE || source != 0;
    if (number == CSR_MIP || number == CSR_UIP) {
        devices_update(guest, &(Outlook){0});
        if (guest->stop != STOP_NONE)
            return false;
    }
    bool own = peek_own(guest, number, operand, &old);
    const char *problem = own || peek_standard(guest, number, &old)
                              ? refusal(&guest->csr, number, writes)
                              : "there is no such CSR";
    if (problem)
        return guest_raise(guest, CAUSE_ILLEGAL, insn->word, problem);
    if (!own && counter_of(number) == COUNTER_TIME)
        old = csr_read_time(guest, number);
    uint32_t value = operand;
    if (operation != FUNCTION_WRITE)
        value = operation == FUNCTION_SET ? old | operand : old & ~operand;
    if (writes && own)
        write_own(guest, number, operand, value);
    else if (writes)
        write_csr(guest, number, value, 1);
    if (insn->rd)
        guest->x[insn->rd] = old;
    return true;
}

CsrShortcut csr_shortcut(const Guest *guest, const Insn *insn, size_t *offset) {
    uint32_t number = insn->word >> 20, value;
    bool reads_only = insn->op == OP_CSRRS && insn->rs1 == REG_ZERO;
    const uint32_t *field = trap_csr(&guest->csr, number);
    if (peek_own(guest, number, 0, &value) || refusal(&guest->csr, number, !reads_only))
        return SHORTCUT_NONE;
    if (counter_of(number) == COUNTER_TIME) // mcounteren may close it to U-mode later
        return guest->csr.user_mode ? SHORTCUT_NONE : SHORTCUT_TIME;
    if (!field || number == CSR_MIP || number == CSR_UIP)
        return SHORTCUT_NONE;
    *offset = (size_t)((const char *)field - (const char *)guest);
    bool is_scratch = field == &guest->csr.machine.scratch || field == &guest->csr.user.scratch;
    return reads_only || (is_scratch && insn->op == OP_CSRRW) ? SHORTCUT_FIELD : SHORTCUT_NONE;
}
