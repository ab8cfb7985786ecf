# The printf family. Routines are marked as string.s describes.

# Each of these lays its argument registers below the arguments on the stack, which makes one list
# of them all, and calls its v form.
#> printf
printf: jal     t0, __lay_arguments
        addi    a1, sp, 16 + 4
        jal     vprintf
        j       __drop_arguments

#> fprintf
fprintf:
        jal     t0, __lay_arguments
        addi    a2, sp, 16 + 8
        jal     vfprintf
        j       __drop_arguments

#> sprintf
sprintf:
        jal     t0, __lay_arguments
        addi    a2, sp, 16 + 8
        jal     vsprintf
        j       __drop_arguments

#> snprintf
snprintf:
        jal     t0, __lay_arguments
        addi    a3, sp, 16 + 12
        jal     vsnprintf
        j       __drop_arguments

#> __lay_arguments __drop_arguments
__lay_arguments:
        addi    sp, sp, -48
        sw      ra, 0(sp)
        .irp    n, 1, 2, 3, 4, 5, 6, 7
        sw      a\n, 16 + 4 * \n(sp)
        .endr
        jr      t0
__drop_arguments:
        lw      ra, 0(sp)
        addi    sp, sp, 48
        ret

#> vsprintf vsnprintf
vsprintf:
        mv      a3, a2
        mv      a2, a1
        li      a1, 1 << 22
vsnprintf:
        mv      a4, a0
        add     a5, a0, a1
        li      a0, -1
        mv      a1, a2
        mv      a2, a3
        j       __format

# __format(descriptor or -1, format, arguments, -, start of a string, its end)
#   s0 format     s1 arguments   s2 next byte out   s3 end of the buffer   s4 descriptor
#   s5 count      s6 flags       s7 width           s8 precision or -1     s9 conversion
#   s10 prefix    s11 buffer
# Its helpers link through t0 and t1, and change only a0, a1, a2, a7 and t2.
#> vprintf vfprintf __format
        .set    .LEFT, 1
        .set    .LPLUS, 2
        .set    .LSPACE, 4
        .set    .LALTERNATE, 8
        .set    .LZEROS, 16
vprintf:
        mv      a2, a1
        mv      a1, a0
        li      a0, 2
vfprintf:
        addi    a0, a0, -1
__format:
        addi    sp, sp, -160            # saved registers, 24 digits at 48, the buffer at 72
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        sw      s\n, 4 * \n(sp)
        .endr
        mv      s0, a1
        mv      s1, a2
        mv      s4, a0
        li      s5, 0
        bltz    a0, 1f
        addi    a4, sp, 72
        addi    a5, sp, 160
1:      mv      s11, a4
        mv      s2, a4
        mv      s3, a5
.Lnext: lbu     a0, 0(s0)
        addi    s0, s0, 1
        li      a1, '%'
        beq     a0, a1, .Lfield
        beqz    a0, .Lend
.Lplain:
        jal     t0, .Lput
        j       .Lnext
.Lend:  bltz    s4, 1f
        jal     t0, .Lflush
        j       2f
1:      beq     s11, s3, 2f
        sltu    a0, s2, s3
        add     s2, s2, a0
        sb      zero, -1(s2)
2:      mv      a0, s5
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        lw      s\n, 4 * \n(sp)
        .endr
        addi    sp, sp, 160
        ret

.Lput:  addi    s5, s5, 1
        beq     s2, s3, 1f
        sb      a0, 0(s2)
        addi    s2, s2, 1
        bne     s2, s3, 1f
        bltz    s4, 1f
.Lflush:
        mv      a0, s4
        mv      a1, s11
        sub     a2, s2, s11
        mv      s2, s11
        li      a7, 64
        ecall
1:      jr      t0

.Lfield:
        li      s6, 0
        li      s10, 0
        addi    s0, s0, -1
1:      addi    s0, s0, 1
        lbu     a0, 0(s0)
        la      a1, .Lflags
        li      a2, 1
2:      lbu     a3, 0(a1)
        beqz    a3, 3f
        addi    a1, a1, 1
        mv      a4, a2
        slli    a2, a2, 1
        bne     a3, a0, 2b
        or      s6, s6, a4
        j       1b
3:      jal     t0, .Lcount
        mv      s7, a0
        bgez    a0, 4f
        neg     s7, a0
        ori     s6, s6, .LEFT
4:      li      s8, -1
        li      a1, '.'
        bne     s9, a1, 5f
        jal     t0, .Lcount
        mv      s8, a0
