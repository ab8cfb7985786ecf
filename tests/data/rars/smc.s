        la   t0, patch
        li   t1, 0x02a00513     # li a0, 42
        sw   t1, 0(t0)
patch:  li   a0, 1
