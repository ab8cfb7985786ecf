# Fades the Pico 2's LED up and down with PWM. GPIO 25 is output B of slice 4.
        .equ LED, 25
        .equ RESETS_CLEAR, 0x40023000   # a store here clears bits of RESETS.RESET
        .equ RESET_DONE,   0x40020008
        .equ PWM_BIT,      1 << 16
        .equ IO_BANK0,     0x40028000
        .equ PADS_BANK0,   0x40038000
        .equ SLICE,        0x400a8000 + 4 * 0x14
        .equ PWM_INTR,     0x400a80f4
        .equ CSR, 0x00
        .equ DIV, 0x04
        .equ CC,  0x0c
        .equ TOP, 0x10

        .globl _start
_start: li   t0, RESETS_CLEAR
        li   t1, PWM_BIT
        sw   t1, 0(t0)
        li   t0, RESET_DONE
ready:  lw   t2, 0(t0)
        and  t2, t2, t1
        beqz t2, ready

        li   t0, IO_BANK0 + 4 + 8 * LED
        li   t1, 4                      # function 4: PWM
        sw   t1, 0(t0)
        li   t0, PADS_BANK0 + 4 + 4 * LED
        li   t1, 0x50
        sw   t1, 0(t0)

        li   s0, SLICE
        li   t0, 150 << 4               # 150 MHz / 150: one count a microsecond
        sw   t0, DIV(s0)
        li   t0, 9999                   # a period of 10 ms
        sw   t0, TOP(s0)
        li   t0, 1
        sw   t0, CSR(s0)                # start

        li   s1, 0                      # s1: microseconds lit in each period
        li   s2, 200                    # s2: what each period adds
        li   s3, PWM_INTR
        li   s4, 1 << 4
        li   s5, 10000
next:   add  s1, s1, s2
        slli t0, s1, 16                 # output B is the top half of CC
        sw   t0, CC(s0)
wait:   lw   t0, 0(s3)                  # until the period ends
        and  t0, t0, s4
        beqz t0, wait
        sw   s4, 0(s3)
        bne  s1, s5, same
        neg  s2, s2
same:   bnez s1, next
done:   j    done
