# Faults in a service. With one argument, a0 and a7 are as for Venus's print_int.
        li   t0, 1
        beq  a0, t0, last
        li   a7, 5
        ecall
        beqz a1, last
        li   a7, 7
last:   ecall