5:      li      a6, 0                   # the size: -2 char, -1 short, 2 or more long long
6:      li      a0, -1
        li      a1, 'h'
        beq     s9, a1, 7f
        li      a0, 2
        li      a1, 'j'
        beq     s9, a1, 7f
        li      a0, 1
        li      a1, 'l'
        beq     s9, a1, 7f
        li      a1, 'z'
        beq     s9, a1, 7f
        li      a1, 't'
        bne     s9, a1, .Lconvert
7:      add     a6, a6, a0
        lbu     s9, 0(s0)
        addi    s0, s0, 1
        j       6b

# A width or precision into a0, and the character after it into s9.
.Lcount:
        li      a0, 0
        li      a2, 10
1:      lbu     s9, 0(s0)
        addi    s0, s0, 1
        addi    a1, s9, -'*'
        beqz    a1, 2f
        addi    a1, s9, -'0'
        bgeu    a1, a2, 3f
        mul     a0, a0, a2
        add     a0, a0, a1
        j       1b
2:      lw      a0, 0(s1)
        addi    s1, s1, 4
        j       1b
3:      jr      t0

.Lconvert:
        beqz    s9, .Lend
        ori     a0, s9, 32
        addi    a1, a0, -'e'
        sltiu   a1, a1, 3
        bnez    a1, .Lfloat
        li      t5, 16
        li      a1, 'x'
        beq     a0, a1, .Linteger
        li      a1, 'p'
        beq     a0, a1, .Lpointer
        li      t5, 8
        li      a1, 'o'
        beq     a0, a1, .Linteger
        li      t5, 10
        li      a1, 'u'
        beq     a0, a1, .Linteger
        li      a1, 'd'
        beq     a0, a1, .Lsigned
        li      a1, 'i'
        beq     a0, a1, .Lsigned
        mv      a3, s1
        addi    a4, s1, 1
        addi    s1, s1, 4
        li      a1, 'c'
        beq     a0, a1, .Ltext
        li      a1, 's'
        beq     a0, a1, .Lstring
        addi    s1, s1, -4
        mv      a0, s9
        j       .Lplain

.Lstring:
        lw      a3, 0(a3)
        bnez    a3, 1f
        la      a3, .Lnull
1:      mv      a4, a3
2:      beqz    s8, .Ltext
        lbu     a0, 0(a4)
        beqz    a0, .Ltext
        addi    a4, a4, 1
        addi    s8, s8, -1
        j       2b
.Ltext: andi    s6, s6, ~.LZEROS        # the bytes from a3 up to a4
        li      t3, 0
.Lbytes:
        sub     a0, a4, a3
        jal     t1, .Lopen
1:      beq     a3, a4, .Lclose
        lbu     a0, 0(a3)
        addi    a3, a3, 1
        jal     t0, .Lput
        j       1b
.Lclose:
        blez    s7, .Lnext
        addi    s7, s7, -1
        li      a0, ' '
        jal     t0, .Lput
        j       .Lclose

# Puts what comes before a0 bytes: blanks, the prefix, and at least t3 zeros. Leaves in s7 the
# blanks that come after.
.Lopen: sub     s7, s7, a0
        sub     s7, s7, t3
        snez    a0, s10
        sub     s7, s7, a0
        srli    a0, s10, 8
        snez    a0, a0
        sub     s7, s7, a0
        andi    a0, s6, .LEFT
        bnez    a0, 2f
        andi    t2, s6, .LZEROS
1:      blez    s7, 2f
        addi    s7, s7, -1
        addi    t3, t3, 1
        bnez    t2, 1b
        addi    t3, t3, -1
        li      a0, ' '
        jal     t0, .Lput
        j       1b
2:      beqz    s10, 3f
        mv      a0, s10
        srli    s10, s10, 8
        jal     t0, .Lput
        j       2b
3:      beqz    t3, 4f
        addi    t3, t3, -1
        li      a0, '0'
        jal     t0, .Lput
        j       3b
4:      jr      t1

# The prefix for a number that is negative if a0 is.
.Lsign: li      s10, '-'
        bltz    a0, 1f
        li      s10, '+'
        andi    a1, s6, .LPLUS
        bnez    a1, 1f
        andi    s10, s6, .LSPACE
        slli    s10, s10, 3
1:      jr      t0

# The next 64-bit argument into t6 (high) and t4. It is aligned as sp is.
.Lwide: xor     a0, s1, sp
        andi    a0, a0, 4
        add     s1, s1, a0
        addi    s1, s1, 8
        lw      t4, -8(s1)
        lw      t6, -4(s1)
        jr      t0

