# The heap, exits and numbers. Routines are marked as string.s describes.

#> exit _exit _Exit abort
abort:  li      a0, 134
exit:
_exit:
_Exit:  li      a7, 93
        ecall

#> __assert_func
__assert_func:                          # (file, line, function, condition)
        mv      a4, a3
        mv      a3, a1
        mv      a2, a0
        la      a1, .Lassertion
        li      a0, 3
        jal     fprintf
        j       abort
        .data
.Lassertion:
        .string "%s:%d: assertion failed: %s\n"
        .text

# Blocks come in four sizes for each doubling, with a list of free ones for each size. The two words
# before a block hold its list and its usable size.
#> malloc free
malloc: srli    a1, a0, 22
        bnez    a1, 4f
        addi    a0, a0, 15              # a block holds at least the link to the next
        srli    a1, a0, 3
        li      a2, 3
        li      a3, 8
1:      bltu    a1, a3, 2f
        srli    a1, a1, 1
        addi    a2, a2, 1
        j       1b
2:      addi    a1, a1, 1
        slli    a3, a2, 2
        add     a3, a3, a1
        slli    a3, a3, 2
        la      a4, .Lfree_lists
        add     a3, a3, a4
        lw      a0, 0(a3)
        beqz    a0, 3f
        lw      a1, 0(a0)
        sw      a1, 0(a3)
        ret
3:      sll     a1, a1, a2
        li      a7, 9
        ecall                           # where the heap ends
        neg     a2, a0
        andi    a2, a2, 7
        add     a0, a0, a2
        add     a4, a0, a1
        li      a5, 0x10400000
        bgtu    a4, a5, 4f
        add     a0, a1, a2
        ecall
        add     a0, a0, a2
        addi    a1, a1, -8
        sw      a3, 0(a0)
        sw      a1, 4(a0)
        addi    a0, a0, 8
        ret
4:      li      a0, 0
        ret
free:   beqz    a0, 5f
        lw      a1, -8(a0)
        lw      a2, 0(a1)
        sw      a2, 0(a0)
        sw      a0, 0(a1)
5:      ret
        .data
        .align  2
.Lfree_lists:
        .zero   4 * 92
        .text

#> calloc
calloc: mulhu   a2, a0, a1
        mul     a0, a0, a1
        snez    a2, a2
        neg     a2, a2
        or      a0, a0, a2
        mv      t2, a0                  # malloc leaves t2 and t3 alone
        mv      t3, ra
        jal     malloc
        mv      ra, t3
        li      a1, 0
        mv      a2, t2
        bnez    a0, memset
        ret

#> realloc
realloc:
        mv      t2, a0
        mv      a0, a1
        beqz    t2, malloc
        lw      t4, -4(t2)
        bleu    a1, t4, 1f
        mv      t3, ra
        jal     malloc
        mv      a1, t2
        mv      t4, a0
        beqz    a0, 2f
        lw      a2, -4(t2)
        jal     memcpy
        mv      a0, t2
        jal     free
2:      mv      ra, t3
        mv      t2, t4
1:      mv      a0, t2
        ret

#> abs labs
abs:
labs:   srai    a1, a0, 31
        xor     a0, a0, a1
        sub     a0, a0, a1
        ret

#> atoi atol
atoi:
atol:   mv      a1, a0
        li      a0, 0
        li      a4, 10
1:      lbu     a2, 0(a1)
        addi    a1, a1, 1
        addi    a3, a2, -'\t'
        sltiu   a3, a3, 5
        bnez    a3, 1b
        addi    a3, a2, -' '
        beqz    a3, 1b
        addi    a5, a2, -'-'
        beqz    a5, 3f
        addi    a3, a2, -'+'
        beqz    a3, 3f
2:      addi    a2, a2, -'0'
        bgeu    a2, a4, 4f
        mul     a0, a0, a4
        add     a0, a0, a2
3:      lbu     a2, 0(a1)
        addi    a1, a1, 1
        j       2b
4:      bnez    a5, 5f
        neg     a0, a0
5:      ret
