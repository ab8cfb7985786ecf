.dialect jim
; A stopwatch for the Manchester course machine, in its own assembly language (docs/reference/jim.md).
; The user program counts timer interrupts, and reaches the LCD only through its own ecall handler.
;
;     rvbox run examples/jim-clock.s

LEDS            EQU     0x1_0000
LCD             EQU     0x1_0100
TIMER           EQU     0x1_0200
CONTROLLER      EQU     0x1_0400
HALT_PORT       EQU     0x1_0700

                STRUCT
LCD_DATA        BYTE
LCD_CONTROL     BYTE
LCD_READ        EQU     1 << 0
LCD_TEXT        EQU     1 << 1
LCD_ENABLE      EQU     1 << 2
LCD_BUSY        EQU     1 << 7
LCD_SECOND_LINE EQU     0xC0

                STRUCT
TIMER_COUNT     WORD
TIMER_LIMIT     WORD    2
TIMER_CONTROL   WORD
TIMER_CLEAR     WORD
TIMER_SET       WORD
TIMER_PERIODIC  EQU     0b1011                  ; run, reload and interrupt
TIMER_ACK       EQU     1 << 4

CONTROLLER_ON   EQU     4
TIMER_LINE      EQU     1 << 4
EXTERNAL        EQU     1 << 11                 ; in MIE
PREVIOUS_MODE   EQU     3 << 11                 ; in MSTATUS

TICK_US         EQU     100_000
TICKS           EQU     9

                STRUCT                          ; the services, by their number in a7
SYS_HALT        BYTE
SYS_TEXT        BYTE
SYS_COMMAND     BYTE
SYS_WAIT        BYTE

; ---- Machine mode
                ORG     0
boot            la      t0, trap
                csrw    MTVEC, t0
                la      t0, machine_stack
                csrw    MSCRATCH, t0

                li      t0, TIMER
                li      t1, TICK_US - 1
                sw      t1, TIMER_LIMIT[t0]
                li      t1, TIMER_PERIODIC
                sw      t1, TIMER_CONTROL[t0]
                li      t0, CONTROLLER
                li      t1, TIMER_LINE
                sw      t1, CONTROLLER_ON[t0]
                li      t0, EXTERNAL
                csrw    MIE, t0

                li      t0, PREVIOUS_MODE
                csrc    MSTATUS, t0
                la      t0, user
                csrw    MEPC, t0
                mret

trap            csrrw   sp, MSCRATCH, sp
                subi    sp, sp, 16
                sw      t0, [sp]
                sw      t1, 4[sp]
                sw      t2, 8[sp]
                sw      ra, 12[sp]
                csrr    t0, MCAUSE
                bgez    t0, %F1
                call    tick
                j       %F2
1               call    service
2               lw      t0, [sp]
                lw      t1, 4[sp]
                lw      t2, 8[sp]
                lw      ra, 12[sp]
                addi    sp, sp, 16
                csrrw   sp, MSCRATCH, sp
                mret

tick            li      t0, TIMER
                li      t1, TIMER_ACK
                sw      t1, TIMER_SET[t0]
                lw      t1, ticks
                addi    t1, t1, 1
                sw      t1, ticks, t0
                sb      t1, LEDS, t0
                ret

service         subi    t0, t0, 8               ; anything but an ecall halts
                bnez    t0, halt
                csrr    t0, MEPC
                addi    t0, t0, 4
                csrw    MEPC, t0
                li      t2, LCD_TEXT
                li      t0, SYS_TEXT
                beq     a7, t0, lcd_write
                li      t2, 0
                li      t0, SYS_COMMAND
                beq     a7, t0, lcd_write
                li      t0, SYS_WAIT
                beq     a7, t0, wait
halt            sw      zero, HALT_PORT, t0

wait            wfi                             ; the interrupt is taken after the mret
                ret

lcd_write       li      t0, LCD                 ; a0 goes to the register that t2 selects
1               li      t1, LCD_READ OR LCD_ENABLE
                sb      t1, LCD_CONTROL[t0]
                lbu     t1, LCD_DATA[t0]
                sb      zero, LCD_CONTROL[t0]
                andi    t1, t1, LCD_BUSY
                bnez    t1, %B1
                sb      a0, LCD_DATA[t0]
                ori     t1, t2, LCD_ENABLE
                sb      t1, LCD_CONTROL[t0]
                sb      t2, LCD_CONTROL[t0]
                ret

                DEFS    64
machine_stack

; ---- User mode
                ORG     0x4_0000
user            la      a1, title
                call    show
1               li      a7, SYS_WAIT
                ecall
                lw      s0, ticks

                li      a7, SYS_COMMAND
                li      a0, LCD_SECOND_LINE
                ecall
                addi    t0, s0, '0'
                sb      t0, tenths, t1
                la      a1, reading
                call    show
                li      t0, TICKS
                blt     s0, t0, %B1
                li      a7, SYS_HALT
                ecall

show            li      a7, SYS_TEXT            ; the string at a1
1               lbu     a0, [a1]
                beqz    a0, %F2
                ecall
                addi    a1, a1, 1
                j       %B1
2               ret

ticks           DEFW    0
title           DEFB    "Stopwatch", 0
reading         DEFB    "0."
tenths          DEFB    "0 s", 0
