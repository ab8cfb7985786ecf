// Exceptions and interrupts inside the guest: M-mode traps as the privileged specification has
// them, and user traps as RARS has them.
#include "apps/vm/trap.h"

#include "apps/vm/clock.h"
#include "apps/vm/csr_access.h"
#include "apps/vm/protection.h"
#include "apps/vm/tallies.h"
#include "kernel/facts.h"

#define CAUSE_INTERRUPT 0x80000000u

enum { VECTORED_MACHINE = 1, VECTORED_RARS = 2, VECTOR_MODE = 3, FIRST_LOCAL_INTERRUPT = 16 };

void trap_reset(Guest *guest) {
    const Platform *platform = platform_of(guest);
    guest->csr = (Csrs){.machine.pending = platform->first_mip,
                        .mcounteren = platform->first_mcounteren,
                        .float_off = BOARD_HAS_OTHER_CHIPS && platform->has_zcmp &&
                                     guest->program->compressed};
    protection_reset(guest);
}

static inline bool holds_code(const Guest *guest, uint32_t address) {
    const Program *program = guest->program;
    if (address - program->map->text < program->text.size)
        return true;
    const Region *region = map_region_at(program->map, address);
    return region && region->access & REGION_EXECUTE &&
           (region->access & REGION_WRITE || program->map->mixed);
}

static uint32_t handler_address(const TrapCsrs *bank, uint32_t cause, uint32_t vectored) {
    bool by_cause = cause & CAUSE_INTERRUPT && (bank->vector & VECTOR_MODE) == vectored;
    return (bank->vector & ~VECTOR_MODE) + (by_cause ? 4 * (cause & ~CAUSE_INTERRUPT) : 0);
}

static inline bool has_machine_handler(const Guest *guest) {
    uint32_t base = guest->csr.machine.vector & ~VECTOR_MODE;
    return guest->csr.machine.vector != 0 && holds_code(guest, base);
}

static inline void enter(Guest *guest, TrapCsrs *bank, uint32_t handler, uint32_t cause,
                         uint32_t value) {
    for (Observer *observer = guest->observers; observer; observer = observer->next)
        if (observer->trap)
            observer->trap(observer, guest);
    if (guest->tallies)
        tallies_divert(guest->tallies, guest->pc, handler, false);
    bank->epc = guest->pc;
    bank->cause = cause;
    bank->value = value;
    guest->pc = handler;
    guest->csr.reserved = false;
}

static inline void enter_machine(Guest *guest, uint32_t cause, uint32_t value) {
    Csrs *csr = &guest->csr;
    enter(guest, &csr->machine, handler_address(&csr->machine, cause, VECTORED_MACHINE), cause,
          value);
    uint32_t status = csr->machine.status;
    csr->machine.status = (status & ~(MSTATUS_MIE | MSTATUS_MPIE | MSTATUS_MPP)) |
                          (status & MSTATUS_MIE ? MSTATUS_MPIE : 0) |
                          (csr->user_mode ? 0 : MSTATUS_MPP);
    csr->user_mode = false;
    if (platform_of(guest)->entered_trap)
        platform_of(guest)->entered_trap(guest, cause);
}

// False if utvec leads to no instruction.
static bool enter_user(Guest *guest, uint32_t cause, uint32_t value) {
    TrapCsrs *user = &guest->csr.user;
    uint32_t handler = handler_address(user, cause, VECTORED_RARS);
    if (!holds_code(guest, handler))
        return false;
    enter(guest, user, handler, cause, value);
    user->status = USTATUS_UPIE;
    return true;
}

static uint32_t leave_machine(Csrs *csr) {
    uint32_t status = csr->machine.status;
    csr->user_mode = !(status & MSTATUS_MPP);
    if (csr->user_mode)
        status &= ~MSTATUS_MPRV;
    csr->machine.status = (status & ~(MSTATUS_MIE | MSTATUS_MPP)) | MSTATUS_MPIE |
                          (status & MSTATUS_MPIE ? MSTATUS_MIE : 0);
    return csr->machine.epc;
}

static uint32_t leave_user(Csrs *csr) {
    csr->user.status = csr->user.status & USTATUS_UPIE ? USTATUS_UIE : 0;
    return csr->user.epc;
}

bool trap_ecall(Guest *guest) {
    if (guest->csr.user_mode)
        return guest_raise(
            guest, CAUSE_ECALL_U, 0,
            "an ecall from U-mode needs a handler in mtvec; services answer only M-mode");
    if (platform_of(guest)->handler_takes_ecall && has_machine_handler(guest))
        return guest_raise(guest, CAUSE_ECALL_M, 0, NULL);
    guest->readings.asked = false;
    bool completed = service_call(guest);
    if (!guest->readings.asked) // any service but a clock's may take long
        clock_expire(guest);
    return completed;
}

