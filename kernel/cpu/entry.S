// The ways into and out of the kernel.
//
// mscratch is 0 while the kernel runs, and the kernel's sp while the sandbox does. mstatus.MPP is
// never written: outside a handler it already says U-mode, and QEMU flushes its TLB on a change.
//
// Interrupts are handled on a stack of their own. So whether the main stack is large enough never
// depends on the moment at which one comes, and a test that passes once has shown that it is.
#include "kernel/cpu/global_pointer.inc"
#include "kernel/cpu/riscv.h"

#define INTERRUPT_FRAME 80 // the caller-saved registers, then the sandbox's sp, tp and gp
#define SAVED_T0 0
#define SAVED_SP 64
#define SAVED_TP 68
#define SAVED_GP 72
#define ENTER_FRAME 64 // ra, s0-s11, then the mstatus bits that resume the sandbox
#define RESUME_BITS 52
#define SANDBOX_TLS 16

// Applies `access` (lw or sw) to each register in turn, from `offset` above sp.
.macro each access, offset, registers:vararg
    .set place, \offset
    .irp register, \registers
    \access \register, place(sp)
    .set place, place + 4
    .endr
.endm

.macro caller_saved_after_t0 access
    each \access, 4, ra, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
.endm

.macro callee_saved access
    each \access, 0, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
.endm

// The sandbox may hold anything in sp, tp and gp.
.macro adopt_kernel_registers
    csrrw   t0, mscratch, zero
    sw      t0, SAVED_SP(sp)
    sw      tp, SAVED_TP(sp)
    sw      gp, SAVED_GP(sp)
    load_global_pointer
    la      tp, bss_start
.endm

    .text
    .balign 64
    .globl trap_entry
trap_entry:
    csrrw   sp, mscratch, sp
    bnez    sp, from_sandbox
    csrr    sp, mcause
    bgez    sp, kernel_fault
    la      sp, interrupt_stack_top - INTERRUPT_FRAME
    sw      t0, SAVED_T0(sp)
    csrrw   t0, mscratch, zero
    sw      t0, SAVED_SP(sp)
    caller_saved_after_t0 sw
    li      a0, 0
    call    trap_interrupt
    caller_saved_after_t0 lw
    lw      t0, SAVED_T0(sp)
    lw      sp, SAVED_SP(sp)
    mret

// The stack may be what failed, so the report starts it afresh.
kernel_fault:
    csrrw   a0, mscratch, zero
    la      sp, stack_top
    tail    trap_kernel_fault

from_sandbox:
    addi    sp, sp, -INTERRUPT_FRAME
    sw      t0, SAVED_T0(sp)
    adopt_kernel_registers
    csrr    t0, mcause
    bgez    t0, exception
    caller_saved_after_t0 sw
    mv      t0, sp
    la      sp, interrupt_stack_top - INTERRUPT_FRAME
    sw      t0, SAVED_SP(sp)
    li      a0, 1
    call    trap_interrupt
    lw      sp, SAVED_SP(sp)
    beqz    a0, leave
    caller_saved_after_t0 lw
resume:
    addi    t0, sp, INTERRUPT_FRAME
    csrw    mscratch, t0
    lw      t0, SAVED_T0(sp)
    lw      tp, SAVED_TP(sp)
    lw      gp, SAVED_GP(sp)
    lw      sp, SAVED_SP(sp)
    mret

// Only the two ecalls below are expected. Any other exception, such as PMP refusing an access, ends
// the sandbox's call with `false`.
exception:
    csrr    t0, mepc
    la      t1, sandbox_request
    beq     t0, t1, request
    la      t1, sandbox_return
    sub     a0, t0, t1
    seqz    a0, a0
leave:
    addi    sp, sp, INTERRUPT_FRAME
unwind:
    callee_saved lw
    addi    sp, sp, ENTER_FRAME
    ret

// A request is a function call, so the caller has saved what it needs and mret can go to its ra.
request:
    sw      ra, SAVED_T0(sp)
    call    sandbox_serve
    lw      t0, SAVED_T0(sp)
    csrw    mepc, t0
    lw      t0, INTERRUPT_FRAME + RESUME_BITS(sp)
    csrs    mstatus, t0
    j       resume

// bool sandbox_enter(void *argument, void (*function)(void *), uint32_t resume_bits)
// Called, and returns, with interrupts off.
    .globl sandbox_enter
sandbox_enter:
    addi    sp, sp, -ENTER_FRAME
    callee_saved sw
    sw      a2, RESUME_BITS(sp)
    csrw    mscratch, sp
    csrw    mepc, a1
    csrs    mstatus, a2
    la      sp, sandbox_stack_top - SANDBOX_TLS
    mv      tp, sp
    la      ra, sandbox_return
    mret

    .globl sandbox_request
sandbox_request:
    ecall

sandbox_return:
    ecall

// bool cpu_try(uintptr_t argument, void (*attempt)(uintptr_t))
// Points mtvec at a handler of its own, which forgets the attempt's stack and returns false.
    .globl cpu_try
cpu_try:
    addi    sp, sp, -ENTER_FRAME
    callee_saved sw
    csrw    mscratch, sp
    la      t0, 1f
    csrw    mtvec, t0
    jalr    a1
    li      a0, 1
    j       2f
    .balign 64
1:  li      a0, 0
    li      t0, MSTATUS_MPP
    csrc    mstatus, t0
2:  la      t0, trap_entry
    csrw    mtvec, t0
    csrrw   sp, mscratch, zero
    j       unwind
