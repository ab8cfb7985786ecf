# Adds the numbers from 1 to 10. Press Run, or Step through it.

        .data
label:  .string "The sum is "

        .text
main:   li      s0, 0           # the sum
        li      s1, 1           # the next number
        li      s2, 10          # the last number
loop:   add     s0, s0, s1
        addi    s1, s1, 1
        ble     s1, s2, loop

        la      a0, label
        li      a7, 4           # print a string
        ecall
        mv      a0, s0
        li      a7, 1           # print an integer
        ecall
        li      a7, 10          # exit
        ecall