.Lpointer:
        ori     s6, s6, .LALTERNATE
        li      s9, 'x'
        j       .Linteger
.Lsigned:
        li      s9, 'd'
.Linteger:
        addi    a5, s9, -'d'
        slti    a0, a6, 2
        bnez    a0, 1f
        jal     t0, .Lwide
        j       3f
1:      lw      t4, 0(s1)
        addi    s1, s1, 4
        li      a1, 0
        bgez    a6, 2f
        slli    a1, a6, 3
        li      a0, 8
        sub     a1, a0, a1
2:      sll     a0, t4, a1
        srl     t4, a0, a1
        li      t6, 0
        bnez    a5, 3f
        sra     t4, a0, a1
        srai    t6, a0, 31
3:      bnez    a5, 4f
        mv      a0, t6
        jal     t0, .Lsign
        bgez    t6, 4f
        snez    a0, t4
        neg     t4, t4
        add     t6, t6, a0
        neg     t6, t6
4:      addi    a4, sp, 72
        mv      a3, a4
        andi    a5, s9, 32
        addi    a5, a5, 'A' - '9' - 1
5:      or      a0, t4, t6
        beqz    a0, 7f
        remu    a0, t6, t5              # divides by the base, 16 bits at a time below the top
        divu    t6, t6, t5
        slli    a0, a0, 16
        srli    a1, t4, 16
        or      a0, a0, a1
        divu    a1, a0, t5
        remu    a0, a0, t5
        slli    a0, a0, 16
        zext.h  t4, t4
        or      a0, a0, t4
        divu    t4, a0, t5
        remu    a0, a0, t5
        slli    a1, a1, 16
        or      t4, t4, a1
        sltiu   a1, a0, 10
        bnez    a1, 6f
        add     a0, a0, a5
6:      addi    a0, a0, '0'
        addi    a3, a3, -1
        sb      a0, 0(a3)
        j       5b
7:      li      t3, 1
        bltz    s8, 8f
        mv      t3, s8
        andi    s6, s6, ~.LZEROS
8:      sub     a1, a4, a3
        sub     t3, t3, a1
        bgez    t3, 9f
        li      t3, 0
9:      andi    a0, s6, .LALTERNATE
        beqz    a0, .Lbytes
        addi    a0, t5, -10
        beqz    a0, .Lbytes
        bltz    a0, 1f
        beqz    a1, .Lbytes
        slli    s10, s9, 8
        ori     s10, s10, '0'
        j       .Lbytes
1:      seqz    a0, t3
        add     t3, t3, a0
        j       .Lbytes

# A double is turned exactly into decimal digits, a byte each from sp up to a4, lowest first. a5 is
# the address of the units digit, which may lie outside them. Rounding then works on the digits.
.Lfloat:
        jal     t0, .Lwide
        mv      a0, t6
        jal     t0, .Lsign
        slli    t5, t6, 1
        srli    t5, t5, 21
        slli    t6, t6, 12
        srli    t6, t6, 12
        li      a0, 0x7ff
        bne     t5, a0, 2f
        la      a3, .Lnot_finite
        andi    a0, s9, 32
        srli    a0, a0, 2
        add     a3, a3, a0
        or      a0, t4, t6
        beqz    a0, 1f
        addi    a3, a3, 4
1:      addi    a4, a3, 3
        j       .Ltext
2:      snez    a0, t5
        sub     t5, t5, a0
        addi    t5, t5, -1074
        slli    a0, a0, 20
        or      a1, t6, a0
        addi    sp, sp, -784
        mv      a4, sp
        mv      a5, sp
        li      a0, 1 << 16
        jal     t0, .Lscale
        srli    a1, t4, 16
        jal     t0, .Lscale
        zext.h  a1, t4
        jal     t0, .Lscale
        beq     a4, sp, 6f
3:      li      a0, 1                   # times 2^t5: by 2 for each step down, by 5/10 for each up
        li      a2, 1 << 24
4:      bltz    t5, 5f
        beqz    t5, 7f
        addi    t5, t5, -1
        slli    a0, a0, 1
        bltu    a0, a2, 4b
        j       7f
5:      addi    t5, t5, 1
        addi    a5, a5, 1
        slli    a1, a0, 2
        add     a0, a0, a1
        bltu    a0, a2, 4b
7:      li      a1, 0
        jal     t0, .Lscale
        bnez    t5, 3b
        j       .Lround
