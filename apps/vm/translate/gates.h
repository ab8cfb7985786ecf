// The way from C into generated code, and back.
//
// Generated code may use every register, sp included. So C enters it through an asm statement that
// declares them all lost, and keeps its own sp, gp and tp in the Guest. Two generated gates do the
// rest: one loads the mapped values and jumps to a trace, and the other stores them and resumes C.
#pragma once

#include "apps/vm/translate/translator.h"

#ifdef __riscv
// Gives the address of an exit's pc, plus one if a variant follows it, and the fuel left; or 0, and
// whether a call-out completed.
static inline uint32_t jump_in(Guest *guest, const uint32_t *gate, const uint32_t *code,
                               uint32_t *fuel) {
    register Guest *s0 __asm__("s0") = guest;
    register uint32_t s1 __asm__("s1") = *fuel;
    register const uint32_t *a0 __asm__("a0") = gate;
    register uint32_t a1 __asm__("a1") = address_of(code);
    // clang-format off
    __asm__ volatile("la t0, 1f\n"
                     "sw t0, %[resume](s0)\n"
                     "sw sp, %[sp](s0)\n"
                     "sw gp, %[gp](s0)\n"
                     "sw tp, %[tp](s0)\n"
                     "jr a0\n"
                     "1:"
                     : "+r"(s0), "+r"(s1), "+r"(a0), "+r"(a1)
                     : [resume] "i"(offsetof(Guest, native.resume)), [sp] "i"(offsetof(Guest, native.sp)),
                       [gp] "i"(offsetof(Guest, native.gp)), [tp] "i"(offsetof(Guest, native.tp))
                     : "ra", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a2", "a3", "a4", "a5", "a6", "a7",
                       "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "memory");
    // clang-format on
    *fuel = s1;
    return a1;
}

// From a function that generated code called, with everything stored: makes gate_run return.
static inline _Noreturn void gate_abandon(Guest *guest, bool completed) {
    register uint32_t s1 __asm__("s1") = completed;
    register uint32_t a1 __asm__("a1") = 0;
    __asm__ volatile("mv sp, %0\njr %1"
                     :
                     : "r"(guest->native.sp), "r"(guest->native.resume), "r"(s1), "r"(a1)
                     : "memory");
    __builtin_unreachable();
}
#else // there is no translator here, but its code is still checked
static inline uint32_t jump_in(Guest *guest, const uint32_t *gate, const uint32_t *code,
                               uint32_t *fuel) {
    (void)guest, (void)gate, (void)code, (void)fuel;
    __builtin_trap();
}

static inline _Noreturn void gate_abandon(Guest *guest, bool completed) {
    (void)guest, (void)completed;
    __builtin_trap();
}
#endif

static inline void gate_set_count(Guest *guest, int32_t fuel) {
    uint32_t low = guest->native.count_at_no_fuel - (uint32_t)fuel;
    guest->instructions = guest->instructions >> 32 << 32 | low;
}

// Runs generated code until it exits or the fuel is negative, and keeps guest->pc and
// guest->instructions. Gives the exit; or none if it left from a call-out, and then *go_on is as
// step_once answers.
static inline Exit gate_run(Translator *translator, const uint32_t *code, uint32_t fuel,
                            bool *go_on) {
    Guest *guest = translator->guest;
    guest->native.count_at_no_fuel = (uint32_t)guest->instructions + fuel;
    uint32_t place = jump_in(guest, translator->enter, code, &fuel);
    if (!place) {
        if (fuel && guest->native.called_size) {
            guest->pc += guest->native.called_size;
            guest->instructions++;
        }
        *go_on = step_conclude(guest, fuel);
        return (Exit){0};
    }
    uint32_t *words = (uint32_t *)(uintptr_t)(place & ~1u);
    gate_set_count(guest, (int32_t)fuel);
    guest->pc = words[0] & ~1u;
    return (Exit){words - 1, place % 2 ? words[1] : 0, words[0] % 2};
}
