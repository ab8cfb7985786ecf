# Reads numbers until 0, and prints their sum.
        .data
ask:    .string "number (0 ends): "
answer: .string "sum: "

        .text
main:   li      s0, 0
next:   la      a0, ask
        li      a7, 4           # print a string
        ecall
        li      a7, 5           # read an integer
        ecall
        add     s0, s0, a0
        bnez    a0, next

        la      a0, answer
        li      a7, 4
        ecall
        mv      a0, s0
        li      a7, 1           # print an integer
        ecall
        li      a0, '\n'
        li      a7, 11          # print a character
        ecall
