# Prints a greeting.
        .data
greeting: .string "Hello from rvbox!\n"

        .text
main:   la      a0, greeting
        li      a7, 4           # print a string
        ecall
        li      a7, 10          # exit
        ecall
