# What GNU as takes. With --dialect gnu this gives the bytes that GNU as and ld give.
        .equ    COUNT, 3
        .set    step, 1
        WIDTH = COUNT * 4 + (1 << 2 + 1) | 0x100 & ~0
        .globl  _start, shared
        .weak   absent, replaced

        .macro  push first:req, second=zero, rest:vararg
        sw      \first, -4(sp); sw \second, -8(sp)
        .ifnb   \rest
        push    \rest
        .exitm
        .endif
.Lpushed\@: addi sp, sp, -8
        .endm
        .macro  define name, text
\name\()_text: .asciz "\text\n"
        .macro  load_\name reg
        la      \reg, \name\()_text
        .endm
        .endm

        .section .rodata.strings, "a", @progbits
        define  greeting, "hello, world"
        .ascii  "\t\101\x42\\\"#;//", "/*"
        .text
_start: push    a0, /* a comment */ a1, a2, a3, a4
        /* one over
        lines */ push second=t1, first=t0 # and one to the end
        load_greeting a0
1:      auipc   a1, %pcrel_hi(table + 8)
        j       2f
3:      lw      a2, %pcrel_lo(4f)(a3)
        sw      a2, %pcrel_lo(1b)(a1)
2:      addi    a1, a1, %pcrel_lo(1b)
4:      auipc   a3, %pcrel_hi(shared)
        bnez    a2, 3b
        lui     t0, %hi(buffer + 2047)
        sb      t1, %lo(buffer + 2047)(t0)
        fsd     fa0, %lo(0x12345fff)(t0)
        li      a0, WIDTH; li a1, 0x12345000; li a2, -0x80000000; li a3, 0xfffff800; li a4, ';'
        addi    a0, a0, 7 / 2 % 2 - (3 > 2) + (1 == 1 && 2 || 0) + !0 - -'#'
        lui     a0, %hi(absent)
        call    replaced
        call    t0, f1
        tail    f1@plt
        jump    f1, t2
        lla     a0, s1+4
        lw      a0, s1
        sh      a0, s1 + 2, t0
        beq     a0, a1, . + 8
        .irp    op, add, and, or, xor, sll, srl, sra, slt, sltu
        \op     a0, a1, step
        .set    step, step + 2
        .endr
        .irpc   n, 123
        .rept   \n; mv a\n, t\n; .endr
        .endr
        .if     COUNT > 5
        .error  "not this arm"
        .if 1; .else; .endif
        .elseif COUNT == 3
        .ifdef  later; ebreak; .else; ecall; .endif
        .else
        unknown things
        .endif
        .ifc    a b, a b; fence; .endif
        .ifnc   a, b; fence iorw, w; fence.tso; fence.i; .endif
        csrw    mscratch, a0; csrs mstatus, 8; csrrc a0, 0x340, 3; csrr a0, mhartid
        jalr    a0; jalr a0, a1; jalr 4(a1); jr 8(t0); jr t0, 4; jalr a0, a1, -4
        amoadd.w.aqrl a0, a1, (a2); lr.w.aq a0, 0(a1); sc.w.rl a0, a1, (a2)
        fcvt.d.s fa0, fa1; fcvt.d.w fa0, a0; fneg.d fa0, fa1; fgt.s a0, fa0, fa1; fsrmi 2
        sext.b  a0, a1; zext.h a0, a1; zext.b a0, a1; not a0, a1; sgtu a0, a1, a2; unimp
        .align  4
later:  .word   later - _start, 0x13
        .byte   1, 2
        .balign 8
        .fill   1100, 4, 0x13
        blt     a0, a1, later           # out of reach
        .balign 16, 0xee

        .section .text.helpers, "ax", @progbits
f1:     bgez    a0, 1f
        neg     a0, a0
1:      ret
replaced:
        .pushsection .data
s1:     .byte   1, -1, 'a', 255
        .byte   9
        .word   0x11223344, f1, end - table, (end - table) / 4, .
        .popsection
        nop

        .data
        .half   -2, 0xffff; .2byte 1; .4byte 2; .8byte 0x123456789abcdef0; .dword -1, s1
        .p2align 3, 0xaa
table:  .float  1.5, -0.1, 3e38, 1e-45, 16777219
        .double 0.1, -2.5e-300, 2.4703282292062328e-324
        .space  5, 7; .zero 3; .skip 2
        .string "one", "two"
        .org    . + 5
        .section .sdata, "aw"
        .align  2
shared: .long   1f - shared
1:      .short  SIZE
        .previous
end:    .equ    SIZE, end - table
        .section .debug_info, "", @progbits
        .4byte  _start
        .bss
        .align  3
buffer: .zero   4096
        .lcomm  small, 4
