# Two tasks in U-mode that never yield, and a kernel that switches between them on every timer
# interrupt. Each prints its letter ten times. A task's ecall prints a0, or ends the task if it is 0.
#   rvbox run examples/scheduler.s

        .eqv    MTIMECMP 0x02004000
        .eqv    MTIME    0x0200bff8
        .eqv    SLICE    5000             # microseconds
        .eqv    WORK     2000             # for each letter

# A task's block holds its pc, then x1 to x31, each at 4 times its number, then the next task.
        .eqv    NEXT     128

        .data
first:  .word   task_a
        .space  124
        .word   second
second: .word   task_b
        .space  124
        .word   first

        .text
main:   la      t0, trap
        csrw    mtvec, t0
        li      t0, 0x80
        csrw    mie, t0                   # in U-mode, interrupts are on whatever mstatus says
        csrwi   mcounteren, 2             # the tasks may read the time
        la      t6, first
        j       dispatch

task_a: li      s0, 'a'
        j       task
task_b: li      s0, 'B'
task:   li      s1, 10
letter: rdtime  t0
        addi    t0, t0, WORK
work:   rdtime  t1
        bltu    t1, t0, work
        mv      a0, s0
        ecall
        addi    s1, s1, -1
        bnez    s1, letter
        li      a0, 0
        ecall

trap:   csrrw   t6, mscratch, t6          # t6, which is x31, now points to the task's block
        .irp    n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
        sw      x\n, 4*\n(t6)
        .endr
        csrr    t0, mscratch
        sw      t0, 124(t6)
        csrr    t0, mepc
        sw      t0, 0(t6)
        csrr    t1, mcause
        bltz    t1, switch                # an interrupt

        addi    t0, t0, 4                 # go on after the ecall
        sw      t0, 0(t6)
        beqz    a0, finish
        li      a7, 11
        ecall
        j       resume

finish: lw      t0, NEXT(t6)
        beq     t0, t6, halt              # it was the last task
        sw      t0, NEXT(t0)              # the other one is now alone in the ring
switch: lw      t6, NEXT(t6)
dispatch:
        li      t0, MTIME
        lw      t0, 0(t0)
        li      t1, SLICE
        add     t0, t0, t1
        li      t1, MTIMECMP
        sw      t0, 0(t1)
resume: csrw    mscratch, t6
        lw      t0, 0(t6)
        csrw    mepc, t0
        .irp    n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        lw      x\n, 4*\n(t6)
        .endr
        mret

halt:   li      a0, '\n'
        li      a7, 11
        ecall
        li      a7, 10
        ecall
