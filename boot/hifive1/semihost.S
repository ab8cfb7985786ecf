// void semihost_exit(void): asks QEMU to exit. Returns if it was started without semihosting.
// Call with interrupts off.
#include "kernel/cpu/riscv.h"

#define SYS_EXIT 0x18
#define APPLICATION_EXIT 0x20026

    .text
    .option norvc
    .globl semihost_exit
    .balign 64 // the three-instruction call must not cross a page
semihost_exit:
    la      t0, refused
    csrrw   t0, mtvec, t0
    li      a0, SYS_EXIT
    li      a1, APPLICATION_EXIT
    slli    zero, zero, 0x1f
    ebreak
    srai    zero, zero, 7
refused:
    csrw    mtvec, t0
    li      t0, MSTATUS_MPP
    csrc    mstatus, t0
    ret
