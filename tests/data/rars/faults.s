# The number of arguments chooses the fault.
        la   t0, table
        slli a0, a0, 2
        add  t0, t0, a0
        li   t1, 0x10010000
        li   t2, 0x400100
        jr   t0
table:  lw   a0, 0(zero)
        lw   a0, 1(t1)
        lh   a0, 1(t1)
        sw   a0, 2(t1)
        sh   a0, 1(t1)
        sw   a0, 0(t0)
        jr   zero
        jr   t2
