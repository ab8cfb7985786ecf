# What GCC calls for floating point in code that was compiled without it. The machine has F and D,
# so these only move values between register files. Routines are marked as string.s describes.

# Operands from a0 to a3 into ft0 and ft1, linking through t0; and the result in ft0 back to a1:a0.
#> __take_doubles __give_double
__take_doubles:
        addi    sp, sp, -16
        .irp    n, 0, 1, 2, 3
        sw      a\n, 4 * \n(sp)
        .endr
        fld     ft0, 0(sp)
        fld     ft1, 8(sp)
        addi    sp, sp, 16
        jr      t0
__give_double:
        addi    sp, sp, -16
        fsd     ft0, 0(sp)
        lw      a0, 0(sp)
        lw      a1, 4(sp)
        addi    sp, sp, 16
        ret

#> __take_singles __give_single
__take_singles:
        fmv.w.x ft0, a0
        fmv.w.x ft1, a1
        jr      t0
__give_single:
        fmv.x.w a0, ft0
        ret

#> __adddf3 __subdf3 __muldf3 __divdf3
        .irp    op, add, sub, mul, div
__\op\()df3:
        jal     t0, __take_doubles
        f\op\().d ft0, ft0, ft1
        j       __give_double
        .endr

# The result compares with 0 as the first operand does with the second; a NaN makes that false.
#> __eqdf2 __nedf2 __ltdf2 __ledf2 __gtdf2 __gedf2 __unorddf2
__eqdf2:
__nedf2:
__ltdf2:
__ledf2:
        jal     t0, __take_doubles
        flt.d   a0, ft0, ft1
        fle.d   a1, ft0, ft1
        xori    a1, a1, 1
        sub     a0, a1, a0
        ret
__gtdf2:
__gedf2:
        jal     t0, __take_doubles
        flt.d   a0, ft1, ft0
        fle.d   a1, ft1, ft0
        xori    a1, a1, 1
        sub     a0, a0, a1
        ret
__unorddf2:
        jal     t0, __take_doubles
        feq.d   a0, ft0, ft0
        feq.d   a1, ft1, ft1
        and     a0, a0, a1
        xori    a0, a0, 1
        ret

#> __floatsidf __floatunsidf __fixdfsi __fixunsdfsi
__floatsidf:
        fcvt.d.w ft0, a0
        j       __give_double
__floatunsidf:
        fcvt.d.wu ft0, a0
        j       __give_double
__fixdfsi:
        jal     t0, __take_doubles
        fcvt.w.d a0, ft0, rtz
        ret
__fixunsdfsi:
        jal     t0, __take_doubles
        fcvt.wu.d a0, ft0, rtz
        ret

#> __addsf3 __subsf3 __mulsf3 __divsf3
        .irp    op, add, sub, mul, div
__\op\()sf3:
        jal     t0, __take_singles
        f\op\().s ft0, ft0, ft1
        j       __give_single
        .endr

# The result compares with 0 as the first operand does with the second; a NaN makes that false.
#> __eqsf2 __nesf2 __ltsf2 __lesf2 __gtsf2 __gesf2 __unordsf2
__eqsf2:
__nesf2:
__ltsf2:
__lesf2:
        jal     t0, __take_singles
        flt.s   a0, ft0, ft1
        fle.s   a1, ft0, ft1
        xori    a1, a1, 1
        sub     a0, a1, a0
        ret
__gtsf2:
__gesf2:
        jal     t0, __take_singles
        flt.s   a0, ft1, ft0
        fle.s   a1, ft1, ft0
        xori    a1, a1, 1
        sub     a0, a0, a1
        ret
__unordsf2:
        jal     t0, __take_singles
        feq.s   a0, ft0, ft0
        feq.s   a1, ft1, ft1
        and     a0, a0, a1
        xori    a0, a0, 1
        ret

#> __floatsisf __floatunsisf __fixsfsi __fixunssfsi
__floatsisf:
        fcvt.s.w ft0, a0
        j       __give_single
__floatunsisf:
        fcvt.s.wu ft0, a0
        j       __give_single
__fixsfsi:
        jal     t0, __take_singles
        fcvt.w.s a0, ft0, rtz
        ret
__fixunssfsi:
        jal     t0, __take_singles
        fcvt.wu.s a0, ft0, rtz
        ret

#> __extendsfdf2 __truncdfsf2
__extendsfdf2:
        fmv.w.x ft0, a0
        fcvt.d.s ft0, ft0
        j       __give_double
__truncdfsf2:
        jal     t0, __take_doubles
        fcvt.s.d ft0, ft0
        j       __give_single

# Code that has F and D calls these too, and expects the result in fa0.
#> __floatdidf __floatundidf
__floatdidf:
        fcvt.d.w ft0, a1
        j       1f
__floatundidf:
        fcvt.d.wu ft0, a1
1:      fcvt.d.wu ft1, a0
        li      a0, 0x4f800000          # 2^32
        fmv.w.x ft2, a0
        fcvt.d.s ft2, ft2
        fmadd.d ft0, ft0, ft2, ft1
        fmv.d   fa0, ft0
        j       __give_double

# The operand is in fa0 or in a0 and a1, depending on the caller's ABI, so both are computed.
#> sqrt sqrtf
sqrt:   fsqrt.d fa0, fa0
        jal     t0, __take_doubles
        fsqrt.d ft0, ft0
        j       __give_double
sqrtf:  fsqrt.s fa0, fa0
        fmv.w.x ft0, a0
        fsqrt.s ft0, ft0
        j       __give_single
