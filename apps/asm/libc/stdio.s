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
