// The guest's own traps and CSR instructions, as the run loop calls them.
#pragma once

#include "apps/vm/guest.h"

// Start-up values, for guest->program's machine.
void trap_reset(Guest *guest);

// A CLASS_CSR or CLASS_SYSTEM instruction at guest->pc, with guest->instructions up to date. An
// ecall goes to the guest's handler or to service_call. True if it completed, and is to be counted:
// *next_pc, which comes in as the next instruction, is then where to go. Either way it may have set
// guest->stop.
bool trap_execute(Guest *guest, const Insn *insn, uint32_t *next_pc);

// The same for an ecall, and for mret or uret.
bool trap_ecall(Guest *guest);
bool trap_return(Guest *guest, const Insn *insn, uint32_t *next_pc);

// Enters the guest's handler for guest->fault. False if it has none.
bool trap_deliver(Guest *guest);

// Called between instructions: updates devices, takes a pending interrupt, and may set guest->stop.
// Returns how many instructions may run before the next call, at least 1.
uint32_t trap_poll(Guest *guest);

// Whether an interrupt could still end a jump to itself.
bool trap_can_interrupt(const Guest *guest);

// After a change to mstatus: whether an interrupt might be taken now.
bool trap_needs_poll(const Guest *guest);

// For the debugger: no privilege check, no fault. False for an unknown CSR.
bool csr_peek(const Guest *guest, uint32_t number, uint32_t *value);
bool csr_poke(Guest *guest, uint32_t number, uint32_t value);
