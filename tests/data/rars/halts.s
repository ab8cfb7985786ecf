        addi t0, zero, 1
halt:   j    halt
