// Where every board starts, and starts again after a kernel fault. A boot loader may have run
// first, so nothing is taken to be in its reset state.
#include "kernel/cpu/global_pointer.inc"
#include "kernel/cpu/riscv.h"

    .section .reset, "ax"
    .globl _start
_start:
    load_global_pointer
    li      t0, MSTATUS_MIE | MSTATUS_MPP
    csrc    mstatus, t0
    csrw    mie, zero
    csrw    mscratch, zero
    la      t0, trap_entry
    csrw    mtvec, t0

    la      t0, stack_bottom
    la      sp, stack_top
    li      t1, STACK_PAINT
1:  sw      t1, 0(t0)
    addi    t0, t0, 4
    bleu    t0, sp, 1b          // and the lowest word of the interrupt stack

    la      tp, bss_start
    tail    boot
