        call helper
        li   a7, 10
        ecall
