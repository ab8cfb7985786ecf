        addi t0, zero, 1
        ebreak
        addi t0, t0, 1
        ebreak
        addi t0, t0, 1
