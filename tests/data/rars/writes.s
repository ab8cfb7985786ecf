        li   a0, 1
        la   a1, text
        li   a2, 3
        li   a7, 64
        ecall
        .data
text:   .ascii "out"
