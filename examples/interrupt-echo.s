# Echoes the keyboard in capitals through a ring buffer, driven by interrupts alone, up to a full
# stop. It uses RARS's user traps and its keyboard and display, so it runs there too.
#   echo 'hello, world.' | rvbox run examples/interrupt-echo.s

        .eqv    TERMINAL        0xffff0000
        .eqv    KEY_CONTROL     0x0
        .eqv    KEY_DATA        0x4
        .eqv    DISPLAY_CONTROL 0x8
        .eqv    DISPLAY_DATA    0xc
        .eqv    READY           1
        .eqv    INTERRUPTS      2

        .data
ring:   .space  16

        .text
main:   li      s0, TERMINAL
        la      s1, ring
        li      s2, 0                     # keys put into the ring
        li      s3, 0                     # keys taken out
        li      s4, 0                     # the last one shown
        la      t0, handler
        csrrw   zero, utvec, t0
        li      t0, 0x100
        csrrw   zero, uie, t0             # external interrupts
        li      t0, INTERRUPTS
        sw      t0, KEY_CONTROL(s0)
        sw      t0, DISPLAY_CONTROL(s0)
        csrsi   ustatus, 1
        li      s5, '.'
idle:   wfi
        bne     s4, s5, idle
        li      a7, 10
        ecall

# RARS drops an interrupt that comes while another waits, so serve both devices whichever called.
handler:
        lw      t0, KEY_CONTROL(s0)
        andi    t0, t0, READY
        beqz    t0, send
        lw      t0, KEY_DATA(s0)
        addi    t1, t0, -97               # 'a'
        li      t2, 26
        bgeu    t1, t2, store
        addi    t0, t0, -32
store:  andi    t1, s2, 15
        add     t1, t1, s1
        sb      t0, 0(t1)
        addi    s2, s2, 1
send:   beq     s2, s3, return
        lw      t0, DISPLAY_CONTROL(s0)
        andi    t0, t0, READY
        beqz    t0, return
        andi    t1, s3, 15
        add     t1, t1, s1
        lbu     s4, 0(t1)
        sw      s4, DISPLAY_DATA(s0)
        addi    s3, s3, 1
return: uret
