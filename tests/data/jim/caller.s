; A Jim main that calls callee.c, which calls back. Stops with a0 = 1234.
main    la      sp, stack
        li      s0, 0
        li      s1, 0
1       mv      a0, s0
        call    pick                    ; a switch, with a jump table
        add     s1, s1, a0
        addi    s0, s0, 1
        li      t0, 8
        bne     s0, t0, %B1

        li      t0, squares + 4 * 5     ; C's array, through a value that only the link knows
        lw      t1, [t0]
        add     s1, s1, t1
        lw      t1, hook
        mv      a0, s1
        jalr    t1
        lw      t0, reports
        add     a0, s1, t0
        j       .

        EXPORT  twice
twice   add     a0, a0, a0
        ret

hook    DEFW    report
bias    DEFW    1000                    ; C may use it without EXPORT
title   DEFB    "total", 0
        ALIGN   16
        DEFS    STACK_SIZE
stack
STACK_SIZE EQU  512
