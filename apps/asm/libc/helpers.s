# What GCC calls for integer arithmetic that RV32 lacks. Routines are marked as string.s describes.

# The quotient in a1:a0, and the remainder in a5:a4. Changes no register above t2.
#> __udivdi3
__udivdi3:
        or      a4, a1, a3
        li      a5, 0
        bnez    a4, 1f
        remu    a4, a0, a2
        divu    a0, a0, a2
        ret
1:      li      a4, 0
        li      a6, 64
2:      srli    t2, a5, 31              # shifts a5:a4:a1:a0 left; t2 is the bit that falls out
        slli    a5, a5, 1
        srli    t1, a4, 31
        or      a5, a5, t1
        slli    a4, a4, 1
        srli    t1, a1, 31
        or      a4, a4, t1
        slli    a1, a1, 1
        srli    t1, a0, 31
        or      a1, a1, t1
        slli    a0, a0, 1
        sltu    t1, a4, a2
        bnez    t2, 3f
        bltu    a5, a3, 4f
        bne     a5, a3, 3f
        bnez    t1, 4f
3:      sub     a4, a4, a2
        sub     a5, a5, a3
        sub     a5, a5, t1
        ori     a0, a0, 1
4:      addi    a6, a6, -1
        bnez    a6, 2b
        ret

#> __umoddi3
__umoddi3:
        mv      t3, ra
        jal     __udivdi3
        mv      a0, a4
        mv      a1, a5
        mv      ra, t3
        ret

#> __divdi3 __moddi3
__divdi3:
        xor     t4, a1, a3
        jal     t0, .Ldivide_magnitudes
        j       1f
__moddi3:
        mv      t4, a1
        jal     t0, .Ldivide_magnitudes
        mv      a0, a4
        mv      a1, a5
1:      bltz    t4, __negdi2
        ret
.Ldivide_magnitudes:
        mv      t3, ra
        bgez    a1, 2f
        jal     __negdi2
2:      bgez    a3, 3f
        snez    t1, a2
        neg     a2, a2
        add     a3, a3, t1
        neg     a3, a3
3:      jal     __udivdi3
        mv      ra, t3
        jr      t0

#> __negdi2
__negdi2:
        snez    t1, a0
        neg     a0, a0
        add     a1, a1, t1
        neg     a1, a1
        ret

#> __ashldi3
__ashldi3:
        andi    a3, a2, 32
        beqz    a3, 1f
        mv      a1, a0
        li      a0, 0
1:      not     a3, a2
        srli    a4, a0, 1
        srl     a4, a4, a3
        sll     a0, a0, a2
        sll     a1, a1, a2
        or      a1, a1, a4
        ret

#> __lshrdi3 __ashrdi3
__ashrdi3:
        srai    a5, a1, 31              # the bits that come in
        j       1f
__lshrdi3:
        li      a5, 0
1:      andi    a3, a2, 32
        beqz    a3, 2f
        mv      a0, a1
        mv      a1, a5
2:      not     a3, a2
        slli    a4, a1, 1
        sll     a4, a4, a3
        srl     a0, a0, a2
        or      a0, a0, a4
        slli    a5, a5, 1
        sll     a5, a5, a3
        srl     a1, a1, a2
        or      a1, a1, a5
        ret

#> __muldi3
__muldi3:
        mul     a1, a1, a2
        mul     a3, a3, a0
        add     a1, a1, a3
        mulhu   a3, a0, a2
        add     a1, a1, a3
        mul     a0, a0, a2
        ret

# For code that was compiled for RV32I.
#> __mulsi3 __divsi3 __udivsi3 __modsi3 __umodsi3
__mulsi3:
        mul     a0, a0, a1
        ret
__divsi3:
        div     a0, a0, a1
        ret
__udivsi3:
        divu    a0, a0, a1
        ret
__modsi3:
        rem     a0, a0, a1
        ret
__umodsi3:
        remu    a0, a0, a1
        ret

#> __popcountsi2 __popcountdi2
__popcountsi2:
        li      a1, 0
__popcountdi2:
        mv      a2, a0
        li      a0, 0
1:      beqz    a2, 2f
        addi    a3, a2, -1
        and     a2, a2, a3
        addi    a0, a0, 1
        j       1b
2:      mv      a2, a1
        li      a1, 0
        bnez    a2, 1b
        ret

#> __clzsi2
__clzsi2:
        mv      a1, a0
        li      a0, 32
1:      beqz    a1, 2f
        srli    a1, a1, 1
        addi    a0, a0, -1
        j       1b
2:      ret

#> __ctzsi2
__ctzsi2:
        addi    a1, a0, -1
        not     a0, a0
        and     a0, a0, a1
        j       __popcountsi2

#> __bswapsi2
__bswapsi2:
        mv      a1, a0
        .rept   3
        srli    a1, a1, 8
        andi    a2, a1, 255
        slli    a0, a0, 8
        or      a0, a0, a2
        .endr
        ret
