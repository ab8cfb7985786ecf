# Reads a potentiometer on GPIO 26 five times, half a second apart, and prints millivolts.
        .equ KNOB, 26
        .equ RESETS_CLEAR, 0x40023000
        .equ RESET_DONE,   0x40020008
        .equ ADC_BIT,      1 << 0
        .equ PADS_BANK0,   0x40038000
        .equ ADC,          0x400a0000
        .equ CS,     0
        .equ RESULT, 4
        .equ EN,         1 << 0
        .equ START_ONCE, 1 << 2
        .equ READY,      1 << 8
        .equ TIMERAWL,     0x400b0028

        .globl _start
_start: li   t0, RESETS_CLEAR
        li   t1, ADC_BIT
        sw   t1, 0(t0)
        li   t0, RESET_DONE
ready:  lw   t2, 0(t0)
        and  t2, t2, t1
        beqz t2, ready

        li   t0, PADS_BANK0 + 4 + 4 * KNOB
        li   t1, 0x80                   # no output, no digital input, no pull
        sw   t1, 0(t0)
        li   s0, ADC
        li   t0, EN                     # input 0 is GPIO 26
        sw   t0, CS(s0)
        li   s1, 5

next:   li   t0, TIMERAWL
        lw   t1, 0(t0)
        li   t2, 500000
pause:  lw   t3, 0(t0)
        sub  t3, t3, t1
        bltu t3, t2, pause

        li   t0, EN | START_ONCE
        sw   t0, CS(s0)
busy:   lw   t0, CS(s0)
        andi t0, t0, READY
        beqz t0, busy
        lw   a0, RESULT(s0)             # 0 to 4095, for 0 to 3.3 V
        li   t0, 3300
        mul  a0, a0, t0
        srli a0, a0, 12
        li   a7, 1                      # rvbox's services print it
        ecall
        li   a0, '\n'
        li   a7, 11
        ecall
        addi s1, s1, -1
        bnez s1, next
done:   j    done
