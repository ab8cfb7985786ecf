        .data
words:  .word 1, -2, 0x7fffffff
text:   .string "hi\n\t~"
        .text
        li      s0, 1
        .globl  main
main:   li      t0, 5
        la      a0, text
        li      a7, 4
        ecall
        slli    a1, t0, 3
	lw      a2, -4(a0)   # a comment
        sw      a2, (sp)
        lui     a3, 0xfffff
        fcvt.s.w ft0, t0
        fdiv.s  ft1, ft0, ft0, rne
        csrrwi  t1, fflags, 3
        sw      t0, words, t2
skip:   beq     t0, zero, skip
        jal     leave
leave:  li      a0, 3
        li      a7, 93
        ecall
