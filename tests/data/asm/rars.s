# What RARS takes, beyond its instruction forms. It prints rars.out.
        .include "include/macros.s"
        .eqv    LIMIT 3
        .eqv    COUNTER t3
        .eqv    STEP addi COUNTER, COUNTER, 1
        .eqv    LIMIT 3
        .extern outside 8
        .data:
flag:   .byte   'a' '\n', '\101' -1
b:
words:  .word   1 -2, 3,,               # aligned, and both labels move
                0x10 010
                words last
        .half   7:3
text:   .ascii  "tab\there # \u00e9\0" "q\"\\."
        .asciz  "café"
        .double 2.5e-1
        .float  3 -0.1 Inf
        .byte   1
        .dword  -2
        .align  0
        .byte   2
packed: .word   0x01020304
        .section .rodata
        .align  3
last:   .space  3
        .text
        .align  4
        .data   0x10011000
far:    .WORD   42
        .text
        LI      COUNTER 0
add:    STEP
        show(COUNTER)
        li      t4, LIMIT
        blt     COUNTER t4 add
        twice   t4
        show    ("words: ", t4)
        address b
        address packed
        address last
        address outside
        lw      t0, far
        show    t0
        la      t0, words
        lw      t1, 4 (t0)
        lw      t0, 24,(t0)
        show    t1
        show    t0
        say     "done, #1"
