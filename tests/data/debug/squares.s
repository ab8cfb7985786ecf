        .data
title:  .string "sum: "
        .align 2
table:  .space 40
ratio:  .float 1.5
        .text
main:   la   s0, table
        li   s1, 0
        li   s2, 0
fill:   mv   a0, s1
        jal  square
        sw   a0, 0(s0)
        add  s2, s2, a0
        addi s0, s0, 4
        addi s1, s1, 1
        li   t0, 10
        blt  s1, t0, fill
        la   a0, title
        li   a7, 4
        ecall
        mv   a0, s2
        li   a7, 1
        ecall
        li   a7, 10
        ecall

square: addi sp, sp, -8
        sw   ra, 4(sp)
        mv   a1, a0
        jal  times
        lw   ra, 4(sp)
        addi sp, sp, 8
        ret

times:  mul  a0, a0, a1
        ret
