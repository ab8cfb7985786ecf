# A scheduling lab: `timing five-stage`, `run`, then `timing lines`.
#
# Both loops add two arrays into a third, with the same eight instructions. In `plain`, the add
# needs the word that was loaded just before it. `scheduled` moves the pointer updates into that gap.

        .eqv COUNT 100
        .data
left:   .word 3:COUNT
right:  .word 4:COUNT
sums:   .word 0:COUNT

        .text
        la   a0, plain
        call measure
        la   a0, scheduled
        call measure
        li   a7, 10
        ecall

# Calls the loop in a0, and prints how many cycles it took.
measure:
        addi sp, sp, -16
        sw   ra, 12(sp)
        sw   s1, 8(sp)
        mv   t2, a0
        la   a0, left
        la   a1, right
        la   a2, sums
        mv   a3, a1             # where `left` ends
        rdcycle s1
        jalr t2
        rdcycle a0
        sub  a0, a0, s1
        li   a7, 1
        ecall
        li   a0, '\n'
        li   a7, 11
        ecall
        lw   ra, 12(sp)
        lw   s1, 8(sp)
        addi sp, sp, 16
        ret

plain:
        lw   t0, 0(a0)
        lw   t1, 0(a1)
        add  t0, t0, t1
        sw   t0, 0(a2)
        addi a1, a1, 4
        addi a2, a2, 4
        addi a0, a0, 4
        bne  a0, a3, plain
        ret

scheduled:
        lw   t0, 0(a0)
        addi a0, a0, 4
        lw   t1, 0(a1)
        addi a1, a1, 4
        addi a2, a2, 4
        add  t0, t0, t1
        sw   t0, -4(a2)
        bne  a0, a3, scheduled
        ret