static bool execute_ebreak(Guest *guest) {
    if (has_machine_handler(guest))
        return guest_raise(guest, CAUSE_BREAKPOINT, 0, NULL);
    guest->stop = STOP_EBREAK;
    return true;
}

// No device's plans depend on mstatus, so after mret there may be nothing new to look at.
bool trap_return(Guest *guest, const Insn *insn, uint32_t *next_pc) {
    Csrs *csr = &guest->csr;
    if (insn->op == OP_URET) {
        *next_pc = leave_user(csr);
        guest->resync = true;
        return true;
    }
    if (csr->user_mode)
        return guest_raise(guest, CAUSE_ILLEGAL, insn->word, "mret needs M-mode");
    *next_pc = leave_machine(csr);
    void (*left_trap)(Guest *) = platform_of(guest)->left_trap;
    if (left_trap || csr->user_mode || trap_needs_poll(guest))
        guest->resync = true;
    if (left_trap)
        left_trap(guest);
    return true;
}

bool trap_execute(Guest *guest, const Insn *insn, uint32_t *next_pc) {
    Csrs *csr = &guest->csr;
    switch (insn->op) {
    case OP_ECALL: return trap_ecall(guest);
    case OP_EBREAK: return execute_ebreak(guest);
    case OP_URET:
    case OP_MRET: return trap_return(guest, insn, next_pc);
    case OP_WFI:
        if (csr->user_mode && csr->machine.status & MSTATUS_TW)
            return guest_raise(guest, CAUSE_ILLEGAL, insn->word, "mstatus.TW forbids wfi here");
        csr->waiting = guest->resync = true;
        return true;
    default: return csr_execute(guest, insn);
    }
}

// A service that meets a bad address is at fault itself; no instruction of the guest's was.
static bool came_from_service(const Guest *guest) {
    Cause cause = guest->fault.cause;
    uint32_t word;
    return cause >= CAUSE_LOAD_MISALIGNED && cause <= CAUSE_STORE_ACCESS &&
           guest_peek(guest, guest->pc, &word, sizeof word) && word == isa_ops[OP_ECALL].match;
}

static bool is_unknown_service(const Guest *guest) {
    return guest->fault.cause == CAUSE_ECALL_U && !guest->csr.user_mode;
}

// RARS gives utval only for loads and stores, and traps an unknown service but no other ecall.
static bool deliver_to_user(Guest *guest) {
    const Fault *fault = &guest->fault;
    if (!(guest->csr.user.status & USTATUS_UIE))
        return false;
    if (is_unknown_service(guest))
        return enter_user(guest, CAUSE_ECALL_U, 0);
    if (fault->cause == CAUSE_BREAKPOINT || fault->cause > CAUSE_STORE_ACCESS)
        return false;
    if (!enter_user(guest, fault->cause, fault->cause >= CAUSE_LOAD_MISALIGNED ? fault->value : 0))
        return false;
    if (fault->cause == CAUSE_FETCH_MISALIGNED)
        guest->csr.user.epc = fault->value; // RARS jumps first and faults there
    return true;
}

static bool deliver_to_machine(Guest *guest) {
    const Csrs *csr = &guest->csr;
    // A fault in the handler's first instruction would repeat for ever.
    bool in_handler = !csr->user_mode && guest->pc == (csr->machine.vector & ~VECTOR_MODE);
    if (guest->fault.cause >= CAUSE_SERVICE || is_unknown_service(guest) || in_handler ||
        !has_machine_handler(guest))
        return false;
    enter_machine(guest, guest->fault.cause, guest->fault.value);
    return true;
}

bool trap_deliver(Guest *guest) {
    return !came_from_service(guest) && (deliver_to_user(guest) || deliver_to_machine(guest));
}

static uint32_t machine_enabled(const Csrs *csr) {
    return csr->user_mode || csr->machine.status & MSTATUS_MIE ? csr->machine.enabled : 0;
}

static uint32_t user_enabled(const Csrs *csr) {
    uint32_t known = UIP_SOFTWARE | UIP_TIMER | UIP_EXTERNAL;
    return csr->user.status & USTATUS_UIE ? csr->user.enabled & known : 0;
}

bool trap_can_interrupt(const Guest *guest) {
    return machine_enabled(&guest->csr) || user_enabled(&guest->csr);
}

