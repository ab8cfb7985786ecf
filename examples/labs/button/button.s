# Each press of a button on GPIO 14 changes the Pico 2's LED, from an interrupt. Ends after four.
        .equ LED, 25
        .equ BUTTON, 14
        .equ IO_BANK0,   0x40028000
        .equ INTR1,      IO_BANK0 + 0x234       # events of GPIO 8 to 15, four bits each
        .equ INTE1,      IO_BANK0 + 0x24c
        .equ FALLS,      4 << (4 * (BUTTON - 8))
        .equ PADS_BANK0, 0x40038000
        .equ TIMERAWL,   0x400b0028
        .equ SIO,        0xd0000000
        .equ MEIEA,      0xbe0                  # the CSR that enables each interrupt line
        .equ IO_IRQ,     21

        .globl _start
_start: li   t0, IO_BANK0 + 4
        li   t1, 5                      # function 5: SIO
        sw   t1, 8 * LED(t0)
        sw   t1, 8 * BUTTON(t0)
        li   t0, PADS_BANK0 + 4
        li   t1, 0x50
        sw   t1, 4 * LED(t0)
        li   t1, 0x5a                   # input on, pulled up, not isolated
        sw   t1, 4 * BUTTON(t0)
        li   s0, SIO
        li   s1, 1 << LED
        sw   s1, 0x38(s0)               # GPIO_OE_SET

        li   s2, FALLS
        li   s3, INTR1
        sw   s2, 0(s3)                  # forget any earlier edge
        li   t0, INTE1
        sw   s2, 0(t0)
        li   t0, 0x10000 << (IO_IRQ % 16) | IO_IRQ / 16
        csrs MEIEA, t0
        la   t0, pressed
        csrw mtvec, t0
        li   t0, 0x800                  # external interrupts
        csrw mie, t0
        li   s4, 4                      # s4: presses left
        csrsi mstatus, 8

idle:   wfi
        bnez s4, idle
        csrci mstatus, 8
done:   j    done

        .balign 4
pressed:
        sw   s1, 0x28(s0)               # GPIO_OUT_XOR
        addi s4, s4, -1
        li   t0, TIMERAWL               # the contacts bounce, so wait 20 ms
        lw   t1, 0(t0)
        li   t2, 20000
settle: lw   t3, 0(t0)
        sub  t3, t3, t1
        bltu t3, t2, settle
        sw   s2, 0(s3)                  # clear the edge, and those of the bounces
        mret
