# Streams, unbuffered. A FILE pointer is its descriptor plus one. Routines are marked as string.s
# describes.

#> stdin stdout stderr _impure_ptr
        .data
        .align  2
_impure_ptr:                            # how newlib's headers reach the streams
        .word   _impure_ptr
stdin:  .word   1
stdout: .word   2
stderr: .word   3
        .text

#> putchar fputc putc
putchar:
        li      a1, 2
fputc:
putc:   addi    sp, sp, -16
        andi    a3, a0, 255
        sb      a3, 0(sp)
        addi    a0, a1, -1
        mv      a1, sp
        li      a2, 1
        li      a7, 64
        ecall
        mv      a0, a3
        addi    sp, sp, 16
        ret

#> fputs
fputs:  addi    a2, a0, -1
1:      addi    a2, a2, 1
        lbu     a3, 0(a2)
        bnez    a3, 1b
        sub     a2, a2, a0
        addi    a3, a1, -1
        mv      a1, a0
        mv      a0, a3
        li      a7, 64
        ecall
        ret

#> puts
puts:   mv      a4, ra
        li      a1, 2
        jal     fputs
        mv      ra, a4
        li      a0, '\n'
        j       putchar

#> fwrite
fwrite: mv      a4, a2
        mul     a2, a1, a2
        mv      a1, a0
        addi    a0, a3, -1
        li      a7, 64
        ecall
        mv      a0, a4
        ret

#> fflush
fflush: li      a0, 0
        ret

# All input is standard input. These change only a0, a1, a2 and a7.
#> getchar fgetc getc ungetc
getchar:
fgetc:
getc:   la      a1, .Lunread
        lbu     a0, 1(a1)
        sb      zero, 1(a1)
        bnez    a0, 1f
        li      a2, 1
        li      a7, 63
        ecall
        blez    a0, 2f
1:      lbu     a0, 0(a1)
        ret
2:      li      a0, -1
        ret
ungetc: bltz    a0, 3f
        la      a1, .Lunread
        sb      a0, 0(a1)
        li      a2, 1
        sb      a2, 1(a1)
3:      ret
        .data
.Lunread:
        .zero   2                       # a character, and whether it is there
        .text

#> fgets
fgets:  mv      a6, ra
        mv      a3, a0
        mv      a4, a0
        add     a5, a0, a1
        addi    a5, a5, -1
1:      bgeu    a4, a5, 2f
        jal     getchar
        bltz    a0, 2f
        sb      a0, 0(a4)
        addi    a4, a4, 1
        addi    a0, a0, -'\n'
        bnez    a0, 1b
2:      li      a0, 0
        beq     a4, a3, 3f
        sb      zero, 0(a4)
        mv      a0, a3
3:      mv      ra, a6
        ret

# Takes %d, %u, %x, %c and %s, with a width or l. It stops at any other conversion.
# t2 format, t3 arguments, t4 conversions made, t5 width, t6 where the result goes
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
2:      li      a4, 'l'
        bne     a3, a4, 3f
        lbu     a3, 0(t2)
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
.Lscan_number:                          # a5 base, a6 sign, t1 number, a3 digits
        li      a4, 'd'
        beq     a3, a4, 1f
        li      a4, 'u'
        beq     a3, a4, 1f
        li      a4, 'x'
        li      a5, 16
        bne     a3, a4, .Lmismatch
1:      li      t1, 0
        li      a3, 0
        addi    a6, a0, -'-'
        addi    a4, a0, -'+'
        beqz    a6, 4f
        beqz    a4, 4f
2:      addi    a4, a0, -'0'
        sltiu   a1, a4, 10
        bnez    a1, 3f
        ori     a4, a0, 32
        addi    a4, a4, -'a'
        bltz    a4, 5f
        addi    a4, a4, 10
        bgeu    a4, a5, 5f
3:      mul     t1, t1, a5
        add     t1, t1, a4
        addi    a3, a3, 1
4:      jal     getchar
        addi    t5, t5, -1
        bnez    t5, 2b
5:      beqz    a3, .Lmismatch
        bnez    a6, 6f
        neg     t1, t1
6:      sw      t1, 0(t6)
        addi    t4, t4, 1
        j       .Lscan_on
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