6:      sb      zero, 0(sp)
        addi    a4, sp, 1

# a3 is the lowest digit that is shown, and a6 the one before the point.
.Lround:
        bgez    s8, 1f
        li      s8, 6
1:      ori     t6, s9, 32
        addi    t6, t6, -'f'            # below 0 for e, above for g
        blez    t6, 2f
        snez    a0, s8
        sub     s8, s8, a0
2:      sub     a3, a5, s8
        beqz    t6, 3f
        addi    a3, a4, -1
        sub     a3, a3, s8
3:      addi    t4, a3, -1
        jal     t0, .Ldigit
        addi    a0, a0, -5
        bltz    a0, .Lshape
        bgtz    a0, 5f
        mv      t4, a3
        jal     t0, .Ldigit
        andi    a0, a0, 1
        addi    t4, a3, -1
4:      bnez    a0, 5f                  # exactly half goes to the even digit
        beq     t4, sp, .Lshape
        addi    t4, t4, -1
        lbu     a0, 0(t4)
        j       4b
5:      mv      t4, a3
6:      jal     t0, .Ldigit
        sb      zero, 0(t4)
        addi    t4, t4, 1
        addi    a0, a0, -9
        beqz    a0, 6b
        addi    a0, a0, 10
        sb      a0, -1(t4)
        bleu    t4, a4, .Lshape
        mv      a4, t4
        snez    a0, t6
        add     a3, a3, a0
.Lshape:                                # t5 the exponent, t6 how many characters it takes
        addi    a6, a4, -1
        sub     t5, a6, a5
        bltz    t6, 1f
        beqz    t6, 2f
        li      a0, -4
        blt     t5, a0, 1f
        ble     t5, s8, 2f
1:      addi    a0, t5, 99
        sltiu   a0, a0, 199
        li      a1, 5
        sub     a1, a1, a0
        j       3f
2:      mv      a6, a5
        li      a1, 0
3:      mv      s8, t6
        mv      t6, a1
        andi    a2, s6, .LALTERNATE
        bnez    a2, 5f
        blez    s8, 5f
4:      beq     a3, a6, 5f              # %g drops zeros at the end
        mv      t4, a3
        jal     t0, .Ldigit
        bnez    a0, 5f
        addi    a3, a3, 1
        j       4b
5:      addi    t4, a4, -1
        bgeu    t4, a6, 6f
        mv      t4, a6
6:      sub     a0, t4, a3
        addi    a0, a0, 2
        bne     a3, a6, 7f
        bnez    a2, 7f
        li      a6, 0
        addi    a0, a0, -1
7:      add     a0, a0, t6
        li      t3, 0
        jal     t1, .Lopen
8:      jal     t0, .Ldigit
        addi    a0, a0, '0'
        jal     t0, .Lput
        bne     t4, a6, 9f
        li      a0, '.'
        jal     t0, .Lput
9:      addi    t4, t4, -1
        bgeu    t4, a3, 8b
        addi    sp, sp, 784
        beqz    t6, .Lclose
        andi    a0, s9, 32
        ori     a0, a0, 'E'
        jal     t0, .Lput
        li      a0, '+'
        bgez    t5, 1f
        li      a0, '-'
        neg     t5, t5
1:      jal     t0, .Lput
        li      a3, 10
        li      a4, 100
        bgeu    t5, a4, 2f
        li      a4, 10
2:      divu    a0, t5, a4
        remu    t5, t5, a4
        divu    a4, a4, a3
        addi    a0, a0, '0'
        jal     t0, .Lput
        bnez    a4, 2b
        j       .Lclose

# The digit at t4, which is 0 outside those that there are.
.Ldigit:
        li      a0, 0
        bltu    t4, sp, 1f
        bgeu    t4, a4, 1f
        lbu     a0, 0(t4)
1:      jr      t0

# digits = digits * a0 + a1
.Lscale:
        mv      a2, sp
        li      a7, 10
1:      bltu    a2, a4, 2f
        beqz    a1, 3f
        sb      zero, 0(a4)
        addi    a4, a4, 1
2:      lbu     t2, 0(a2)
        mul     t2, t2, a0
        add     a1, a1, t2
        remu    t2, a1, a7
        divu    a1, a1, a7
        sb      t2, 0(a2)
        addi    a2, a2, 1
        j       1b
3:      jr      t0

        .data
.Lflags:
        .string "-+ #0"
.Lnull: .string "(null)"
.Lnot_finite:
        .ascii  "INF NAN inf nan"
        .text
