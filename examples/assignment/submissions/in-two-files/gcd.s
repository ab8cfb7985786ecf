        .globl gcd
gcd:    beqz a1, done
        addi sp, sp, -16
        sw   ra, 12(sp)
        remu t0, a0, a1
        mv   a0, a1
        mv   a1, t0
        call gcd
        lw   ra, 12(sp)
        addi sp, sp, 16
done:   ret
