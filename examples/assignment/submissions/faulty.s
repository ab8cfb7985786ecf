# Subtracts, so it is slow and never ends on 0; and it changes s1.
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

gcd:    beq  a0, a1, done
        sub  s1, a0, a1
        bltz s1, second
        mv   a0, s1
        j    gcd
second: neg  a1, s1
        j    gcd
done:   ret
