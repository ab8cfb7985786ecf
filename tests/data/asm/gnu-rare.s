# The rarer directives and instruction forms of GNU as.
        .text
top:    .insn r 0x33, 0, 0, a0, a1, a2
        .insn r CUSTOM_0, 7, 0x7f, t6, s11, x1
        .insn r OP_FP, 0, 1, fa0, fa1, fa2
        .insn r4 MADD, 0, 1, fa0, fa1, fa2, fa3
        .insn i OP_IMM, 0, a0, a0, -6
        .insn i LOAD, 2, a0, 12(sp)
        .insn i 0x2b, 5, a0, a1, %lo(last)
        .insn s STORE, 2, a0, -8(sp)
        .insn s CUSTOM_1, 1, a0, 33(a1)
        .insn b BRANCH, 1, a0, a1, top
        .insn sb 0x63, 4, a0, a1, bottom
        .insn u LUI, a0, 0xfffff
        .insn j JAL, ra, bottom
        .insn 0x00700593
        .insn 4, 0x13
        .nop
        .irp name, pmpaddr15, pmpcfg3, mhpmcounter31h, hpmcounter3, tdata1, dcsr
        csrr a0, \name
        .endr
        sext.b a0, a1
        .option arch, +zbb
        sext.b a0, a1
        zext.h a0, a1
        ror a0, a1, 3
        bset a0, a1, 31
        .irp op, andn, orn, xnor, max, maxu, min, minu, rol, ror
        \op a0, s5, t6
        .endr
        .irp op, clz, ctz, cpop, orc.b, rev8, sext.h
        \op t6, s5
        .endr
bottom: call top@plt

        .altmacro
        .macro save n
        LOCAL again
again:  sw x\n, n*4(sp)
        bnez x\n, again
        .endm
        .set number, 5
        .rept 3
        save %number
        .set number, number + 1
        .endr
        .noaltmacro

        .data
        .string8 "a"
        .string16 "b\n", "c"
        .string32 "d\101"
        .string64 "e"
        .string "f" "g", "h"
        .irp n, 0, 127, 128, 300, 0xffffffffffffffff
        .uleb128 \n
        .endr
        .irp n, 0, 63, 64, -1, -64, -65, -300000
        .sleb128 \n
        .endr
        .dc 1
        .dc.b 2, 3
        .dc.w 4
        .dc.l 5, last
        .dc.a top
        .dc.s 1.5
        .dc.d -2.5
        .dcb 2, 6
        .dcb.b 3, 7
        .dcb.l 2, 8
        .dcb.s 2, 0.5
        .ds 1
        .ds.b 3
        .ds.l 2, 9
        .ds.d 1
        .octa 1, -2, 0x0123456789abcdef0011223344556677
        .float16 1, -2.5, 0.1, 65504, 6e-8, 3e-5, inf, 0
        .balign 8
        .half 1
        .balignw 8, 0x1234
        .byte 1, 2, 3, 4
        .p2alignl 4, 0x89abcdef
        .incbin "gnu.ld", 3, 10
last:   .word 1

        .section .init_array.00200, "aw"
        .align 2
        .word 2
        .section .init_array, "aw"
        .align 2
        .word 3
        .section .fini_array, "aw"
        .align 2
        .word 4
        .section .init_array.00101, "aw"
        .align 2
        .word 1
