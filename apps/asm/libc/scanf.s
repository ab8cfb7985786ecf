# Routines are marked as string.s describes.

# Takes d, i, u, x, c, s, e, f and g, with a width, l or h. Any other conversion stops the program.
# t2 format, t3 arguments, t4 conversions made, t5 width, t6 where the result goes,
# t1 its size: 1 for l, -1 for h
#> scanf
scanf:  addi    sp, sp, -32
        sw      ra, 0(sp)
        .irp    n, 1, 2, 3, 4, 5, 6, 7
        sw      a\n, 4 * \n(sp)
        .endr
        mv      t2, a0
        addi    t3, sp, 4
        li      t4, 0
.Lscan: lbu     a3, 0(t2)
        addi    t2, t2, 1
        beqz    a3, .Lscanned
        li      a4, '%'
        beq     a3, a4, .Lscan_field
        li      a4, ' '
        bleu    a3, a4, 1f
        jal     getchar
        beq     a0, a3, .Lscan
        j       .Lmismatch
1:      jal     t0, .Lskip_blanks
.Lscan_on:
        jal     ungetc
        j       .Lscan
.Lscan_field:
        li      t5, 0
        li      a5, 10
1:      lbu     a3, 0(t2)
        addi    t2, t2, 1
        addi    a4, a3, -'0'
        bgeu    a4, a5, 2f
        mul     t5, t5, a5
        add     t5, t5, a4
        j       1b
2:      addi    a4, a3, -'j'
        srai    t1, a4, 1
        li      a0, 'l'
        beq     a3, a0, 7f
        li      a0, 'h'
        beq     a3, a0, 7f
        li      t1, 0
        j       3f
7:      lbu     a3, 0(t2)
        addi    t2, t2, 1
3:      lw      t6, 0(t3)
        addi    t3, t3, 4
        li      a4, 'c'
        bne     a3, a4, 4f
        jal     getchar
        bltz    a0, .Lmismatch
        sb      a0, 0(t6)
        addi    t4, t4, 1
        j       .Lscan
4:      jal     t0, .Lskip_blanks
        bltz    a0, .Lmismatch
        li      a4, 's'
        bne     a3, a4, .Lscan_number
5:      sb      a0, 0(t6)
        addi    t6, t6, 1
        addi    t5, t5, -1
        jal     getchar
        beqz    t5, 6f
        slti    a4, a0, ' ' + 1
        beqz    a4, 5b
6:      sb      zero, 0(t6)
        addi    t4, t4, 1
        j       .Lscan_on
.Lscan_number:                          # a6 is 0 after a minus sign
        addi    a6, a0, -'-'
        addi    a4, a0, -'+'
        beqz    a6, 1f
        bnez    a4, 2f
1:      jal     t0, .Lscan_next
2:      addi    a4, a3, -'e'
        sltiu   a4, a4, 3
        bnez    a4, .Lscan_float
        li      a4, 'd'
        beq     a3, a4, 4f
        li      a4, 'u'
        beq     a3, a4, 4f
        li      a4, 'i'
        beq     a3, a4, 3f
        li      a4, 'x'
        li      a5, 16
        bne     a3, a4, .Lunsupported
3:      li      a4, '0'
        bne     a0, a4, 4f
        li      a5, 8
        li      a4, 'i'
        beq     a3, a4, 1f
        li      a5, 16
1:      jal     t0, .Lscan_next
        ori     a4, a0, 32
        addi    a4, a4, -'x'
        bnez    a4, 5f
        li      a5, 16
        jal     t0, .Lscan_next
        j       5f
4:      jal     t0, .Lscan_digit
        bgeu    a4, a5, .Lmismatch
5:      li      a3, 0                   # the number, in base a5
6:      jal     t0, .Lscan_digit
        bgeu    a4, a5, 7f
        mul     a3, a3, a5
        add     a3, a3, a4
        jal     t0, .Lscan_next
        j       6b
