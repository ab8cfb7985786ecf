        lw   a0, 4(a1)
        li   a7, 4
        ecall
        li   a7, 5
        ecall
