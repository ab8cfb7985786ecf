# Blinks the board's LED four times from the timer interrupt.
#   rvbox run examples/blink.s
#   rvbox run --clock steps --pins-out blink.log examples/blink.s

        .eqv    MTIMECMP  0x02004000
        .eqv    MTIME     0x0200bff8      # counts microseconds
        .eqv    GPIO      0xffff0040
        .eqv    DIRECTION 0x04
        .eqv    TOGGLE    0x0c
        .eqv    LED       1               # pin 0 on every board
        .eqv    PERIOD    250000

        .text
main:   li      s0, GPIO
        li      t0, LED
        sw      t0, DIRECTION(s0)

        li      t0, MTIME
        lw      s1, 0(t0)                 # s1: when the LED last changed
        li      s2, MTIMECMP
        li      s3, PERIOD
        add     s1, s1, s3
        sw      s1, 0(s2)                 # the high word stays 0 for 71 minutes
        li      s4, 8                     # changes to go

        la      t0, tick
        csrw    mtvec, t0
        li      t0, 0x80
        csrs    mie, t0                   # the timer's interrupt...
        csrsi   mstatus, 0x8              # ...and interrupts as a whole
idle:   wfi
        bnez    s4, idle
        li      a7, 10
        ecall

# The main program leaves s0 to s5 to the handler, so it has nothing to save.
tick:   li      s5, LED
        sw      s5, TOGGLE(s0)
        add     s1, s1, s3                # from the last deadline, so that lateness does not add up
        sw      s1, 0(s2)                 # this also clears the interrupt
        addi    s4, s4, -1
        bnez    s4, return
        csrw    mie, zero
return: mret
