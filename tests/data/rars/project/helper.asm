        .globl helper
helper: li   a0, 9
        ret