7:      bnez    a6, 8f
        neg     a3, a3
8:      sh      a3, 0(t6)
        bltz    t1, .Lconverted
        sw      a3, 0(t6)
.Lconverted:
        addi    t4, t4, 1
        j       .Lscan_on

# The digits make a whole number in ft0, which is then scaled by 10^a3. That is exact up to 15
# digits and 10^22.
.Lscan_float:
        fcvt.d.w ft0, zero
        fcvt.d.w ft1, a5
        li      a3, 0
        jal     t0, .Lscan_digit
        addi    a1, a0, -'.'
        beqz    a1, 1f
        bgeu    a4, a5, .Lmismatch
1:      sw      zero, 0(t6)             # meanwhile, not 0 after the point
2:      jal     t0, .Lscan_digit
        lw      a2, 0(t6)
        bltu    a4, a5, 3f
        addi    a1, a0, -'.'
        or      a1, a1, a2
        bnez    a1, 5f
        sw      a5, 0(t6)
        j       4f
3:      fcvt.d.w ft2, a4
        fmadd.d ft0, ft0, ft1, ft2
        snez    a2, a2
        sub     a3, a3, a2
4:      jal     t0, .Lscan_next
        j       2b
5:      bnez    a6, 6f
        fneg.d  ft0, ft0
6:      ori     a1, a0, 32
        addi    a1, a1, -'e'
        bnez    a1, 1f
        jal     t0, .Lscan_next
        sw      zero, 0(t6)             # now the exponent
        addi    a6, a0, -'-'
        addi    a4, a0, -'+'
        beqz    a6, 7f
        bnez    a4, 8f
7:      jal     t0, .Lscan_next
8:      jal     t0, .Lscan_digit
        lw      a2, 0(t6)
        bgeu    a4, a5, 9f
        mul     a2, a2, a5
        add     a2, a2, a4
        sw      a2, 0(t6)
        j       7b
9:      add     a3, a3, a2
        bnez    a6, 1f
        slli    a2, a2, 1
        sub     a3, a3, a2
1:      fdiv.d  ft2, ft1, ft1
        srai    a1, a3, 31
        xor     a2, a3, a1
        sub     a2, a2, a1
2:      andi    a1, a2, 1
        beqz    a1, 3f
        fmul.d  ft2, ft2, ft1
3:      fmul.d  ft1, ft1, ft1
        srli    a2, a2, 1
        bnez    a2, 2b
        fmul.d  ft1, ft0, ft2
        bgez    a3, 4f
        fdiv.d  ft1, ft0, ft2
4:      fcvt.s.d ft0, ft1
        fsw     ft0, 0(t6)
        blez    t1, .Lconverted
        fsd     ft1, 0(t6)
        j       .Lconverted

# The next character, or one that ends the field if its width is used up.
.Lscan_next:
        addi    t5, t5, -1
        li      a0, -1
        beqz    t5, 1f
        jal     getchar
1:      jr      t0

# The value of a0 as a digit into a4: 16 or more if it is none.
.Lscan_digit:
        addi    a4, a0, -'0'
        sltiu   a1, a4, 10
        bnez    a1, 1f
        ori     a4, a0, 32
        addi    a4, a4, -'a'
        andi    a4, a4, 255
        addi    a4, a4, 10
1:      jr      t0

.Lunsupported:
        la      a0, .Lscan_refusal
        li      a1, 3
        jal     fputs
        j       abort
        .data
.Lscan_refusal:
        .string "scanf: the small C library lacks this conversion; build with rvbox-cc\n"
        .text
.Lskip_blanks:
        jal     getchar
        sltiu   a4, a0, ' ' + 1
        bnez    a4, .Lskip_blanks
        jr      t0
.Lmismatch:
        jal     ungetc
        bgez    a0, .Lscanned
        bnez    t4, .Lscanned
        li      t4, -1
.Lscanned:
        mv      a0, t4
        lw      ra, 0(sp)
        addi    sp, sp, 32
        ret
