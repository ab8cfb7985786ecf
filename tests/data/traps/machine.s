# Takes traps of every kind and prints what the handler sees. It runs on rvbox and on QEMU's virt,
# each of which supplies the macros put_char (of a0) and power_off. Addresses print as offsets.

        .equ    MSIP, 0x02000000
        .equ    MTIMECMP, 0x02004000
        .equ    MTIME, 0x0200bff8
        .equ    NOWHERE, 0x0b000000

        .macro  show csr
        csrr    a1, \csr
        jal     s11, put_word
        .endm

        .macro  end_line
        li      a0, 10
        put_char
        .endm

        .macro  set_bits csr, bits
        li      t0, \bits
        csrs    \csr, t0
        .endm

        .macro  clear_bits csr, bits
        li      t0, \bits
        csrc    \csr, t0
        .endm

        .macro  poke address, value
        li      t0, \address
        li      t1, \value
        sw      t1, 0(t0)
        .endm

# s0 says where the handler returns to. It comes back in M-mode.
        .macro  in_machine instruction:vararg
        la      s0, 2f
        \instruction
2:      show    mstatus
        end_line
        .endm

        .macro  in_user instruction:vararg
        la      t0, 1f
        csrw    mepc, t0
        clear_bits mstatus, 0x1800
        la      s0, 2f
        mret
1:      \instruction
        ecall
2:      show    mstatus
        end_line
        .endm

        .text
        .globl  _start
_start: j       begin

        .balign 64
vectors:
        .rept   12
        jal     s10, handler
        .endr

handler:
        la      a1, vectors
        sub     a1, s10, a1
        jal     s11, put_word
        show    mcause
        csrr    a1, mtval
        csrr    t0, mcause
        addi    t0, t0, -3
        bnez    t0, 1f
        li      a1, 0           # after ebreak it may be 0 or the pc, and versions of QEMU differ
1:      jal     s11, put_word
        show    mstatus
        csrr    a1, mepc
        li      t0, NOWHERE
        beq     a1, t0, 1f
        la      t0, _start
        sub     a1, a1, t0
1:      jal     s11, put_word
        poke    MSIP, 0
        csrr    t0, mcause
        li      t1, 0x80000003
        bne     t0, t1, 1f
        mret
1:      poke    MTIMECMP + 4, -1
        csrw    mepc, s0
        set_bits mstatus, 0x1800
        mret

put_word:
        li      t2, 8
1:      srli    a0, a1, 28
        addi    a0, a0, 48
        li      t3, 58
        blt     a0, t3, 2f
        addi    a0, a0, 39
2:      put_char
        slli    a1, a1, 4
        addi    t2, t2, -1
        bnez    t2, 1b
        li      a0, 32
        put_char
        jr      s11

begin:  show    mstatus
        show    mie
        show    mip
        show    mhartid
        end_line
        la      t0, vectors
        csrw    mtvec, t0
        li      s1, NOWHERE

        in_machine .word 0xffffffff
        in_machine ebreak
        in_machine lw t0, 4(s1)
        in_machine sh t0, 6(s1)
        in_machine jr s1
        in_machine csrr t0, 0x7c0
        in_machine csrw mhartid, t0
        in_machine csrw cycle, t0
        in_machine csrr t0, sstatus
        csrsi   mstatus, 8
        in_machine ebreak

        in_user nop
        in_user ebreak
        in_user lbu t0, 1(s1)
        in_user csrr t0, mstatus
        in_user csrw mscratch, t0
        in_user mret
        in_user rdcycle t0
        csrwi   mcounteren, 1
        in_user rdcycle t0
        in_user rdinstret t0

        set_bits mstatus, 0x6000
        in_machine fmv.w.x f0, zero
        clear_bits mstatus, 0x6000
        in_machine fmv.w.x f0, zero
        in_machine frcsr t0

# Interrupts, first direct and then vectored.
        li      s2, 2
again:  csrci   mstatus, 8
        poke    MTIMECMP + 4, -1
        poke    MSIP, 1
        show    mip
        csrwi   mie, 8
        wfi
        in_machine csrsi mstatus, 8

# Both at once: software goes first, and the timer follows its mret.
        csrci   mstatus, 8
        poke    MSIP, 1
        poke    MTIMECMP, 0
        poke    MTIMECMP + 4, 0
        set_bits mie, 0x80
        show    mip
        in_machine csrsi mstatus, 8

# U-mode is interrupted although MIE is clear.
        csrci   mstatus, 8
        clear_bits mstatus, 0x80
        poke    MTIMECMP + 4, 0
        in_user nop

# The timer ends a wfi with MIE clear, and is taken once that is set.
        li      t0, MTIME
        lw      t1, 0(t0)
        addi    t1, t1, 2000
        li      t0, MTIMECMP
        sw      t1, 0(t0)
        sw      zero, 4(t0)
1:      wfi
        csrr    t0, mip
        beqz    t0, 1b
        in_machine csrsi mstatus, 8
        in_machine ebreak

        csrsi   mtvec, 1
        addi    s2, s2, -1
        bnez    s2, again
        power_off
