# A tiny kernel in M-mode runs a careless program in U-mode. It names each exception and steps over
# the instruction, until the program asks to end.
#   rvbox run examples/exceptions.s

        .data
names:  .word   other, other, illegal, breakpoint, misaligned, unmapped, misaligned, unmapped
other:      .string "exception"
illegal:    .string "illegal instruction"
breakpoint: .string "breakpoint"
misaligned: .string "misaligned address"
unmapped:   .string "unmapped address"
at:         .string " at "
with:       .string ", mtval "
        .align  2
saved:  .space  8

        .macro  service(%number)
        li      a7, %number
        ecall
        .end_macro

        .text
main:   la      t0, handler
        csrw    mtvec, t0
        la      t0, saved
        csrw    mscratch, t0
        la      t0, user
        csrw    mepc, t0
        li      t0, 0x1800
        csrc    mstatus, t0               # MPP = U-mode
        mret

user:   li      s0, 0x10010001
        lw      s1, 0(s0)
        sw      s0, 0(zero)
        csrr    s1, mstatus
        ebreak
        li      a0, 0
        ecall

handler:
        csrrw   t0, mscratch, t0          # the only way to get a first free register
        sw      a0, 0(t0)
        sw      a7, 4(t0)
        csrr    a7, mcause
        addi    a7, a7, -8
        bnez    a7, report
        service(93)                       # an ecall from U-mode: end with its a0

report: csrr    a7, mcause
        slli    a7, a7, 2
        la      a0, names
        add     a0, a0, a7
        lw      a0, 0(a0)
        service(4)                        # from M-mode, ecall reaches rvbox's services
        la      a0, at
        service(4)
        csrr    a0, mepc
        service(34)
        la      a0, with
        service(4)
        csrr    a0, mtval
        service(34)
        li      a0, '\n'
        service(11)

        csrr    a0, mepc
        addi    a0, a0, 4
        csrw    mepc, a0
        lw      a0, 0(t0)
        lw      a7, 4(t0)
        csrrw   t0, mscratch, t0
        mret
