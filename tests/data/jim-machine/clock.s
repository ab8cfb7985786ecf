# A lab for the Jim machine: a kernel with an ecall handler that writes to the LCD, and a timer
# interrupt that counts on the LEDs. The user program prints three ticks, then touches the kernel.

        .eqv    PORT 0x10000
        .eqv    LCD 0x10100
        .eqv    TIMER 0x10200
        .eqv    CONTROLLER 0x10400
        .eqv    SYSTEM 0x10700

        .text
        la      t0, handler
        csrw    mtvec, t0
        li      t0, TIMER
        li      t1, 999
        sw      t1, 4(t0)
        li      t1, 0xb                   # run, reload, interrupt
        sw      t1, 0x14(t0)
        li      t0, CONTROLLER
        li      t1, 0x10
        sw      t1, 4(t0)
        li      t0, 0x800
        csrw    mie, t0
        li      a0, 0xc2                  # the second line's third column
        li      a1, 0
        ecall

        la      t0, user                  # copy the user program to user RAM
        la      t1, user_end
        li      t2, 0x40000
        csrw    mepc, t2
copy:   lw      t3, 0(t0)
        sw      t3, 0(t2)
        addi    t0, t0, 4
        addi    t2, t2, 4
        bne     t0, t1, copy
        mret

user:   li      s1, 3
next:   wfi
        addi    a0, s0, '0'
        li      a1, 2
        ecall
        bne     s0, s1, next
        lw      a0, 0(zero)
user_end:

handler:
        csrr    s2, mcause
        bltz    s2, tick
        li      t0, 8
        bge     s2, t0, write
        li      t0, SYSTEM
        lw      s3, 0x10(t0)
        sw      zero, 0(t0)

tick:   li      t0, TIMER
        li      t1, 0x10
        sw      t1, 0x10(t0)
        addi    s0, s0, 1
        li      t0, PORT
        sb      s0, 0(t0)
        mret

# Sends a0 to the LCD's instruction register, or to its data register if a1 is 2.
write:  li      t0, LCD
busy:   li      t1, 5
        sb      t1, 1(t0)
        lb      t2, 0(t0)
        li      t1, 1
        sb      t1, 1(t0)
        bltz    t2, busy
        sb      a1, 1(t0)
        sb      a0, 0(t0)
        ori     t1, a1, 4
        sb      t1, 1(t0)
        sb      a1, 1(t0)
        csrr    t0, mepc
        addi    t0, t0, 4
        csrw    mepc, t0
        mret
