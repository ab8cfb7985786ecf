# Writes a word to a 24C02 EEPROM on I2C0 (SDA on GPIO 4, SCL on GPIO 5), and prints it back.
        .equ RESETS_CLEAR, 0x40023000
        .equ RESET_DONE,   0x40020008
        .equ I2C0_BIT,     1 << 4
        .equ IO_BANK0,     0x40028000
        .equ PADS_BANK0,   0x40038000
        .equ TIMERAWL,     0x400b0028
        .equ I2C0,         0x40090000
        .equ IC_CON,      0x00
        .equ IC_TAR,      0x04
        .equ IC_DATA_CMD, 0x10
        .equ IC_HCNT,     0x1c
        .equ IC_LCNT,     0x20
        .equ IC_RAW_INTR, 0x34
        .equ IC_ENABLE,   0x6c
        .equ IC_RXFLR,    0x78
        .equ IC_SDA_HOLD, 0x7c
        .equ READ,    1 << 8
        .equ STOP,    1 << 9
        .equ ABORTED, 1 << 6

        .globl _start
_start: li   t0, RESETS_CLEAR
        li   t1, I2C0_BIT
        sw   t1, 0(t0)
        li   t0, RESET_DONE
ready:  lw   t2, 0(t0)
        and  t2, t2, t1
        beqz t2, ready

        li   t0, IO_BANK0 + 4
        li   t1, 3                      # function 3: I2C
        sw   t1, 8 * 4(t0)
        sw   t1, 8 * 5(t0)
        li   t0, PADS_BANK0 + 4
        li   t1, 0x5a                   # input on, pulled up, not isolated
        sw   t1, 4 * 4(t0)
        sw   t1, 4 * 5(t0)

        li   s0, I2C0
        li   t0, 0x65                   # master, with repeated starts
        sw   t0, IC_CON(s0)
        li   t0, 600                    # 600 + 900 cycles of 150 MHz: 100 kHz
        sw   t0, IC_HCNT(s0)
        li   t0, 900
        sw   t0, IC_LCNT(s0)
        li   t0, 46                     # 300 ns
        sw   t0, IC_SDA_HOLD(s0)
        li   t0, 0x50                   # the EEPROM's address
        sw   t0, IC_TAR(s0)
        li   t0, 1
        sw   t0, IC_ENABLE(s0)

        sw   zero, IC_DATA_CMD(s0)      # the place to write at, then the bytes
        la   t1, word
write:  lbu  t0, 0(t1)
        addi t1, t1, 1
        beqz t0, last
        sw   t0, IC_DATA_CMD(s0)
        j    write
last:   li   t0, STOP                   # the final 0, and the end of the transfer
        sw   t0, IC_DATA_CMD(s0)

        li   t0, TIMERAWL               # the part takes a few milliseconds to store them
        lw   t1, 0(t0)
        li   t2, 10000
pause:  lw   t3, 0(t0)
        sub  t3, t3, t1
        bltu t3, t2, pause

        sw   zero, IC_DATA_CMD(s0)      # the place to read from
read:   li   t0, READ | STOP
        sw   t0, IC_DATA_CMD(s0)
busy:   lw   t0, IC_RAW_INTR(s0)
        andi t0, t0, ABORTED
        bnez t0, absent
        lw   t0, IC_RXFLR(s0)
        beqz t0, busy
        lbu  a0, IC_DATA_CMD(s0)
        beqz a0, done
        li   a7, 11                     # rvbox's service prints it
        ecall
        j    read

absent: la   a0, advice
        li   a7, 4
        ecall
done:   j    done

        .section .rodata
word:   .string "hello\n"
advice: .string "no EEPROM answers: check the wires\n"