bool trap_needs_poll(const Guest *guest) {
    return guest->update_owed || guest->csr.machine.pending & machine_enabled(&guest->csr);
}

static uint32_t held_interrupts(const Csrs *csr) {
    return (csr->held_external ? UIP_EXTERNAL : 0) | (csr->held_timer ? UIP_TIMER : 0);
}

static void stop_without_handler(Guest *guest, uint32_t vector, const char *detail) {
    guest_raise(guest, CAUSE_FETCH_ACCESS, vector, detail);
    guest->stop = STOP_FAULT;
}

// The machine's own interrupts come first, the highest number foremost; then the standard order.
static uint32_t most_urgent(uint32_t ready) {
    if (ready >> FIRST_LOCAL_INTERRUPT)
        return 31 - (uint32_t)__builtin_clz(ready);
    if (ready & MIP_EXTERNAL)
        return __builtin_ctz(MIP_EXTERNAL);
    return ready & MIP_SOFTWARE ? __builtin_ctz(MIP_SOFTWARE) : __builtin_ctz(MIP_TIMER);
}

static void take_machine_interrupt(Guest *guest) {
    uint32_t ready = guest->csr.machine.pending & machine_enabled(&guest->csr);
    if (!ready)
        return;
    uint32_t code = most_urgent(ready);
    if (has_machine_handler(guest))
        enter_machine(guest, CAUSE_INTERRUPT | code, 0);
    else
        stop_without_handler(guest, guest->csr.machine.vector,
                             "an interrupt came, but mtvec does not point to a handler");
}

__attribute__((noinline)) static void take_user_interrupt(Guest *guest) {
    Csrs *csr = &guest->csr;
    csr->user.pending |= held_interrupts(csr);
    uint32_t ready =
        (held_interrupts(csr) | (csr->user.pending & UIP_SOFTWARE)) & user_enabled(csr);
    if (!ready || guest->stop != STOP_NONE)
        return;
    uint32_t code = ready & UIP_EXTERNAL ? 8 : ready & UIP_SOFTWARE ? 0 : 4;
    uint16_t none = 0, *held = code == 8 ? &csr->held_external : code ? &csr->held_timer : &none;
    if (!enter_user(guest, CAUSE_INTERRUPT | code, *held)) {
        stop_without_handler(guest, csr->user.vector,
                             "an interrupt came, but utvec does not point to a handler");
        return;
    }
    *held = 0;
    csr->user.pending &= ~(1u << code);
}

// RARS's wfi ends on any interrupt, enabled or not; a program that set mie expects only its own.
static bool ends_wait(const Csrs *csr) {
    return csr->machine.pending & csr->machine.enabled ||
           held_interrupts(csr) & (csr->machine.enabled ? csr->user.enabled : ~0u);
}

// Under `clock steps` a wait skips from event to event. A busy device, such as a PWM, can keep that
// going although the interrupt never comes.
static void wait_once(Guest *guest, const Outlook *outlook) {
    if (guest->csr.clock.by_steps && ++guest->waits > LIMIT_EVENTS_IN_A_WAIT) {
        guest_raise(guest, CAUSE_ENDLESS, guest->pc,
                    "wfi waits for an interrupt that does not come");
        guest->stop = STOP_FAULT;
    } else if (guest->preempt || (!BOARD_HAS_INTERRUPTS && guest->waits % 4096 == 4095)) {
        guest->preempt = false;
        guest->stop = STOP_SLICE;
    } else {
        devices_wait(guest, outlook);
    }
}

__attribute__((noinline)) static void wait(Guest *guest, Outlook *outlook) {
    while (guest->stop == STOP_NONE && !ends_wait(&guest->csr)) {
        wait_once(guest, outlook);
        if (guest->stop == STOP_NONE)
            devices_update(guest, outlook);
    }
    if (guest->stop == STOP_NONE) {
        guest->csr.waiting = false;
        guest->waits = 0;
    }
}

uint32_t trap_poll(Guest *guest) {
    const Csrs *csr = &guest->csr;
    guest->update_owed = false;
    Outlook outlook;
    devices_update(guest, &outlook);
    if (csr->waiting)
        wait(guest, &outlook);
    if (guest->stop != STOP_NONE)
        return 1;
    if (csr->machine.pending & csr->machine.enabled)
        take_machine_interrupt(guest);
    if (csr->held_external | csr->held_timer | csr->user.pending)
        take_user_interrupt(guest);
    return devices_budget(guest, &outlook);
}
