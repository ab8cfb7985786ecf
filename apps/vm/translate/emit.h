// The parts that write generated code, at Translator.cursor. translator.h has the overall picture.
#pragma once

#include "apps/vm/translate/translator.h"

// emit.c

void emit(Translator *translator, Op op, unsigned rd, unsigned rs1, unsigned rs2, int32_t imm);
void emit_constant(Translator *translator, unsigned host, uint32_t constant);

// Puts all but the low 12 bits of a constant in a register, and returns what is to be added.
int32_t emit_upper(Translator *translator, unsigned host, uint32_t constant);

// A branch forwards; end_skip makes it go to the cursor.
uint32_t *emit_skip(Translator *translator, Op branch, unsigned rs1, unsigned rs2);
void end_skip(Translator *translator, uint32_t *branch);

// The host register to read a value from, which may be `temporary`.
unsigned emit_source(Translator *translator, unsigned value, unsigned temporary);

// The host register to compute a guest register in, which may be TEMP0; then call emit_result.
unsigned destination(const Translator *translator, unsigned rd);
void emit_result(Translator *translator, unsigned rd);
void set_constant(Translator *translator, unsigned rd, uint32_t constant);

// Puts a guest register in the Guest, for C to read; and takes it back after C has set it.
void emit_spill(Translator *translator, unsigned number);
void emit_reload(Translator *translator, unsigned number);

// Puts everything where other traces expect it. It comes before any guard, and uses TEMP0.
void emit_settle(Translator *translator);

// registers.c

// The host register that holds a value now, or 0; and, unless it is a window's, its offset in the
// Guest.
unsigned host_of(const Translator *translator, unsigned value);
int32_t home_of(unsigned value);

// One of the constants that describe a window: `which` is WINDOW_LOW or another of its kind. The
// second gives the host register that holds it now, or 0.
uint32_t window_constant(Window window, unsigned which);
unsigned window_host(const Translator *translator, Window window, unsigned which);

// Move values from the Guest to host registers, or back, all of them.
void emit_load_values(Translator *translator);
void emit_store_values(Translator *translator);
void emit_load_floats(Translator *translator);
void emit_store_floats(Translator *translator);

// Moves values out of the registers that C may use, and gives C its own back; and the reverse.
void emit_park(Translator *translator);
void emit_unpark(Translator *translator);

// The two gates of gates.h.
void emit_gates(Translator *translator);

// exits.c

// A branch that leaves the trace.
void emit_guard(Translator *translator, Op branch, unsigned rs1, unsigned rs2, Guard guard);

// Guards that leave before step `index`: to try it in another trace, or to have it stepped.
Guard guard_retry(const Translator *translator, unsigned index);
Guard guard_step(const Translator *translator, unsigned index);

// The trace's own end, then the exits of its guards.
void emit_exits(Translator *translator, const uint32_t *start, unsigned completed);
void exit_link(uint32_t link[2], const uint32_t *code);

// accesses.c
void emit_access(Translator *translator, unsigned index);

// call_outs.c
void emit_call_out(Translator *translator, unsigned index);
void emit_break(Translator *translator, unsigned index);
void emit_soft_float(Translator *translator, const Insn *insn);

// follow.c. Each emits nothing unless the guest keeps tallies, or calls.

// Counts a branch at `pc` as taken.
void emit_taken(Translator *translator, uint32_t pc);

// For the jump at step `index`. `target` is the host register that holds where it goes, or 0 if
// that is as recorded.
void emit_follow_jump(Translator *translator, unsigned index, unsigned target);
