# Correct, in two files.
main:   li   a7, 5              # read an integer
        ecall
        mv   s0, a0
        ecall
        mv   a1, s0
        call gcd
        li   a7, 1              # print an integer
        ecall
        li   a0, 10
        li   a7, 11             # print a character
        ecall
        li   a7, 10             # exit
        ecall
