# Counts presses of a bouncing button on pin 4, and toggles the LED for each. Ends after three.
# An edge starts a 20 ms timer, and the level is believed only once it has stood still that long.
#   rvbox run examples/button.s           and type 4 to press
#   rvbox run --clock steps --pins-in examples/button.pins examples/button.s

        .eqv    MTIMECMP  0x02004000
        .eqv    MTIME     0x0200bff8
        .eqv    GPIO      0xffff0040
        .eqv    INPUT     0x00
        .eqv    DIRECTION 0x04
        .eqv    TOGGLE    0x0c
        .eqv    ON_RISE   0x10
        .eqv    ON_FALL   0x14
        .eqv    PENDING   0x18
        .eqv    LED       0x01
        .eqv    BUTTON    0x10
        .eqv    SETTLE    20000
        .eqv    TIMER     0x80            # bits of mie
        .eqv    EXTERNAL  0x800

        .data
press:  .string "press "

        .text
main:   li      s0, GPIO
        li      s1, 0                     # the settled level
        li      s2, 0                     # presses
        li      t0, LED
        sw      t0, DIRECTION(s0)
        li      t0, BUTTON
        sw      t0, ON_RISE(s0)
        sw      t0, ON_FALL(s0)
        la      t0, vectors
        ori     t0, t0, 1                 # vectored: interrupt n enters at vectors + 4n
        csrw    mtvec, t0
        li      t0, EXTERNAL
        csrw    mie, t0
        csrsi   mstatus, 0x8
        li      s3, 3
idle:   wfi
        blt     s2, s3, idle
done:   li      a7, 10
        ecall

vectors:
        j       done                      # exceptions
        nop
        nop
        nop
        nop
        nop
        nop
        j       settled                   # 7: the timer
        nop
        nop
        nop
        j       edge                      # 11: a device

# The idle loop uses no t or a register, so the handlers may.
edge:   li      t0, BUTTON
        sw      t0, PENDING(s0)           # writing 1 clears
        li      t0, MTIME
        lw      t0, 0(t0)
        li      t1, SETTLE
        add     t0, t0, t1
        li      t1, MTIMECMP
        sw      t0, 0(t1)
        li      t0, TIMER
        csrs    mie, t0
        mret

settled:
        li      t0, TIMER
        csrc    mie, t0
        mv      t1, s1
        lw      s1, INPUT(s0)
        andi    s1, s1, BUTTON
        bleu    s1, t1, return            # released, or only a glitch
        li      t0, LED
        sw      t0, TOGGLE(s0)
        addi    s2, s2, 1
        la      a0, press
        li      a7, 4
        ecall
        mv      a0, s2
        li      a7, 1
        ecall
        li      a0, '\n'
        li      a7, 11
        ecall
return: mret
