# A small shell that is itself a guest: it forks, and the child becomes the program you name.
# Type a file with its arguments, such as hello.s. An empty line ends the shell.
        .eqv    LINE, 128
        .eqv    FORK, 220
        .eqv    EXEC, 221
        .eqv    WAIT, 260

        .macro  say (%text)
        .data
text:   .string %text
        .text
        la      a0, text
        li      a7, 4
        ecall
        .end_macro

        .data
status: .word   0
argv:   .space  LINE * 2 + 4    # a word is at least one letter and a space
line:   .space  LINE

        .text
main:   say     ("$ ")
        la      a0, line
        li      a1, LINE
        li      a7, 8           # read a line
        ecall
        jal     split
        lw      t0, argv
        beqz    t0, leave

        li      a7, FORK
        ecall
        beqz    a0, child
        bltz    a0, refused
        la      a1, status      # a0 is the child's pid
        li      a2, 0
        li      a7, WAIT
        ecall
        lw      s0, status
        beqz    s0, main
        andi    t0, s0, 0xff    # not 0 after a fault or a kill
        bnez    t0, died
        say     ("status ")
        srli    a0, s0, 8       # the exit status is in the second byte
        li      a7, 1
        ecall
        say     ("\n")
        j       main

died:   say     ("it did not finish\n")
        j       main

refused: say    ("cannot fork\n")
        j       main

child:  lw      a0, argv
        la      a1, argv
        li      a7, EXEC
        ecall                   # comes back only if it failed
        say     ("cannot run it\n")
        li      a0, 127
        li      a7, 93
        ecall

leave:  li      a7, 10
        ecall

# Ends each word of `line` with a zero, and lists the words in `argv`.
split:  la      t0, line
        la      t1, argv
        li      t3, 0           # whether the last character was part of a word
        li      t4, ' '
scan:   lbu     t2, 0(t0)
        beqz    t2, listed
        bgtu    t2, t4, letter
        sb      zero, 0(t0)
        li      t3, 0
        j       onward
letter: bnez    t3, onward
        sw      t0, 0(t1)
        addi    t1, t1, 4
        li      t3, 1
onward: addi    t0, t0, 1
        j       scan
listed: sw      zero, 0(t1)
        ret
