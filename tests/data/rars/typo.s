        nop
        bogus a0
