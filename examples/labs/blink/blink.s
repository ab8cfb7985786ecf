# Blinks the Pico 2's LED five times, timed by TIMER0.
        .equ LED, 25
        .equ IO_BANK0,   0x40028000
        .equ PADS_BANK0, 0x40038000
        .equ TIMERAWL,   0x400b0028     # counts microseconds
        .equ SIO,        0xd0000000
        .equ GPIO_OUT_XOR, 0x28
        .equ GPIO_OE_SET,  0x38

        .globl _start
_start: li   t0, IO_BANK0 + 4 + 8 * LED
        li   t1, 5                      # function 5: SIO, the program's own pins
        sw   t1, 0(t0)
        li   t0, PADS_BANK0 + 4 + 4 * LED
        li   t1, 0x50                   # input on, 4 mA, not isolated
        sw   t1, 0(t0)
        li   s0, SIO
        li   s1, 1 << LED
        sw   s1, GPIO_OE_SET(s0)        # make it an output

        li   s2, TIMERAWL
        lw   s3, 0(s2)                  # s3: when the next change is due
        li   s4, 10                     # s4: changes left
change: sw   s1, GPIO_OUT_XOR(s0)
        li   t0, 250000
        add  s3, s3, t0
wait:   lw   t0, 0(s2)
        sub  t0, t0, s3
        bltz t0, wait
        addi s4, s4, -1
        bnez s4, change
done:   j    done
