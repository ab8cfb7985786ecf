# Takes RARS's user traps and prints what the handler sees. user.out is what RARS 1.6 prints.

        .macro  show(%csr)
        csrr    a0, %csr
        li      a7, 34
        ecall
        li      a0, ' '
        li      a7, 11
        ecall
        .end_macro

        .macro  end_line
        li      a0, '\n'
        li      a7, 11
        ecall
        .end_macro

        .text
        j       main
vectors:
        j       handler

handler:
        show(ucause)
        show(uepc)
        show(utval)
        show(ustatus)
        show(uip)
        end_line
        csrrw   zero, uepc, s0
        uret

main:   la      t0, vectors
        csrrw   zero, utvec, t0
        li      t0, -1
        csrrw   zero, ustatus, t0
        show(ustatus)
        end_line
        li      s1, 0x10010001

        la      s0, t1_
        lw      t0, 0(s1)
t1_:    la      s0, t2_
        sh      t0, 0(s1)
t2_:    la      s0, t3_
        lb      t0, 8(zero)
t3_:    la      s0, t4_
        sb      t0, 9(zero)
t4_:    la      s0, t5_
        csrrw   zero, cycle, t0
t5_:    la      s0, t6_
        csrrs   t0, 0x123, zero
t6_:    la      s0, t7_
        li      a7, 999
        ecall
t7_:    la      s0, t8_
        li      t0, 0x10010000
        jr      t0
t8_:    la      s0, t9_
        jalr    zero, s0, 2
t9_:    la      s0, t10_
        csrrsi  zero, uip, 1
        show(uip)
        csrrsi  zero, uie, 1
        nop
t10_:   show(ustatus)
        show(uip)
        end_line

        csrrwi  zero, ustatus, 0
        la      t0, done
        csrrw   zero, uepc, t0
        uret
done:   show(ustatus)
        csrsi   uie, 0x100
        show(uie)
        csrwi   uscratch, -1
        csrci   uscratch, 0x121
        show(uscratch)
        end_line
