# Should print 5! = 120, but crashes. docs/guide/tutorial.md finds out why.
main:   li   a0, 5
        jal  fact
        li   a7, 1          # print a0
        ecall
        li   a7, 10         # exit
        ecall

fact:   li   t0, 1
        ble  a0, t0, done   # 1! = 1
        addi sp, sp, -8
        sw   ra, 4(sp)
        sw   a0, 4(sp)
        addi a0, a0, -1
        jal  fact
        lw   t0, 0(sp)
        mul  a0, a0, t0     # n! = (n-1)! * n
        lw   ra, 4(sp)
        addi sp, sp, 8
done:   ret
